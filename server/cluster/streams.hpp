// One world's streams and their subjects. docs/cluster.md lists them.
#pragma once

#include "server/cluster/nats.hpp"
#include "shared/timeline/assets.hpp"

#include <functional>

namespace sparkwire {

/// NATS takes messages of up to 1 MiB by default, so what is longer goes in parts of this size.
inline constexpr std::size_t nats_part_bytes = std::size_t{512} << 10;

/// An authority writes at least this often, and is taken to have gone after a lease of silence.
inline constexpr std::chrono::milliseconds heartbeat{500};
inline constexpr std::chrono::seconds lease{3};

inline constexpr std::chrono::milliseconds nats_retry_interval{100};

class Streams {
public:
    /// Connects. Throws an Error if the settings cannot be used.
    explicit Streams(const ClusterSettings& settings);

    [[nodiscard]] Nats& nats() const { return *nats_; }

    /// Makes those that do not exist, and enlarges those that are smaller than the settings say.
    void create() const;

    void store(const Asset& asset) const;

    /// Throws an Error if it is not there.
    [[nodiscard]] Asset fetch(const ContentHash& hash) const;

    std::string world; ///< in words, for messages
    StreamShape timeline;
    StreamShape assets;
    StreamShape commands;

    // The subjects of the timeline.
    std::string ticks;
    std::string checkpoint;
    std::string part; ///< of either, but for the last
    std::string beat;
    std::string left; ///< the authority has stopped, and a successor need not wait

private:
    [[nodiscard]] std::string subject_of(const ContentHash& hash, std::uint32_t part_number) const;

    std::unique_ptr<Nats> nats_;
};

/// How many parts something has, and one of them.
std::uint32_t parts_in(ByteSpan whole);
Bytes part_of(ByteSpan whole, std::uint32_t number);

/// For a server that is starting: tries again while NATS is in trouble, for as long as an election can take.
void persevere(const std::function<void()>& attempt);

} // namespace sparkwire
