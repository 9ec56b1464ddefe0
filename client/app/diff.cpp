// sparkwire diff: the first tick, particle and field in which two sources differ.
#include "client/app/commands.hpp"
#include "shared/platform/report.hpp"
#include "shared/simulation/particles/digest.hpp"
#include "shared/simulation/particles/listing.hpp"
#include "shared/simulation/text/wording.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace sparkwire {
namespace {

enum Verdict { same = 0, different = 1, trouble = 2 };

/// How long two scripts or effects, which never end, are compared for after the last command.
constexpr Tick afterglow_seconds = 60;

/// All that the digest covers, under the names that `trace` uses.
std::vector<std::pair<std::string, double>> fields_of(const Particle& p) {
    std::vector<std::pair<std::string, double>> fields{{"pos.x", p.position[0]},
                                                       {"pos.y", p.position[1]},
                                                       {"pos.z", p.position[2]},
                                                       {"size.width", p.size[0]},
                                                       {"size.height", p.size[1]},
                                                       {"color.r", p.color[0]},
                                                       {"color.g", p.color[1]},
                                                       {"color.b", p.color[2]},
                                                       {"color.a", p.color[3]},
                                                       {"rot", p.rotation},
                                                       {"direction.x", p.direction[0]},
                                                       {"direction.y", p.direction[1]},
                                                       {"direction.z", p.direction[2]},
                                                       {"uv.left", p.uv[0]},
                                                       {"uv.top", p.uv[1]},
                                                       {"uv.width", p.uv[2]},
                                                       {"uv.height", p.uv[3]},
                                                       {"glow", p.glow},
                                                       {"light", p.light}};
    channel::each_optional(p, [&](const char* name, std::size_t /*which*/, std::span<const float> values) {
        for (std::size_t i = 0; i < values.size(); ++i) {
            fields.emplace_back(values.size() == 1 ? name : fmt::format("{}[{}]", name, i), values[i]);
        }
    });
    return fields;
}

/// A line for each field whose bits differ, so that 0 is not -0.
std::string changed_fields(const Particle& in_a, const Particle& in_b) {
    const auto a = fields_of(in_a);
    const auto b = fields_of(in_b);
    std::string lines;
    for (std::size_t i = 0; i < a.size(); ++i) {
        if (std::bit_cast<std::uint64_t>(a[i].second) != std::bit_cast<std::uint64_t>(b[i].second)) {
            lines += fmt::format("particle {}:{} {} is {} in A and {} in B\n", in_a.emitter, in_a.ordinal,
                                 a[i].first, a[i].second, b[i].second);
        }
    }
    return lines;
}

void print_difference(Tick tick, const Simulation& a, const Simulation& b) {
    std::map<std::pair<Id, std::uint32_t>, std::array<std::optional<Particle>, 2>> twins;
    for (const std::size_t side : {0, 1}) {
        for (const Particle& particle : particles_of(side == 0 ? a : b)) {
            twins[{particle.emitter, particle.ordinal}][side] = particle;
        }
    }
    std::string first;
    std::size_t count = 0;
    for (const auto& [id, twin] : twins) {
        const std::string lines = twin[0] && twin[1] ? changed_fields(*twin[0], *twin[1])
                                                     : fmt::format("particle {}:{} is only in {}\n", id.first,
                                                                   id.second, twin[0] ? 'A' : 'B');
        if (!lines.empty() && count++ == 0) {
            first = lines;
        }
    }
    fmt::print("tick {} differs, in {} of {} particles\n{}", tick, count, twins.size(), first);
}

/// Two viewers that stop only at ticks that both can know.
class Lockstep {
public:
    explicit Lockstep(const DiffOptions& options) {
        for (const std::size_t side : {0, 1}) {
            ViewerOptions one = options.viewer;
            one.source.source = names_[side] = options.sources[side];
            if (is_stamped(names_[side]) &&
                !is_stamped(options.sources[1 - side])) { // they are for the other
                one.source.seed.reset();
                one.source.tick_rate.reset();
                one.source.params.reset();
                one.source.animation.reset();
            }
            viewers_[side] = open_viewer(one, {});
            openings_[side] = viewers_[side]->source().opening();
        }
        if (openings_[0].tick_rate != openings_[1].tick_rate) {
            throw Error(fmt::format("A has {} ticks a second and B has {}, so their ticks cannot be compared",
                                    openings_[0].tick_rate, openings_[1].tick_rate));
        }
    }

    /// The first such tick from `tick` on; nothing if a timeline ends first.
    std::optional<Tick> reach(Tick tick) {
        while (a().tick() != tick || b().tick() != tick) {
            const std::size_t side = a().tick() != tick ? 0 : 1;
            Playhead& viewer = *viewers_[side];
            // A server goes a step at a time, since a seek would wait for ever if it began again.
            if (!(viewer.source().link() ? viewer.step() : go_to(viewer, tick))) {
                lacking_ = side;
                return std::nullopt;
            }
            if (viewer.source().opening().timeline != openings_[side].timeline) {
                throw Error(quote(names_[side]) + " has begun a new timeline");
            }
            lacking_ = *viewer.tick() > tick ? side : lacking_;
            tick = std::max(tick, *viewer.tick());
        }
        return tick;
    }

    /// The source that last ended, or went past a tick.
    [[nodiscard]] char lacking() const { return lacking_ == 0 ? 'A' : 'B'; }

    [[nodiscard]] Tick last_worth_comparing() const {
        const std::optional<Tick> in_a = a().source().last_command();
        const std::optional<Tick> in_b = b().source().last_command();
        return in_a && in_b ? std::max(*in_a, *in_b) + afterglow_seconds * openings_[0].tick_rate
                            : limits::last_tick;
    }

    [[nodiscard]] const Playhead& a() const { return *viewers_[0]; }
    [[nodiscard]] const Playhead& b() const { return *viewers_[1]; }

private:
    std::array<std::string, 2> names_;
    std::array<std::unique_ptr<Playhead>, 2> viewers_;
    std::array<Opening, 2> openings_;
    std::size_t lacking_ = 0;
};

Verdict compare_sources(const DiffOptions& options) {
    Lockstep both(options);
    const Tick last = options.has_ticks ? options.last : both.last_worth_comparing();
    std::optional<std::pair<Tick, Tick>> span;
    Tick compared = 0;
    for (Tick next = options.first; next <= last; ++compared) {
        const std::optional<Tick> tick = both.reach(next);
        if (options.has_ticks && tick != next) {
            throw Error(fmt::format("tick {} cannot be known in {}", next, both.lacking()));
        }
        if (!tick) {
            break;
        }
        if (digest(both.a().simulation()) != digest(both.b().simulation())) {
            print_difference(*tick, both.a().simulation(), both.b().simulation());
            return different;
        }
        span = {span ? span->first : *tick, *tick};
        next = *tick + 1;
    }
    if (!span) {
        throw Error("there is no tick that can be known in both");
    }
    const Tick unknown = span->second - span->first + 1 - compared;
    fmt::print("the same from tick {} to {}{}\n", span->first, span->second,
               unknown == 0 ? "" : fmt::format(", but for {} that cannot be known in both", unknown));
    return both.a().source().damaged() || both.b().source().damaged() ? trouble : same;
}

} // namespace

int run_diff(const DiffOptions& options) try {
    return compare_sources(options);
} catch (const std::exception& error) { // or it would pass for a difference
    messages().error("{}", error.what());
    return trouble;
}

} // namespace sparkwire
