// The world's entries in FlatBuffers. Include it from source files only.
#pragma once

#include "shared/simulation/timeline/flat_frame.hpp"
#include "shared/simulation/timeline/flat_lists.hpp"

namespace sparkwire::flat {

Offset<proto::BlockType> pack_world(Builder& builder, const BlockType& type);
Offset<proto::Edit> pack_world(Builder& builder, const Edit& edit, Tick tick = 0);
Offset<proto::ChunkStory> pack_world(Builder& builder, const ChunkHistory& history);
Offset<proto::Attractor> pack_world(Builder& builder, ListWriter& lists, const Attractor& attractor,
                                    Tick tick = 0);
Offset<proto::AttractorStory> pack_world(Builder& builder, ListWriter& lists,
                                         const AttractorHistory& history);
Offset<proto::Collider> pack_world(Builder& builder, ListWriter& lists, const Collider& collider);
Offset<proto::ColliderStory> pack_world(Builder& builder, ListWriter& lists, const ColliderHistory& history);
Offset<proto::MeshPiece> pack_world(Builder& builder, const MeshPiece& piece);

/// Each throws an Error if anything in it is out of range.
BlockType unpack_world(const proto::BlockType& packed);
Edit unpack_world(const proto::Edit& packed);
ChunkHistory unpack_world(const proto::ChunkStory& packed);
Attractor unpack_world(const proto::Attractor& packed, const ListReader& lists);
AttractorHistory unpack_world(const proto::AttractorStory& packed, const ListReader& lists);
Collider unpack_world(const proto::Collider& packed, const ListReader& lists);
ColliderHistory unpack_world(const proto::ColliderStory& packed, const ListReader& lists);
MeshPiece unpack_world(const proto::MeshPiece& packed);

} // namespace sparkwire::flat
