// What thousands of viewers cost a server. docs/operations/performance.md has the method.
#include "client/app/load/crowd.hpp"
#include "tests/support/gauges.hpp"
#include "tests/support/playing.hpp"
#include "tests/support/relay.hpp"
#include "tests/support/sessions.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

constexpr double crowd_seconds = 5;
constexpr Tick crowd_ticks = 300;

/// An event is sent within 96 + 32 blocks, and that circle is a fiftieth of this square, edges allowed for.
constexpr double sent_within = 128;
constexpr double field_side = 1540;

struct CrowdCase {
    std::size_t viewers = 0;
    std::size_t events_a_tick = 0;
    std::size_t threads = 1;
    double walk = 0; ///< blocks a second
};

struct CrowdCost {
    double tick_ms = 0;
    double bytes_a_viewer = 0;
    CrowdReport joining;
    CrowdReport report;
};

CrowdCost serve_crowd(const CrowdCase& crowd_case) {
    const auto [viewers, events_a_tick, threads, walk] = crowd_case;
    SeededRandom rng(1);
    std::vector<Place> places;
    std::string script = R"({"tick":0,"op":"define","effect":"hit","range":96})";
    while (places.size() < events_a_tick * (crowd_ticks + 1)) {
        const Place place =
            Place::nearest({rng.between(-0.5, 0.5) * field_side, 0, rng.between(-0.5, 0.5) * field_side});
        script += fmt::format("\n{{\"tick\":{},\"op\":\"emit\",\"effect\":\"hit\",\"at\":[{},0,{}]}}",
                              places.size() / events_a_tick, place.coordinate(0), place.coordinate(2));
        places.push_back(place);
    }
    const Scene scene({{"hit", R"({"burst": 20, "lifetime": [0.5, 1.5], "velocity": {"spread": 4}})"}},
                      script);
    const Process server({"sparkwire-server", "--listen", "127.0.0.1:0", "--effects", scene.folder().path(),
                          "--script", scene.script(), "--wait-for-viewers", std::to_string(viewers),
                          "--threads", std::to_string(threads)});
    const std::string address = server.await_line("listening on ");
    const double memory_before = resident_bytes(server);

    struct Taken {
        Tick ticks = 0;
        std::size_t events = 0;
    };
    std::vector<Taken> taken(viewers);
    Crowd crowd({.address = address,
                 .viewers = viewers,
                 .spread = field_side,
                 .walk = walk,
                 .on_frame = [&](std::size_t viewer, const Frame& frame) {
                     taken[viewer].ticks = frame.tick + 1;
                     for (const Entry& entry : frame.entries) {
                         taken[viewer].events += std::holds_alternative<Start>(entry) ? 1 : 0;
                     }
                 }});
    CrowdCost cost{.joining = crowd.join()};
    crowd.run(2);
    const double cpu_before = cpu_seconds(server);
    const Tick tick_before = taken[0].ticks;
    cost.report = crowd.run(crowd_seconds);
    cost.tick_ms = 1000 * (cpu_seconds(server) - cpu_before) / (taken[0].ticks - tick_before);
    cost.bytes_a_viewer = (resident_bytes(server) - memory_before) / static_cast<double>(viewers);

    std::size_t short_changed = 0;
    for (std::size_t viewer = 0; viewer < viewers && walk == 0; ++viewer) {
        const Place eye = crowd.place_of(viewer);
        const Place* event = places.data();
        std::size_t due = 0;
        for (const Place* end = event + taken[viewer].ticks * events_a_tick; event != end; ++event) {
            const std::int64_t* at = event->steps.data(); // spelt out, since this file is not optimised
            const std::int64_t x = at[0] - eye.steps[0];
            const std::int64_t z = at[2] - eye.steps[2];
            due += static_cast<double>(x * x + z * z) <= sent_within * sent_within * 65'536 ? 1 : 0;
        }
        short_changed += due != taken[viewer].events ? 1 : 0;
    }
    CHECK(short_changed == 0);
    CHECK(cost.report.connected == viewers);
    return cost;
}

/// The milliseconds that it takes only to seal a datagram for each viewer and send it to a socket of its own.
double floor_ms(std::size_t viewers, std::size_t datagram_bytes) {
    const Certificate certificate = Certificate::generate();
    DtlsAcceptor acceptor(certificate, 1);
    const DtlsCaller caller({});
    std::vector<DtlsSession> sessions;
    for (Instant now; sessions.size() < viewers; now += std::chrono::seconds(1)) {
        HandshakeAttempt client(caller, "");
        REQUIRE(client.complete(acceptor, now));
        sessions.push_back(std::move(*client.server));
    }
    const LoopbackSocket sender;
    const std::vector<LoopbackSocket> receivers(viewers);
    const Bytes content(datagram_bytes - sealing_bytes);
    std::uint16_t port = 0;
    const Send wire = [&](ByteSpan datagram) { sender.send(datagram, port); };
    std::vector<double> rounds;
    for (; rounds.size() < 41; std::this_thread::sleep_for(std::chrono::milliseconds(30))) {
        const std::clock_t began = std::clock();
        for (std::size_t viewer = 0; viewer < viewers; ++viewer) {
            port = receivers[viewer].port();
            sessions[viewer].send(content, wire);
        }
        rounds.push_back(1000.0 * static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC);
        REQUIRE(std::ranges::all_of(receivers,
                                    [](const auto& receiver) { return receiver.receive().has_value(); }));
    }
    std::ranges::sort(rounds);
    return rounds[rounds.size() / 2];
}

void measure_crowds(std::initializer_list<CrowdCase> cases) {
    fmt::print("{:>8} {:>9} {:>7} {:>4} {:>7} {:>8} {:>9} {:>6} {:>8} {:>7} {:>7} {:>8} {:>7} {:>7}\n",
               "viewers", "events/s", "threads", "walk", "seen/s", "tick ms", "floor ms", "ratio", "per core",
               "ticks/s", "p99 ms", "bytes/s", "KB each", "join s");
    for (const CrowdCase& crowd_case : cases) {
        const auto [viewers, events, threads, walk] = crowd_case;
        const CrowdCost cost = serve_crowd(crowd_case);
        const CrowdReport& report = cost.report;
        const double floor = floor_ms(viewers, report.bytes / report.datagrams);
        const double viewer_seconds = report.seconds * static_cast<double>(viewers);
        fmt::print("{:8} {:9} {:7} {:4} {:7.0f} {:8.2f} {:9.2f} {:6.2f} {:8.0f} {:7.1f} {:7} {:8.0f} {:7.0f} "
                   "{:7.1f}\n",
                   viewers, events * default_tick_rate, threads, walk,
                   static_cast<double>(report.events) / viewer_seconds, cost.tick_ms, floor,
                   cost.tick_ms / floor, static_cast<double>(viewers) * 1000 * tick_seconds / cost.tick_ms,
                   static_cast<double>(report.ticks) / viewer_seconds, report.delay(0.99),
                   static_cast<double>(report.bytes) / viewer_seconds, cost.bytes_a_viewer / 1000,
                   cost.joining.seconds);
    }
}

} // namespace

TEST_CASE("Thousands of viewers", "[.benchmark][crowd]") {
    measure_crowds({{2000, 500}, {5000, 500, 2}});
}

TEST_CASE("Other crowds of viewers", "[.benchmark][more-crowds]") {
    measure_crowds({{5000, 500}, {2000, 500, 1, 5}, {200, 500}, {2000, 50}});
}
