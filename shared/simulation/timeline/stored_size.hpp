// At least as many bytes as entries take in a record, and at least a quarter of what their lists take once
// decoded. An authority adds these up to keep every frame and checkpoint within the limits of a record.
#pragma once

#include "shared/simulation/timeline/entry.hpp"

namespace sparkwire {

/// No entry counts for less, which also keeps a checkpoint within `limits::entries_per_frame`.
inline constexpr std::size_t least_stored_size = 64;

/// Of a `ParameterChange`: the ticks since the last, the parameter and the value.
inline constexpr std::size_t parameter_change_size = 3 + 2 + 4;

/// Of a move in a collider's history.
inline constexpr std::size_t collider_move_size = 36;

std::size_t stored_size(const Audience& audience);
std::size_t stored_size(const Sample& before, const Sample& sample);
std::size_t stored_size(const Path& path);
std::size_t stored_size(const Checkpoint& checkpoint);

/// Without its audiences and its path, which a frame stores once for all its entries.
std::size_t stored_size(const Entry& entry);
std::size_t stored_size(const Start& start);
std::size_t stored_size(const SetParameters& change);
std::size_t stored_size(const Terms& terms);
std::size_t stored_size(const BlockType& type);
std::size_t stored_size(const Edit& edit);
std::size_t stored_size(const Attractor& attractor);
std::size_t stored_size(const Collider& collider);
std::size_t stored_size(const MeshPiece& piece);

/// Of one of the states in an attractor's or a collider's history.
template <class State>
std::size_t stored_size(std::span<const Dated<State>> states, std::size_t index) {
    const State& state = states[index].change;
    return index != 0 && state.is_move_of(states[index - 1].change) ? collider_move_size : stored_size(state);
}

} // namespace sparkwire
