// Sparkwire's own effect format, as docs/effects.md describes it.
#pragma once

#include "shared/import/imported.hpp"

namespace sparkwire {

/// Whether `json` is meant as a native effect, even a faulty one, rather than some other file in a folder.
bool is_native_effect(const Json& json);

/// Throws an Error that names the place and the cause.
Imported import_native(const Json& json);

} // namespace sparkwire
