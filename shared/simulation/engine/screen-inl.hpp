// The passes of `SweepScreen` that work a vector at a time.

// Highway includes this file once for each target.
#if defined(SPARKWIRE_SCREEN_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARKWIRE_SCREEN_INL
#undef SPARKWIRE_SCREEN_INL
#else
#define SPARKWIRE_SCREEN_INL
#endif

#include "shared/platform/compiler/prefetch.hpp"
#include "shared/simulation/engine/math-inl.hpp"
#include "shared/simulation/engine/questions.hpp"

#include <algorithm>
#include <span>

HWY_BEFORE_NAMESPACE();
namespace sparkwire::HWY_NAMESPACE {

using Ints = hn::Vec<IntTag>;

template <class Mask>
HWY_INLINE auto for_bits(Mask mask) {
    return hn::RebindMask(BitsTag(), mask);
}

template <class Mask>
HWY_INLINE auto for_floats(Mask mask) {
    return hn::RebindMask(FloatTag(), mask);
}

HWY_INLINE auto is_zero(Bits x) {
    return hn::Eq(x, splat_bits(0));
}

/// `sweep` rounds to 65,536ths of a block, and halves go up.
inline constexpr float sweep_step = 0x1p-16F;

HWY_INLINE Ints steps_of(Floats blocks) {
    const Ints halves = hn::ConvertTo(IntTag(), hn::Floor(hn::Mul(blocks, splat(2 / sweep_step))));
    return hn::ShiftRight<1>(hn::Add(halves, hn::Set(IntTag(), 1)));
}

HWY_INLINE Floats blocks_of(Ints steps) {
    return hn::Mul(hn::ConvertTo(FloatTag(), steps), splat(sweep_step));
}

/// The same as `blocks_of(steps_of(blocks))` below 128 blocks, and quicker.
HWY_INLINE Floats rounded_to_steps(Floats blocks) {
    const Floats halves = hn::Floor(hn::Mul(blocks, splat(2 / sweep_step)));
    return hn::Mul(hn::Floor(multiply_add(halves, splat(0.5F), splat(0.5F))), splat(sweep_step));
}

// It takes the rows that have the first row's radius and manner, which is nearly always all of them, and
// whose origins are in the clearing too. Read as an integer, a float that is negative or not a number is
// above any size, so one comparison tests a whole range.
inline HWY_FLATTEN void cross_clearing(const Origins& origins, const Questions& questions,
                                       const Clearing& clearing, ScreenRows& rows) {
    // Copies, since any store might otherwise have changed them.
    const std::array from = questions.given[0];
    const std::array to = questions.given[1];
    const std::array manner = questions.given[2];
    const std::array answer = questions.answer;
    const Origins cells = origins;
    const Bits radius_lane = splat_bits(*manner[0]);
    const Bits slides_lane = splat_bits(*manner[1]);
    const bool slides = to_finite(*manner[1]) != 0;
    const float radius = std::max(to_finite(*manner[0]), 0.0F);
    const Floats rounded_radius = rounded_to_steps(splat(radius));
    // One that starts nearer to a floor than its radius shrinks to fit.
    const Floats least_radius = clearing.has_floor ? splat(0) : rounded_radius;

    // Particles keep a cell from the sides and the top, which allows for their radius and for rounding.
    constexpr float largest_radius = 0.9F;
    constexpr std::int32_t exact_heights = 126; // up to here a float holds half a step
    const auto room = [&](std::int32_t blocks) HWY_ATTR {
        return bits_of(splat(radius > largest_radius ? 0 : static_cast<float>(std::max(blocks, 0))));
    };
    const auto low = [&](std::size_t axis, Lane inset)
                         HWY_ATTR { return splat_bits(static_cast<Lane>(clearing.low[axis]) + inset); };
    const Bits low_x = low(0, 1);
    const Bits low_y = low(1, 0);
    const Bits low_z = low(2, 1);
    const Bits room_x = room(clearing.size[0] - 2);
    const Bits room_y = room(std::min(clearing.size[1] - 2, exact_heights));
    const Bits room_z = room(clearing.size[2] - 2);
    const Bits sign_unless_floored = splat_bits(clearing.has_floor ? 0x7fffffff : 0xffffffff);
    const Bits zero = splat_bits(0);
    std::size_t listed = 0;
    for (std::size_t i = 0, count = questions.count; i < count; i += hn::Lanes(FloatTag())) {
        // Nothing else in a step reads the cells, so the next block's would be far from the CPU.
        for (const Lane* column : cells) {
            prefetch_for_later(column + i + block_rows);
        }
        const auto furthest = [&](std::size_t axis, Bits lowest) HWY_ATTR {
            const Floats origin = int_to_float(hn::Sub(bits_at(cells[axis] + i), lowest));
            return hn::Max(bits_of(origin), hn::Max(bits_of(hn::Add(floats_at(from[axis] + i), origin)),
                                                    bits_of(hn::Add(floats_at(to[axis] + i), origin))));
        };
        const Floats floor = int_to_float(hn::Sub(low_y, bits_at(cells[1] + i)));
        const Floats from_y = floats_at(from[1] + i);
        const Floats rest = lesser(hn::Add(floor, rounded_radius),
                                   greater(rounded_to_steps(from_y), hn::Add(floor, least_radius)));
        const Floats lowest = hn::Sub(rest, splat(sweep_step / 2));
        const Floats to_y = floats_at(to[1] + i);
        const Bits furthest_y = hn::Max(hn::Max(bits_of(hn::Abs(floor)), bits_of(hn::Sub(from_y, lowest))),
                                        hn::And(bits_of(hn::Sub(to_y, lowest)), sign_unless_floored));
        const Bits unlike = hn::Or(hn::Xor(bits_at(manner[0] + i), radius_lane),
                                   hn::Xor(bits_at(manner[1] + i), slides_lane));
        auto is_answered = for_floats(
            hn::And(hn::And(hn::Lt(furthest(0, low_x), room_x), hn::Lt(furthest(2, low_z), room_z)),
                    hn::And(hn::Lt(furthest_y, room_y), is_zero(unlike))));
        const auto lands = hn::Lt(to_y, lowest);
        const Floats to_x = floats_at(to[0] + i);
        const Floats to_z = floats_at(to[2] + i);
        if (!slides) { // it stops partway, unless it falls straight down
            const auto falls_straight =
                hn::And(hn::Eq(floats_at(from[0] + i), to_x), hn::Eq(floats_at(from[2] + i), to_z));
            is_answered = hn::AndNot(hn::AndNot(falls_straight, lands), is_answered);
        }
        // Adding 0 turns -0 into 0.
        put(bits_of(hn::Add(to_x, splat(0))), answer[0] + i);
        put(bits_of(hn::IfThenElse(lands, rest, hn::Add(to_y, splat(0)))), answer[1] + i);
        put(bits_of(hn::Add(to_z, splat(0))), answer[2] + i);
        put(zero, answer[3] + i);
        put(bits_of(hn::IfThenElseZero(lands, splat(1))), answer[4] + i);
        put(zero, answer[5] + i);
        if (!hn::AllTrue(FloatTag(), is_answered)) {
            const auto is_left =
                hn::AndNot(is_answered, hn::FirstN(FloatTag(), std::min(count - i, widest_vector)));
            put(bits_of(hn::IfThenElseZero(is_left, splat(1))), &rows.is_left[i]);
            rows.vectors[listed] = static_cast<std::uint16_t>(i);
            listed += hn::AllFalse(FloatTag(), is_left) ? 0 : 1;
        }
    }
    rows.vector_count = listed;
    rows.vector_rows = hn::Lanes(FloatTag());
}

/// For each axis, the bits of a corner's lower layer.
inline constexpr std::array<Lane, 3> lower_layers{0x55, 0x0f, 0x33};

inline HWY_FLATTEN void place_moves(const Origins& origins, const Questions& questions,
                                    const std::array<std::int32_t, 3>& window, ScreenRows& rows) {
    const std::array given = questions.given;
    const Origins cells = origins;
    const std::array lowest = window;
    const Ints block = hn::Set(IntTag(), 1 << 16);
    for (const std::size_t i : std::span(rows.vectors).first(rows.vector_count)) {
        // A radius of 1 makes any move long, so a larger need not be told from it.
        const Ints radius = steps_of(clamp(floats_at(given[2][0] + i), 0, 1));
        auto is_short = for_bits(hn::Gt(floats_at(&rows.is_left[i]), splat(0)));
        Bits starts = splat_bits(0);
        Bits ends = splat_bits(0);
        // Returns the lowest cell that the move covers, in the window.
        const auto place = [&](std::size_t axis) HWY_ATTR {
            const Floats from_blocks = floats_at(given[0][axis] + i);
            const Floats to_blocks = floats_at(given[1][axis] + i);
            const auto is_near =
                hn::Lt(hn::Add(hn::Abs(from_blocks), hn::Abs(to_blocks)), splat(frozen::furthest_question));
            const Ints from = steps_of(hn::IfThenElseZero(is_near, from_blocks));
            const Ints to = steps_of(hn::IfThenElseZero(is_near, to_blocks));
            const Ints cell = hn::ShiftRight<16>(hn::Sub(hn::Min(from, to), radius));
            const Ints face = hn::Add(hn::ShiftLeft<16>(cell), block);
            // The nearest that it can be to the face, on each side.
            const Ints above = hn::Add(face, radius);
            const Ints below = hn::Add(face, hn::Not(radius));
            const auto layers = [&](Ints at) HWY_ATTR {
                return hn::Or(hn::IfThenElseZero(for_bits(hn::Lt(at, above)),
                                                 splat_bits(lower_layers[axis] << 8 * axis)),
                              hn::IfThenElseZero(for_bits(hn::Gt(at, below)),
                                                 splat_bits((lower_layers[axis] ^ 0xff) << 8 * axis)));
            };
            starts = hn::Or(starts, layers(from));
            ends = hn::Or(ends, layers(to));
            put(bits_of(blocks_of(hn::IfThenElse(hn::Lt(to, from), above, below))), &rows.stops[axis][i]);
            is_short =
                hn::And(is_short, hn::AndNot(for_bits(hn::Gt(hn::Max(from, to), hn::Add(below, block))),
                                             for_bits(is_near)));
            return hn::Add(hn::BitCast(BitsTag(), cell),
                           hn::Sub(bits_at(cells[axis] + i), splat_bits(static_cast<Lane>(lowest[axis]))));
        };
        const Bits x = place(0);
        const Bits y = place(1);
        const Bits z = place(2);
        const auto packed = [](Bits a, Bits b, Bits c) HWY_ATTR { return hn::Or(hn::Or(a, b), c); };
        is_short = hn::And(is_short, is_zero(hn::ShiftRight<ScreenRows::window_bits>(packed(x, y, z))));
        put(hn::IfThenElseZero(is_short, starts), &rows.starts[i]);
        put(hn::IfThenElseZero(is_short, ends), &rows.ends[i]);

        const auto part = [](Bits cell, Lane mask) HWY_ATTR { return hn::And(cell, splat_bits(mask)); };
        const Bits chunk = packed(hn::ShiftRight<4>(x), hn::ShiftLeft<6>(part(z, 0x3ff0)),
                                  hn::ShiftLeft<16>(part(y, 0x3ff0)));
        const Bits index =
            packed(part(x, 0xf), hn::ShiftLeft<4>(part(z, 0xf)), hn::ShiftLeft<8>(part(y, 0xf)));
        const Bits slot = packed(hn::ShiftLeft<8>(part(x, 0xf0)), hn::ShiftLeft<12>(part(z, 0xf0)),
                                 hn::ShiftLeft<16>(part(y, 0x30)));
        // The other moves all read the window's first corner, and ignore it.
        put(hn::IfThenElseZero(is_short, chunk), &rows.chunks[i]);
        put(hn::IfThenElseZero(is_short, hn::Or(slot, index)), &rows.places[i]);
    }
}

/// The layers of one axis, from `ScreenRows::starts` or its kind.
template <int axis>
HWY_INLINE Bits layers_on(Bits layers) {
    return hn::And(hn::ShiftRight<8 * axis>(layers), splat_bits(0xff));
}

// A face stops a particle on one axis, whatever happens on the others, if the layer that it would enter has a
// whole block that it overlaps all the way, or has nothing else within its reach. The move is decided if
// nothing solid is within reach, apart from such layers.
inline HWY_FLATTEN void land_moves(const Questions& questions, ScreenRows& rows) {
    const std::array given = questions.given;
    const std::array answer = questions.answer;
    for (const std::size_t i : std::span(rows.vectors).first(rows.vector_count)) {
        const Bits starts = bits_at(&rows.starts[i]);
        const Bits ends = bits_at(&rows.ends[i]);
        const Bits solids = bits_at(&rows.corners[i]);
        const Bits cubes = hn::ShiftRight<8>(solids);
        const Bits ever = hn::Or(starts, ends);
        const Bits always = hn::And(starts, ends);
        Bits reach = hn::And(hn::And(layers_on<0>(ever), layers_on<1>(ever)), layers_on<2>(ever));
        const auto is_stopped = [&](Bits start, Bits overlaps, Bits other_overlaps) HWY_ATTR {
            const Bits layer = hn::AndNot(start, reach);
            const Bits whole = hn::And(layer, cubes);
            const auto is_full = hn::AndNot(is_zero(layer), hn::Eq(whole, layer));
            const auto stops =
                hn::Or(is_full, hn::Not(is_zero(hn::And(whole, hn::And(overlaps, other_overlaps)))));
            reach = hn::IfThenElse(stops, hn::And(reach, start), reach);
            return for_floats(stops);
        };
        const auto on_y = is_stopped(layers_on<1>(starts), layers_on<0>(always), layers_on<2>(always));
        const auto on_x = is_stopped(layers_on<0>(starts), layers_on<1>(always), layers_on<2>(always));
        const auto on_z = is_stopped(layers_on<2>(starts), layers_on<0>(always), layers_on<1>(always));
        auto is_answered = for_floats(hn::AndNot(is_zero(starts), is_zero(hn::And(reach, solids))));

        // One that does not slide stops partway, unless it moves along one axis.
        if (const auto stops = hn::And(hn::Eq(finite_or_zero(floats_at(given[2][1] + i)), splat(0)),
                                       hn::Or(hn::Or(on_x, on_y), on_z));
            !hn::AllFalse(FloatTag(), stops)) {
            const auto is_still = [&](std::size_t axis) HWY_ATTR {
                return hn::Eq(floats_at(given[0][axis] + i), floats_at(given[1][axis] + i));
            };
            const auto is_straight = hn::Or(hn::And(is_still(0), hn::Or(is_still(1), is_still(2))),
                                            hn::And(is_still(1), is_still(2)));
            is_answered = hn::AndNot(hn::AndNot(is_straight, stops), is_answered);
        }
        const auto amend = [&](Floats value, Lane* lanes) HWY_ATTR {
            put(bits_of(hn::IfThenElse(is_answered, value, floats_at(lanes))), lanes);
        };
        const auto land = [&](std::size_t axis, decltype(on_x) stopped) HWY_ATTR {
            const Floats to = floats_at(given[1][axis] + i);
            const Floats away =
                hn::IfThenElse(hn::Lt(to, floats_at(given[0][axis] + i)), splat(1), splat(-1));
            amend(hn::Add(hn::IfThenElse(stopped, floats_at(&rows.stops[axis][i]), to), splat(0)),
                  answer[axis] + i);
            amend(hn::IfThenElseZero(stopped, away), answer[3 + axis] + i);
        };
        land(0, on_x);
        land(1, on_y);
        land(2, on_z);
        amend(splat(0), &rows.is_left[i]);
    }
}

} // namespace sparkwire::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
