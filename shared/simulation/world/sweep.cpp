#include "shared/simulation/world/sweep.hpp"

#include <cmath>

namespace sparkwire {
namespace {

using Point = std::array<std::int64_t, 3>;

constexpr int block_bits = 17;
constexpr double steps_in_block = 65'536;
constexpr int solid_bits = block_bits - Place::fraction_bits;

std::int64_t even(float blocks) {
    return 2 * static_cast<std::int64_t>(std::floor(blocks * steps_in_block + 0.5));
}

Point odd(const std::array<float, 3>& point) {
    return {even(point[0]) + 1, even(point[1]) + 1, even(point[2]) + 1};
}

/// How far along a move, from 0 to 1. The denominator is positive.
struct Fraction {
    std::int64_t over = 0;
    std::int64_t under = 1;
    bool operator<(const Fraction& other) const { return over * other.under < other.over * under; }
};

struct Hit {
    Fraction when;
    std::size_t axis = 0;
    bool on_edge = false; ///< another axis would do as well, which is so at the seam between two blocks
    const BlockType* block = nullptr;
};

/// Where a move from outside a box enters it. Grazing an edge counts, or two blocks that share one would
/// leak.
std::optional<Hit> entry(const Point& from, const Point& move, const Point& low, const Point& high) {
    Hit hit{{-1, 1}};
    Fraction exit{1, 1};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const std::int64_t to_low = low[axis] - from[axis];
        const std::int64_t to_high = high[axis] - from[axis];
        if (move[axis] == 0) {
            if (to_low > 0 || to_high < 0) {
                return std::nullopt;
            }
            continue;
        }
        const bool rises = move[axis] > 0;
        const Fraction in{rises ? to_low : -to_high, std::abs(move[axis])};
        if (!(in < hit.when)) {
            hit = {in, axis, !(hit.when < in)};
        }
        exit = std::min(exit, Fraction{rises ? to_high : -to_low, in.under});
    }
    return hit.when.over < 0 || exit < hit.when ? std::nullopt : std::optional(hit);
}

class Sweeper {
public:
    Sweeper(BlockReader& blocks, const Flight& flight) : blocks_(blocks), flight_(flight) {}

    /// The largest radius, up to the flight's, that fits at `point`; and whether that is inside a box.
    std::pair<std::int64_t, bool> fit(const Point& point) {
        std::int64_t radius = even(flight_.radius);
        bool inside = false;
        each_solid(point, point, radius,
                   [&](const BlockType& /*block*/, const Point& low, const Point& high) {
                       std::int64_t distance = -1;
                       for (std::size_t axis = 0; axis < 3; ++axis) {
                           distance = std::max({distance, low[axis] - point[axis], point[axis] - high[axis]});
                       }
                       inside = inside || distance < 0;
                       radius = distance < 0 ? radius : std::min(radius, distance - 1);
                   });
        return {radius, inside};
    }

    /// The same radius, after moving a point that was given as on a face to the open side of it.
    std::int64_t settle(Point& point) {
        const auto [radius, inside] = fit(point);
        for (int corner = 1; inside && corner < 8; ++corner) {
            const Point nudged{point[0] - 2 * (corner & 1), point[1] - (corner & 2),
                               point[2] - (corner & 4) / 2};
            if (const auto [fitting, still_inside] = fit(nudged); !still_inside) {
                point = nudged;
                return fitting;
            }
        }
        return radius;
    }

    /// Looks along the move a block at a time.
    std::optional<Hit> first_hit(const Point& from, const Point& move, std::int64_t radius) {
        const std::int64_t legs =
            (std::max({std::abs(move[0]), std::abs(move[1]), std::abs(move[2])}) >> block_bits) + 1;
        std::optional<Hit> first;
        const auto consider = [&](const BlockType& block, Point low, Point high) {
            for (std::size_t axis = 0; axis < 3; ++axis) {
                low[axis] -= radius;
                high[axis] += radius;
            }
            const std::optional<Hit> hit = entry(from, move, low, high);
            if (hit &&
                (!first || hit->when < first->when || (!(first->when < hit->when) && first->on_edge))) {
                first = hit;
                first->block = &block;
            }
        };
        Point start = from;
        for (std::int64_t leg = 1; leg <= legs && !(first && first->when < Fraction{leg - 1, legs}); ++leg) {
            const Point end{from[0] + move[0] * leg / legs, from[1] + move[1] * leg / legs,
                            from[2] + move[2] * leg / legs};
            each_solid(start, end, radius + 2, consider);
            start = end;
        }
        return first;
    }

private:
    template <class Visit>
    void each_solid(const Point& one, const Point& other, std::int64_t margin, Visit visit) {
        CellBox box;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            box.low[axis] =
                static_cast<std::int32_t>((std::min(one[axis], other[axis]) - margin) >> block_bits);
            box.high[axis] =
                static_cast<std::int32_t>((std::max(one[axis], other[axis]) + margin) >> block_bits);
        }
        spend(static_cast<std::uint64_t>(box.volume() + 2) * cost::visit);
        const Cell& origin = flight_.origin;
        box.each([&](const Cell& cell) {
            const BlockType& block =
                blocks_.at(flight_.world, {origin[0] + cell[0], origin[1] + cell[1], origin[2] + cell[2]});
            for (const Solid& solid : block.solids) {
                const auto corner = [&](const std::array<std::uint16_t, 3>& within) {
                    const Point steps = corner_of(cell).steps;
                    return Point{(steps[0] + within[0]) << solid_bits, (steps[1] + within[1]) << solid_bits,
                                 (steps[2] + within[2]) << solid_bits};
                };
                spend(2 * cost::visit);
                visit(block, corner(solid.low), corner(solid.high));
            }
        });
    }

    BlockReader& blocks_;
    const Flight& flight_;
};

} // namespace

Landing sweep(BlockReader& blocks, const Flight& flight) {
    Landing landing{flight.to};
    if (blocks.terrain().chunks().empty()) {
        return landing;
    }
    Sweeper sweeper(blocks, flight);
    const Point wanted = odd(flight.to);
    Point at = odd(flight.from);
    Point move{wanted[0] - at[0], wanted[1] - at[1], wanted[2] - at[2]};
    // Each contact takes one axis out of the move, so this ends.
    while (move != Point{}) {
        const std::optional<Hit> hit = sweeper.first_hit(at, move, sweeper.settle(at));
        const Fraction when = hit ? hit->when : Fraction{1, 1};
        if (hit) {
            landing.normal[hit->axis] = move[hit->axis] > 0 ? -1 : 1;
            landing.block = hit->block;
        }
        for (std::size_t axis = 0; axis < 3; ++axis) {
            const std::int64_t made =
                move[axis] / 2 * when.over / when.under * 2; // short of the face, and still odd
            at[axis] += made;
            move[axis] = hit && flight.slides && axis != hit->axis ? move[axis] - made : 0;
        }
    }
    for (std::size_t axis = 0; axis < 3; ++axis) {
        if (at[axis] != wanted[axis]) {
            landing.at[axis] = static_cast<float>(static_cast<double>(at[axis] >> 1) / steps_in_block);
        }
    }
    return landing;
}

} // namespace sparkwire
