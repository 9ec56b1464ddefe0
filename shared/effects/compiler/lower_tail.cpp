// The places where a particle has been, which it keeps as a short queue of states.
#include "shared/effects/compiler/lowering.hpp"

namespace sparkwire {

Tail timed_tail(const TailLook& look, float tick_rate) {
    Tail tail = look.tail;
    tail.ticks = look.seconds * tick_rate;
    tail.interval = static_cast<std::uint32_t>(
        std::max(std::ceil(tail.ticks / static_cast<float>(look.segments) - tick_tolerance), 1.0F));
    return tail;
}

std::vector<Value> lower_tail(const Lowering& lowering, const TailLook& look, const BirthValues& birth,
                              const Travel& travel) {
    Graph& graph = lowering.graph();
    const Tail tail = timed_tail(look, lowering.tick_rate);
    const auto interval = static_cast<float>(tail.interval);
    Value is_due = graph.constant(1);
    if (tail.interval > 1) {
        const Value wait = graph.state(Stage::step, graph.constant(0));
        is_due = equal(wait, 0);
        graph.set_next(wait, select(is_due, interval, wait) - 1);
    }
    // The latest place may be brand new, so one more is kept than there are segments.
    const auto segments = static_cast<std::uint32_t>(std::ceil(tail.ticks / interval));
    std::vector<Value> places;
    Vector newer = birth.space.placed(travel.from);
    for (std::uint32_t i = 0; i <= std::min(segments, look.segments); ++i) {
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const Value kept = graph.state(Stage::step, birth.shown[axis]);
            graph.set_next(kept, places.emplace_back(select(is_due, newer[axis], kept)));
            newer[axis] = kept;
        }
    }
    return places;
}

} // namespace sparkwire
