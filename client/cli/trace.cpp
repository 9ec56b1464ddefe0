// sparkwire trace: each tick's particles as a line of JSON.
#include "client/cli/commands.hpp"
#include "client/viewer/viewer.hpp"
#include "shared/json/json.hpp"
#include "shared/simulation/digest.hpp"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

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
            const Particle particle = pool->particle(index);
            items.push_back({fmt::format("{}:{}", particle.emitter, particle.ordinal), names.size(), index});
        }
        names.push_back(pool->size() == 0 ? "" : json_string(pool->name()));
    }
    std::ranges::sort(items, {}, &Item::id);
    std::string_view separator;
    for (const Item& item : items) {
        const Particle particle = simulation.pools()[item.pool]->particle(item.index);
        fmt::print(R"({}{{"id":"{}","effect":{},"pos":[{}],"size":[{}],"color":[{}],"rot":{}}})",
                   std::exchange(separator, ","), item.id, names[item.pool],
                   fmt::join(particle.position, ","), fmt::join(widened(particle.size), ","),
                   fmt::join(widened(particle.color), ","), double{particle.rotation});
    }
}

void print_tick(Tick tick, const Simulation& simulation, bool summary) {
    fmt::print(R"({{"tick":{},"count":{},"digest":"{:016x}")", tick, simulation.particle_count(),
               digest(simulation));
    if (!summary) {
        fmt::print(R"(,"particles":[)");
        print_particles(simulation);
        fmt::print("]");
    }
    fmt::print("}}\n");
}

/// Says if a limit that the user did not choose has changed the result.
void report_limits(const Simulation& simulation) {
    const Counters& counters = simulation.counters();
    if (counters.cut_short != 0) {
        spdlog::warn("{} particles were ended early by the limit on a lifetime", counters.cut_short);
    }
    if (counters.dropped != 0 && simulation.settings().budget >= limits::particles) {
        spdlog::warn("{} births were left out by the limit of {} live particles", counters.dropped,
                     limits::particles);
    }
}

} // namespace

int run_trace(const TraceOptions& options) {
    Viewer viewer(open_source(options.viewer.source), options.viewer.simulation());
    const Tick first_known = viewer.source().opening().first_tick;
    if (first_known > options.last) {
        throw Error(
            fmt::format("the server is already at tick {}, past the last one asked for", first_known));
    }
    if (first_known > options.first) {
        spdlog::info("joined at tick {}; earlier ticks are left out", first_known);
    }
    const bool live = viewer.source().link().has_value();
    while (viewer.tick() < options.last && viewer.step()) {
        if (const Tick tick = *viewer.tick();
            tick >= options.first && (tick - options.first) % options.every == 0) {
            print_tick(tick, viewer.simulation(), options.summary);
            if (live) {
                std::fflush(stdout);
            }
        }
    }
    if (viewer.tick() < options.last) {
        const std::string end = viewer.tick() ? fmt::format("the timeline ends at tick {}", *viewer.tick())
                                              : "the timeline is empty";
        if (viewer.tick() < options.first) {
            throw Error(end + ", before the first tick asked for");
        }
        spdlog::warn("{}; later ticks are left out", end);
    }
    report_limits(viewer.simulation());
    return 0;
}

} // namespace sparkwire
