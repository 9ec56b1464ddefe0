// Many viewers from one thread, each with a socket and a session of its own. They take every frame, and
// simulate nothing.
#pragma once

#include "shared/protocol/wire/viewer_end.hpp"

namespace sparkwire {

struct CrowdSettings {
    std::string address; ///< udp://HOST:PORT, with its fingerprint if it needs one
    std::size_t viewers = 100;
    double spread = 0; ///< they stand evenly over a square this many blocks wide, around the origin
    double walk = 0;   ///< blocks a second, to and fro
    std::string world;
    double loss = 0;   ///< the share of datagrams that is thrown away in each direction
    double churn = 0;  ///< viewers a second that leave and join anew; half of them do not say goodbye
    double stalls = 0; ///< viewers a second that freeze, for up to 8 seconds
    std::function<std::string(const std::string& viewer)> token;
    std::optional<std::filesystem::path> authorities;
    /// Sees each frame that a viewer takes. Viewers are numbered from 0.
    std::function<void(std::size_t viewer, const Frame& frame)> on_frame;
};

/// Summed over the viewers.
struct CrowdReport {
    double seconds = 0;
    std::size_t connected = 0;                 ///< at the end
    std::map<std::string, std::size_t> faults; ///< why viewers gave up, with how many did
    std::uint64_t ticks = 0;
    std::uint64_t missed_ticks = 0; ///< in gaps
    std::uint64_t events = 0;
    std::uint64_t withheld = 0;
    std::uint64_t bytes = 0; ///< UDP payload
    std::uint64_t datagrams = 0;
    /// How many frames with entries came each whole number of milliseconds after their tick was due, by the
    /// server's clock and ours.
    std::map<std::int64_t, std::uint64_t> delays;

    /// The milliseconds within which that share of them came.
    [[nodiscard]] std::int64_t delay(double share) const;
};

class Crowd {
public:
    /// Throws an Error if there is no such address.
    explicit Crowd(CrowdSettings settings);
    ~Crowd();

    [[nodiscard]] Place place_of(std::size_t viewer) const;

    /// Runs until each viewer has been let in or has given up. Throws an Error if there is no socket for one.
    CrowdReport join();

    /// Runs for so long, or until no viewer is left, and reports on that time alone.
    CrowdReport run(double seconds);

private:
    class Loop;
    std::unique_ptr<Loop> loop_;
};

} // namespace sparkwire
