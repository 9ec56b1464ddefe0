// What drawing between ticks needs of beams, and of other particles on the way to a target. Nothing here
// changes a particle, only what `previous` gives for it.
//
// A beam's points are born anew in each tick. So it shows at once to a viewer that joins its audience, ends
// in the tick of its stop, and follows a budget from tick to tick. To move smoothly, each point is drawn as
// the successor of the same point in the tick before.
#include "shared/simulation/particles/pool.hpp"

#include <algorithm>

namespace sparkwire {

/// Visits each column that is copied for `previous`, with a number of its own.
template <class Visit>
void Pool::each_copy(Visit visit) const {
    std::size_t number = 0;
    for (const auto* copies : {&position_copies_, &look_copies_, &look_swaps_}) {
        for (const Carry& copy : *copies) {
            visit(copy, number++);
        }
    }
}

void Pool::note_predecessors() {
    predecessors_.clear();
    if (!has_looks_) { // the tick before was not drawn
        return;
    }
    const std::size_t copies = position_copies_.size() + look_copies_.size() + look_swaps_.size();
    if (earlier_points_.columns() != copies) {
        earlier_points_ = Table(copies);
    }
    spend(size() * (cost::lookup + copies * cost::byte));
    earlier_points_.resize(size());
    each_copy([this](const Carry& copy, std::size_t number) {
        std::copy_n(table_.column(copy.from), size(), earlier_points_.column(number));
    });
    for (std::uint32_t index = 0; index < size(); ++index) {
        predecessors_.push_back({{emitter_rows()[index], ordinals()[index]}, toward_target(index), index});
    }
    std::ranges::sort(predecessors_, {}, &Predecessor::key);
}

// A branch that has sprung from another point of its trunk has no predecessor, so it does not slide there.
bool Pool::take_over_predecessor(std::size_t index) {
    const std::pair key(emitter_rows()[index], ordinals()[index] - emitter_of(index).due);
    const auto found = std::ranges::lower_bound(predecessors_, key, {}, &Predecessor::key);
    if (found == predecessors_.end() || found->key != key || found->toward_target != toward_target(index)) {
        return false;
    }
    each_copy([&](const Carry& copy, std::size_t number) {
        table_.column(copy.to)[index] = earlier_points_.column(number)[found->index];
    });
    return true;
}

// A newborn starts from where the target was a tick ago. After a jump, nothing sweeps through the places
// between.
void Pool::show_way_to_target(std::size_t first_newborn) {
    spend(size() * cost::lookup);
    for (std::size_t index = part_.follows_emitter ? 0 : first_newborn; index < size(); ++index) {
        const bool has_past = index < first_newborn || (part_.is_beam() && take_over_predecessor(index));
        if (!part_.has_target()) {
            continue;
        }
        const Aim& aim = emitters_.aim(emitter_rows()[index]);
        const Place error = aim.previous_way - (has_past ? aim.earlier_way : aim.way);
        for (std::size_t axis = 0; error != Place() && axis < 3; ++axis) {
            if (const Register column = previous_columns_[channel::position + axis]; column != 0) {
                Lane& lane = table_.column(column)[index];
                lane = to_lane(to_float(lane) +
                               toward_target(index) * static_cast<float>(error.coordinate(axis)));
            }
        }
    }
    has_stale_positions_ = true;
}

} // namespace sparkwire
