// Frames to and from FlatBuffers. Include it from source files only.
#pragma once

#include "shared/timeline/entry.hpp"
#include "shared/timeline/flat.hpp"

#include "proto/timeline_generated.h"

namespace sparkwire::flat {

flatbuffers::Offset<proto::Frame> pack_frame(flatbuffers::FlatBufferBuilder& builder, const Frame& frame);

/// Throws an Error if a field is out of range.
Frame unpack_frame(const proto::Frame& packed);

proto::Place pack_place(const Place& place);
Place unpack_place(const proto::Place& packed);

} // namespace sparkwire::flat
