// What must hold of a glTF file before tinygltf is given it. That library trusts the lengths in a file,
// follows JSON to any depth, and takes a field of the wrong type for one that is absent.
#pragma once

#include "sparkwire/basics.hpp"
#include "sparkwire/error.hpp"

namespace sparkwire {

bool is_glb(ByteSpan content);

/// Throws an Error that names the file, the place and the cause.
void check_gltf(ByteSpan content, const Location& file);

} // namespace sparkwire
