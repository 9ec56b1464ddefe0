#include "tests/support/network.hpp"

#include "sparkwire/error.hpp"

namespace sparkwire::test {
namespace {

constexpr std::chrono::milliseconds slice{5};

class ClientSource : public Source {
public:
    ClientSource(Network& network, Network::Client& client, const Instant& now)
        : network_(network), client_(client), now_(now) {}

    [[nodiscard]] Opening opening() const override { return *client_.end.opening(); }
    [[nodiscard]] const Assets& assets() const override { return client_.assets; }
    [[nodiscard]] bool ended() const override { return client_.end.ended(); }
    [[nodiscard]] bool has(const Define& define) const override { return client_.end.has(define); }
    [[nodiscard]] bool covers_viewpoint() const override { return client_.end.covers_viewpoint(); }
    [[nodiscard]] std::optional<Request> served() const override { return client_.end.served(); }
    [[nodiscard]] std::optional<Link> link() const override { return client_.end.link(now_); }
    void look(const Viewpoint& viewpoint) override { client_.end.look(viewpoint); }

    std::optional<Frame> next(std::chrono::milliseconds patience) override {
        const bool waits = patience.count() != 0;
        std::optional<Frame> frame = client_.end.take_frame(waits);
        if (frame) {
            client_.frames.push_back(*frame);
        } else if (client_.end.fault()) {
            throw Error(*client_.end.fault());
        } else if (waits) {
            network_.wait(slice);
        }
        return frame;
    }

private:
    Network& network_;
    Network::Client& client_;
    const Instant& now_;
};

} // namespace

Network::Network(const Timeline& timeline, std::uint64_t seed, AdmissionSettings admission,
                 std::size_t threads)
    : seed_(seed), admission_(std::move(admission)), threads_(threads) {
    restart(timeline);
}

void Network::restart(const Timeline& timeline) {
    timeline_ = &timeline;
    Opening opening = timeline.source->opening();
    opening.timeline = ++seed_;
    distributor_.emplace(timeline.source->assets(), opening, admission_, threads_);
    published_ = 0;
    next_due_.reset();
}

Network::Client& Network::join(const Conditions& link, const Viewpoint& viewpoint, bool needs_textures) {
    return join({viewpoint, needs_textures}, link);
}

Network::Client& Network::join(const JoinSettings& settings, const Conditions& link) {
    Client& client = clients_.emplace_back(link, settings, seed_ += 2, cache, now_);
    client.peer = std::make_shared<Peer>(Peer{"seat", "one network", [this, &client](ByteSpan datagram) {
                                                  client.sent_bytes += datagram.size() + sealing_bytes;
                                                  client.largest_datagram =
                                                      std::max(client.largest_datagram, datagram.size());
                                                  client.down.send(datagram, client.conditions, now_);
                                              }});
    while (!client.end.opening()) {
        if (client.end.fault()) {
            throw Error(*client.end.fault());
        }
        run_slice();
    }
    client.viewer = std::make_unique<Playhead>(std::make_unique<ClientSource>(*this, client, now_),
                                               PlayheadSettings{.viewpoint = settings.viewpoint,
                                                                .interpolate = true,
                                                                .cost_limits = cost_limits,
                                                                .jobs = jobs,
                                                                .rebuild_steps = rebuild_steps,
                                                                .rewind_seconds = rewind_seconds});
    return client;
}

void Network::disconnect_all() {
    for (const Client& client : clients_) {
        client.end.leave([&](ByteSpan datagram) { distributor_->receive(datagram, client.peer, now_); });
    }
    clients_.clear();
}

void Network::fast_forward(Tick tick) {
    while (published_ <= tick) {
        distributor_->publish(timeline_->frames.at(published_++), now_);
    }
}

void Network::wait(Seconds time) {
    for (const Instant until = now_ + std::chrono::round<Instant::duration>(time); now_ < until;) {
        run_slice();
    }
}

void Network::run_slice() {
    now_ += slice;
    while (next_due_ && *next_due_ <= now_) {
        if (published_ == timeline_->frames.size()) {
            distributor_->close(now_);
            next_due_.reset();
        } else {
            distributor_->publish(timeline_->frames[published_++], now_);
            *next_due_ += std::chrono::round<Instant::duration>(
                Seconds(1 / (timeline_->source->opening().tick_rate * clock_rate)));
        }
    }
    distributor_->poll(now_);
    for (Client& client : clients_) {
        client.up.deliver(now_,
                          [&](ByteSpan datagram) { distributor_->receive(datagram, client.peer, now_); });
        client.down.deliver(now_, [&](ByteSpan datagram) { client.end.receive(datagram, now_); });
        client.end.poll(now_, [&](ByteSpan datagram) {
            ++client.datagrams_up;
            client.bytes_up += datagram.size() + sealing_bytes;
            client.up.send(datagram, client.conditions, now_);
        });
    }
}

} // namespace sparkwire::test
