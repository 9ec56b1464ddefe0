#include "server/service/stats.hpp"

#include "shared/effects/json/json.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace sparkwire {

void TickTimes::add(double duration) {
    ++counts[static_cast<std::size_t>(std::ranges::lower_bound(bounds, duration) - bounds.begin())];
    seconds += duration;
}

std::vector<Statistic> statistics_of(const ServerStats& stats) {
    const auto gauge = [](std::string_view name, auto value, std::string_view help) {
        return Statistic{name, help, false, static_cast<double>(value)};
    };
    const auto counter = [](std::string_view name, auto value, std::string_view help) {
        return Statistic{name, help, true, static_cast<double>(value)};
    };
    const DistributorCounters& viewers = stats.distributor;
    const PortCounters& udp = stats.port;
    const WebSocketCounters& web = stats.websocket;
    return {
        gauge("tick", stats.tick, "The next tick"),
        gauge("emitters", stats.emitters, "Emitters that are running or may have particles"),
        gauge("scheduled", stats.scheduled, "Commands that wait for later ticks"),
        gauge("connected", stats.connected, "Viewers that have joined"),
        gauge("sessions", udp.sessions + web.sessions, "Open DTLS sessions and WebSockets"),
        gauge("websockets", web.sessions, "Open WebSockets"),
        gauge("load", stats.load, "The share of their time that recent ticks took"),
        gauge("least_priority", stats.least_priority, "Effects of a lower priority are being refused"),
        gauge("recording_failed", stats.recording_failed,
              "1 if the log cannot be written, or has lost ticks"),
        gauge("state_bytes", stats.state_bytes, "The size of the timeline's state, as its limit counts it"),
        gauge("cluster_fault", stats.cluster_fault.has_value(),
              "1 if NATS is unreachable, or no authority is heard"),
        gauge("unsettled_ticks", stats.unsettled, "Closed ticks that the stream has yet to acknowledge"),
        counter("unrecorded_ticks", stats.unrecorded_ticks, "Ticks that are lost from the log"),
        counter("cpu_seconds", stats.cpu_seconds, "CPU time of the thread that runs ticks"),
        counter("tick_seconds", stats.tick_times.seconds, "Time spent in ticks"),
        counter("commands", stats.commands.accepted, "Commands accepted"),
        counter("overloaded_commands", stats.commands.overloaded,
                "Commands refused for want of room or time"),
        counter("failed_commands", stats.commands.failed,
                "Commands that were accepted, and found wrong later"),
        counter("unauthenticated", stats.commands.unauthenticated,
                "Refusals on the control port for want of the secret"),
        counter("joins", viewers.joins, "Viewers that have joined, in all"),
        counter("refusals", viewers.refusals, "Viewers refused"),
        counter("gaps", viewers.gaps, "Viewers that fell too far behind, or went silent"),
        counter("handshakes", udp.handshakes + web.handshakes, "DTLS and WebSocket handshakes completed"),
        counter("handshakes_put_off", udp.put_off + web.put_off,
                "Datagrams of handshakes, and WebSocket connections, that a limit had no room for"),
        counter("datagrams_received", udp.datagrams_received + web.datagrams_received, "Datagrams received"),
        counter("datagrams_sent", udp.datagrams_sent + web.datagrams_sent, "Datagrams sent in open sessions"),
        counter("bad_datagrams", udp.bad_datagrams + viewers.bad_datagrams, "Datagrams ignored"),
        counter("sent_bytes", viewers.bytes_sent, "Bytes sent to viewers, counted as UDP payload"),
        counter("websocket_faults", web.faults,
                "WebSocket connections ended for a bad request, origin or frame, or for a stall"),
        counter("websocket_dropped", web.dropped,
                "Datagrams to or from WebSockets that a queue had no room for"),
    };
}

std::string json_members(const ServerStats& stats, const std::vector<ViewerReport>& viewers) {
    std::string members;
    for (const Statistic& statistic : statistics_of(stats)) {
        members += fmt::format(R"("{}": {}, )", statistic.name, statistic.value);
    }
    std::vector<std::string> objects;
    for (const ViewerReport& viewer : viewers) {
        const Traffic& traffic = viewer.traffic;
        objects.push_back(fmt::format(
            R"({{"name": {}, "address": {}, "spectator": {}, "emitters": {}, "withheld": {}, "bytes": {}, )"
            R"("asset_bytes": {}, "queued_bytes": {}, "resent": {}, "round_trip_ms": {:.1f}}})",
            json_string(viewer.name), json_string(viewer.address), viewer.spectator, viewer.emitters,
            viewer.withheld, traffic.bytes, traffic.asset_bytes, traffic.queued, traffic.resent,
            traffic.round_trip.count() * 1000));
    }
    return fmt::format(R"({}"viewers": [{}])", members, fmt::join(objects, ", "));
}

} // namespace sparkwire
