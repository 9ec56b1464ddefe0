// How a part of a compiled effect is drawn, in FlatBuffers.
#pragma once

#include "shared/simulation/timeline/compiled_effect.hpp"
#include "shared/simulation/timeline/flat.hpp"

namespace sparkwire::flat {

Offset<proto::Material> pack_material(Builder& builder, const Material& material);
Offset<proto::Tail> pack_tail(Builder& builder, const Tail& tail);

/// Each throws an Error unless it can be drawn.
Material unpack_material(const proto::Material& packed);
Tail unpack_tail(const proto::Tail& packed);

} // namespace sparkwire::flat
