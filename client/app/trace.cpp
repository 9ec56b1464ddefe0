// sparkwire trace: each tick's particles as a line of JSON.
#include "client/app/commands.hpp"
#include "client/view/playhead.hpp"
#include "shared/effects/json/json.hpp"
#include "shared/platform/report.hpp"
#include "shared/simulation/particles/digest.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace sparkwire {
namespace {

/// A float's shortest digits read back exactly only as a float, and JSON readers use doubles.
template <std::size_t count>
std::array<double, count> widened(const std::array<float, count>& values) {
    std::array<double, count> wide;
    std::ranges::copy(values, wide.begin());
    return wide;
}

/// Those that are not 0, each after a comma.
std::string optional_fields(const Particle& particle) {
    std::string text;
    channel::each_optional(
        particle, [&](const char* name, std::size_t /*which*/, std::span<const float> values) {
            if (std::ranges::any_of(values, [](float value) { return value != 0; })) {
                const std::vector<double> wide(values.begin(), values.end());
                text += wide.size() == 1 ? fmt::format(R"(,"{}":{})", name, wide[0])
                                         : fmt::format(R"(,"{}":[{}])", name, fmt::join(wide, ","));
            }
        });
    return text;
}

void print_particles(const Simulation& simulation) {
    struct Item {
        std::string id;
        std::size_t pool;
        std::size_t index;
    };
    std::vector<Item> items;
    std::vector<std::string> names;
    for (const auto& pool : simulation.pools()) {
        for (std::size_t index = 0; index < pool->size(); ++index) {
            items.push_back({fmt::format("{}:{}", pool->emitter_of(index).id, pool->ordinals()[index]),
                             names.size(), index});
        }
        names.push_back(pool->size() == 0 ? "" : json_string(pool->name()));
    }
    std::ranges::sort(items, {}, &Item::id);
    std::string_view separator;
    for (const Item& item : items) {
        const Particle particle = simulation.pools()[item.pool]->particle(item.index);
        fmt::print(R"({}{{"id":"{}","effect":{},"pos":[{}],"size":[{}],"color":[{}],"rot":{}{}}})",
                   std::exchange(separator, ","), item.id, names[item.pool],
                   fmt::join(particle.position, ","), fmt::join(widened(particle.size), ","),
                   fmt::join(widened(particle.color), ","), double{particle.rotation},
                   optional_fields(particle));
    }
}

void print_counters(const Playhead& viewer) {
    const Counters& particles = viewer.simulation().counters();
    const ViewerCounters emitters = viewer.counters();
    const Link link = viewer.source().link().value_or(Link());
    const std::initializer_list<std::pair<const char*, std::uint64_t>> counters{
        {"active", viewer.simulation().particle_count()},
        {"spawned", particles.spawned},
        {"expired", particles.expired},
        {"cut_short", particles.cut_short},
        {"evicted", particles.evicted},
        {"removed", particles.removed},
        {"over_budget", particles.over_budget},
        {"over_layer_budget", particles.over_layer_budget},
        {"over_emitter_budget", particles.over_emitter_budget},
        {"over_collision_budget", particles.over_collision_budget},
        {"over_attractor_budget", particles.over_attractor_budget},
        {"emitters", viewer.simulation().emitter_count()},
        {"queued", emitters.queued},
        {"late", emitters.late},
        {"rebuilt", emitters.rebuilt},
        {"withheld", emitters.withheld},
        {"gaps", emitters.gaps},
        {"bytes", link.bytes_received},
        {"asset_bytes", link.asset_bytes},
        {"repeats", link.repeats},
        {"rejoins", link.rejoins}};
    std::string_view separator = R"(,"counters":{)";
    for (const auto& [name, count] : counters) {
        fmt::print(R"({}"{}":{})", std::exchange(separator, ","), name, count);
    }
    fmt::print("}}");
}

void print_sounds(const std::vector<Sound>& sounds, Tick first) {
    std::vector<std::string> items;
    for (const Sound& sound : sounds) {
        if (sound.tick >= first) {
            const std::string contact =
                sound.normal == Float3{0, 0, 0}
                    ? ""
                    : fmt::format(R"(,"normal":[{}],"surface":{},"speed":{})", fmt::join(sound.normal, ","),
                                  json_string(sound.surface), sound.speed);
            items.push_back(fmt::format(R"({{"tick":{},"sound":{},"pos":[{}]{}}})", sound.tick,
                                        json_string(sound.name), fmt::join(sound.position, ","), contact));
        }
    }
    fmt::print(R"(,"sounds":[{}])", fmt::join(items, ","));
}

void print_tick(const Playhead& viewer, const TraceOptions& options, const std::vector<Sound>& sounds) {
    const Tick tick = *viewer.tick();
    const Simulation& simulation = viewer.simulation();
    fmt::print(R"({{"tick":{},"count":{},"digest":"{:016x}")", tick, simulation.particle_count(),
               digest(simulation));
    if (options.counters) {
        print_counters(viewer);
    }
    if (options.sounds) {
        print_sounds(sounds, options.first);
    }
    if (!options.summary) {
        fmt::print(R"(,"particles":[)");
        print_particles(simulation);
        fmt::print("]");
    }
    fmt::print("}}\n");
}

/// Says if a limit that the user did not choose has changed the result.
void report_limits(const Playhead& viewer) {
    const Counters& counters = viewer.simulation().counters();
    if (viewer.counters().withheld != 0) {
        messages().warn("{} emitters were kept back by the byte rate", viewer.counters().withheld);
    }
    if (counters.cut_short != 0) {
        messages().warn("{} particles were ended early by the limit on a lifetime or a reach",
                        counters.cut_short);
    }
    if (counters.over_budget != 0 && counters.spawned >= limits::particles &&
        !viewer.caps().limit_particles()) {
        messages().warn("{} births were left out by the limit of {} live particles", counters.dropped(),
                        limits::particles);
    }
}

} // namespace

int run_trace(const TraceOptions& options) {
    std::vector<Sound> sounds;
    const Listener::Callback hear = [&sounds](const Sound& sound) { sounds.push_back(sound); };
    const std::unique_ptr<Playhead> viewer = open_viewer(options.viewer, {}, options.sounds ? hear : nullptr);
    const bool as_it_comes = viewer->source().link() || options.viewer.source.follow;
    bool more = go_to(*viewer, options.first);
    const std::optional<Tick> reached = viewer->tick();
    if (!more || reached > options.last) {
        throw Error(
            !reached ? "the timeline is empty"
            : !more  ? fmt::format("the timeline ends at tick {}, before the first one asked for", *reached)
                     : fmt::format("no tick asked for can be known; the next that can is {}", *reached));
    }
    if (reached > options.first) {
        messages().info("ticks before {} cannot be known, and are left out", *reached);
    }
    for (; more && viewer->tick() <= options.last; more = viewer->step()) {
        const Tick tick = *viewer->tick();
        if (tick >= options.first && (tick - options.first) % options.every == 0) {
            print_tick(*viewer, options, std::exchange(sounds, {}));
        }
        if (as_it_comes) {
            std::fflush(stdout);
        }
        if (tick == options.last) {
            break;
        }
    }
    if (!more) {
        messages().warn("the timeline ends at tick {}; later ticks are left out", *viewer->tick());
    }
    report_limits(*viewer);
    viewer->finish_recording();
    return viewer->source().damaged() ? 1 : 0;
}

} // namespace sparkwire
