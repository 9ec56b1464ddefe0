// What viewers cost an authority and its edges. docs/operations/performance.md has the method.
#include "shared/effects/json/json.hpp"
#include "tests/support/broker.hpp"
#include "tests/support/gauges.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include <list>
#include <thread>

using namespace sparkwire;
using namespace sparkwire::test;

TEST_CASE("The cost of viewers to an authority and to its edges", "[.benchmark][.cluster-cost]") {
    constexpr int events_per_tick = 10;
    constexpr std::chrono::seconds measured{8};
    std::string script;
    for (int event = 0; event < 4000 * events_per_tick; ++event) {
        script += fmt::format(R"({{"tick":{},"op":"emit","effect":"sparks","at":[{},0,{}]}})"
                              "\n",
                              event / events_per_tick, event % 37, event % 41);
    }
    const Scene scene({}, script);
    const Broker broker;
    const Process authority({"sparkwire-server", "--nats", broker.urls(), "--script", scene.script()});
    CHECK(authority.await_line("ready").empty());
    const auto stream_bytes = [&] {
        return Json::parse(broker.ask("STREAM.INFO.SPARKWIRE_default_TIMELINE"), {})
            .find("state")
            ->find("bytes")
            ->number();
    };

    fmt::print("{:>6}{:>9}{:>24}{:>17}{:>15}{:>19}{:>19}\n", "edges", "viewers", "authority, % of a core",
               "an edge, %", "NATS, %", "stream, bytes/s", "a viewer, bytes/s");
    for (const auto& [edge_count, each] : {std::pair(1, 0), {8, 0}, {1, 100}, {1, 500}, {4, 125}}) {
        std::list<Process> edges;
        std::list<Process> crowds;
        for (int i = 0; i < edge_count; ++i) {
            const Process& edge = edges.emplace_back(
                std::vector<std::string>{"sparkwire-server", "--nats", broker.urls(), "--role", "edge",
                                         "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0"});
            const std::string address = edge.await_line("listening on ");
            if (each != 0) {
                crowds.emplace_back(std::vector<std::string>{"sparkwire", "load", address, "--viewers",
                                                             std::to_string(each), "--seconds", "100"});
            }
            await([&, wanted = each] { return gauge_of(edge, "connected") >= wanted; },
                  [] { return "the viewers did not come"; });
        }
        std::this_thread::sleep_for(std::chrono::seconds(2));
        const auto reading = [&] {
            return std::array{cpu_seconds(authority), cpu_seconds(edges.front()), cpu_seconds(broker.node(0)),
                              stream_bytes(), gauge_of(edges.front(), "sent_bytes_total")};
        };
        const auto before = reading();
        std::this_thread::sleep_for(measured);
        const auto after = reading();
        const auto rate = [&](std::size_t which) {
            return (after[which] - before[which]) / measured.count();
        };
        fmt::print("{:>6}{:>9}{:>24.2f}{:>17.2f}{:>15.2f}{:>19.0f}{:>19.0f}\n", edge_count, edge_count * each,
                   100 * rate(0), 100 * rate(1), 100 * rate(2), rate(3), rate(4) / std::max(each, 1));
    }
}
