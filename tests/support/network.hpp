// A server and its viewers on simulated links and a simulated clock. The protocol code is the real one.
#pragma once

#include "server/viewers/distributor.hpp"
#include "shared/platform/content.hpp"
#include "tests/support/channel.hpp"
#include "tests/support/playing.hpp"

#include <list>

namespace sparkwire::test {

class Network {
public:
    /// A viewer and its link.
    struct Client {
        Client(const Conditions& link, const JoinSettings& settings, std::uint64_t seed, AssetCache* cache,
               Instant now)
            : conditions(link), up(seed), down(seed + 1),
              end(settings, seed << 32, assets, cache, make_asset, now) {}

        Conditions conditions;
        Channel up;
        Channel down;
        Assets assets;
        ViewerEnd end;
        std::shared_ptr<Peer> peer; ///< as the server knows it
        std::unique_ptr<Playhead> viewer;
        std::vector<Frame> frames;  ///< that the viewer has taken
        std::size_t sent_bytes = 0; ///< by the server
        std::size_t largest_datagram = 0;
        std::size_t datagrams_up = 0;
        std::size_t bytes_up = 0;
    };

    /// Plays `timeline`, which must outlive this, and closes it after its last frame. Time passes only in
    /// `wait`, and while a viewer waits for a frame.
    explicit Network(const Timeline& timeline, std::uint64_t seed = 1, AdmissionSettings admission = {},
                     std::size_t threads = 1);

    /// Returns once the server has answered.
    Client& join(const Conditions& link = {}, const Viewpoint& viewpoint = {}, bool needs_textures = true);
    Client& join(const JoinSettings& settings, const Conditions& link);

    /// Every viewer says goodbye, and is destroyed.
    void disconnect_all();

    /// Lets the server begin its ticks.
    void start() { next_due_ = now_; }

    void wait(Seconds time);

    [[nodiscard]] Instant now() const { return now_; }

    /// Publishes frames up to `tick` with no time passing, before any viewer has joined.
    void fast_forward(Tick tick);

    /// The same for a frame that is made up on the spot.
    void publish(const Frame& frame) { distributor_->publish(frame, now_); }

    /// As a new process would: with no viewers, and a new timeline from tick 0.
    void restart(const Timeline& timeline);

    /// How fast the server's clock runs against the viewers'.
    double clock_rate = 1;

    /// Lent to the viewers that join from now on.
    Jobs jobs;

    /// Of the viewers that join from now on.
    std::uint64_t rebuild_steps = default_rebuild_steps;
    double rewind_seconds = 0;
    CostLimits cost_limits;
    AssetCache* cache = nullptr;

    [[nodiscard]] Distributor& server() { return *distributor_; }

private:
    void run_slice();

    const Timeline* timeline_ = nullptr;
    std::uint64_t seed_;
    AdmissionSettings admission_;
    std::size_t threads_;
    std::optional<Distributor> distributor_;
    std::size_t published_ = 0;
    Instant now_ = Instant() + std::chrono::hours(1);
    std::optional<Instant> next_due_;
    std::list<Client> clients_;
};

} // namespace sparkwire::test
