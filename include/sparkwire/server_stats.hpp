// What a server reports of itself.
#pragma once

#include "sparkwire/basics.hpp"

#include <chrono>
#include <filesystem>
#include <optional>

namespace sparkwire {

/// Each is empty if the server has no such port.
struct ServerAddresses {
    std::string viewers;     ///< udp://HOST:PORT, where it listens
    std::string invitation;  ///< the address to hand out, with the fingerprint by which viewers verify it
    bool is_loopback = true; ///< no other machine can reach it
    std::string control;     ///< tcp://HOST:PORT
    std::optional<std::filesystem::path> control_secret_file; ///< if the server made the secret
    std::string metrics;                                      ///< http://HOST:PORT
    std::string websocket; ///< ws://HOST:PORT or wss://HOST:PORT, where it listens
};

struct CommandCounters {
    std::uint64_t accepted = 0;
    std::uint64_t overloaded = 0;
    std::uint64_t failed = 0;          ///< accepted, and found wrong later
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

struct DistributorCounters {
    std::uint64_t joins = 0;
    std::uint64_t refusals = 0;
    std::uint64_t gaps = 0;
    std::uint64_t bad_datagrams = 0; ///< authentic, but malformed or too frequent
    std::uint64_t bytes_sent = 0;    ///< UDP payload
};

/// Of the viewers' UDP port.
struct PortCounters {
    std::uint64_t datagrams_received = 0;
    std::uint64_t datagrams_sent = 0; ///< in open sessions
    std::uint64_t bad_datagrams = 0;  ///< malformed, forged, replayed, or of no session
    std::uint64_t handshakes = 0;     ///< completed
    std::uint64_t put_off = 0;        ///< datagrams of handshakes that a limit had no room for
    std::size_t sessions = 0;
};

/// Of the viewers' WebSocket port, where each message is a datagram.
struct WebSocketCounters {
    std::uint64_t datagrams_received = 0;
    std::uint64_t datagrams_sent = 0;
    std::uint64_t dropped = 0;    ///< datagrams, to or from clients, that a queue had no room for
    std::uint64_t handshakes = 0; ///< completed
    std::uint64_t put_off = 0;    ///< connections that a limit had no room for
    std::uint64_t faults = 0;     ///< connections ended for a bad request, origin or frame, or for a stall
    std::size_t sessions = 0;
};

struct ServerStats {
    Tick tick = 0;             ///< the next
    bool on_the_clock = false; ///< ticks are due at the tick rate
    bool ended = false;
    bool recording_failed = false;            ///< the log cannot be written just now, or has lost ticks
    std::optional<std::string> cluster_fault; ///< why its timeline is standing still
    Tick unsettled = 0; ///< ticks that have closed, and that the stream has yet to acknowledge
    std::size_t emitters = 0;
    std::size_t scheduled = 0;
    std::size_t connected = 0; ///< viewers
    double load = 0;           ///< the share of their time that recent ticks took
    unsigned least_priority = 0;
    double cpu_seconds = 0; ///< of the thread that runs ticks
    TickTimes tick_times;
    CommandCounters commands;
    DistributorCounters distributor;
    PortCounters port;
    std::optional<std::string> recording_trouble; ///< why `recording_failed` is true
    std::uint64_t unrecorded_ticks = 0;           ///< that are lost from the log
    std::size_t state_bytes = 0;                  ///< of the timeline's state, as its limit counts them
    WebSocketCounters websocket;
};

struct Traffic {
    std::uint64_t bytes = 0; ///< UDP payload, with what encryption adds
    std::uint64_t asset_bytes = 0;
    std::uint64_t resent = 0; ///< segments
    std::size_t queued = 0;   ///< bytes that have yet to be sent for the first time
    std::chrono::duration<double> round_trip{};
};

struct ViewerReport {
    std::string name;
    std::string address;
    bool spectator = false;
    std::size_t emitters = 0;
    std::uint64_t withheld = 0; ///< emitters that its byte rate has kept from it
    Traffic traffic;
};

} // namespace sparkwire
