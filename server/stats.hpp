// What a server counts. One list gives the control port's "stats" and the metrics, so they cannot differ.
#pragma once

#include "server/distributor.hpp"

#include <array>

namespace sparkwire {

struct CommandCounters {
    std::uint64_t accepted = 0;
    std::uint64_t overloaded = 0;
    std::uint64_t failed = 0;          ///< accepted for a later tick, and wrong by then
    std::uint64_t unauthenticated = 0; ///< refusals for want of the secret
};

struct TickTimes {
    /// Seconds.
    static constexpr std::array bounds{0.00025, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0};

    /// Of ticks that took up to each bound but more than the one before, and then of the rest.
    std::array<std::uint64_t, bounds.size() + 1> counts{};
    double seconds = 0;

    void add(double duration);
};

struct ServerStats {
    Tick tick = 0;             ///< the next
    bool on_the_clock = false; ///< ticks are due at the tick rate
    bool ended = false;
    bool recording_failed = false;
    std::size_t emitters = 0;
    std::size_t scheduled = 0;
    std::size_t connected = 0; ///< viewers
    double load = 0;           ///< the share of their time that recent ticks took
    unsigned least_priority = 0;
    double cpu_seconds = 0; ///< of the thread that runs ticks
    TickTimes tick_times;
    CommandCounters commands;
    DistributorCounters distributor;
    // The viewers' port.
    std::size_t sessions = 0;
    std::uint64_t handshakes = 0;
    std::uint64_t handshakes_put_off = 0;
    std::uint64_t datagrams_received = 0;
    std::uint64_t datagrams_sent = 0;
    std::uint64_t stray_datagrams = 0; ///< malformed, forged, replayed, or of no session
};

struct Statistic {
    std::string_view name;
    std::string_view help;
    bool only_rises = false;
    double value = 0;
};

std::vector<Statistic> statistics_of(const ServerStats& stats);

/// The members of a JSON object, without the braces.
std::string json_members(const ServerStats& stats, const std::vector<ViewerReport>& viewers);

} // namespace sparkwire
