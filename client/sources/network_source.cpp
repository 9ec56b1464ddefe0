// The connection has a thread of its own, so that it keeps answering while the viewer is busy or blocked.
#include "client/sources/network_source.hpp"

#include "client/sources/connected_source.hpp"
#include "client/sources/remote_server.hpp"
#include "shared/platform/report.hpp"
#include "shared/platform/this_process.hpp"

#include <asio/steady_timer.hpp>

#include <random>
#include <thread>

namespace sparkwire {
namespace {

constexpr std::chrono::milliseconds poll_interval{20};

/// Of several edges, the next is tried after this long with no datagram, or with none that is authentic.
constexpr std::chrono::seconds longest_silence{2};
constexpr std::chrono::seconds longest_babble{7};

std::vector<Address> addresses_in(std::string_view urls) {
    if (static_cast<std::size_t>(std::ranges::count(urls, ',')) >= limits::edges) {
        throw Error("a viewer can be given " + std::to_string(limits::edges) + " edges at most");
    }
    std::vector<Address> addresses;
    for (std::size_t start = 0; start <= urls.size();) {
        const std::string_view url = urls.substr(start, urls.find(',', start) - start);
        addresses.push_back(
            Address::parse(url.substr(std::min(url.find_first_not_of(' '), url.size())), udp_scheme));
        start += url.size() + 1;
    }
    return addresses;
}

class NetworkSource : public ConnectedSource {
public:
    NetworkSource(const std::vector<Address>& addresses, const JoinSettings& settings,
                  std::unique_ptr<AssetCache> cache)
        : ConnectedSource(plain_url(addresses.front()) + (addresses.size() > 1 ? " and the rest" : ""),
                          settings, std::move(cache)),
          loses_(settings.simulated_loss) {
        // An edge that has died may have taken its name with it.
        for (const Address& address : addresses) {
            try {
                remotes_.emplace_back(io_, address, settings);
            } catch (const Error& error) {
                if (remotes_.empty() && &address == &addresses.back()) {
                    throw;
                }
                messages().warn("{}", error.what());
            }
        }
        while (!dialer_) {
            try {
                call();
            } catch (const Error&) {
                if (turn_ == remotes_.size()) {
                    throw;
                }
            }
        }
        poll();
        thread_ = std::thread([this] { io_.run(); });
    }

    ~NetworkSource() override {
        io_.stop();
        thread_.join();
        dialer_->leave();
    }

    void simulate_loss(double share) override {
        const std::lock_guard lock(mutex_);
        loses_ = std::bernoulli_distribution(share);
    }

private:
    /// The first edge, or the next. The connection is unknown there, and so joins afresh.
    void call() {
        dialer_ = remotes_[turn_++ % remotes_.size()].dial(
            end_, {[this](Dialer::SocketId socket, ByteSpan datagram) { update(socket, datagram); },
                   [this] { return loses_(luck_); }});
        heard_ = believed_ = Clock::now();
        if (turn_ <= remotes_.size()) {
            end_.hear_handshake(heard_); // each has its turn before the viewer gives up
        }
    }

    void move_on_if_silent(Instant now) {
        if (const std::uint64_t bytes = end_.link(now).bytes_received;
            std::exchange(believed_bytes_, bytes) != bytes) {
            believed_ = now;
        }
        if (remotes_.size() > 1 && !end_.has_left() &&
            (now - heard_ > longest_silence || now - believed_ > longest_babble)) {
            try {
                call();
            } catch (const Error&) { // there is no route to that one, so the next poll tries another
            }
        }
    }

    void poll() {
        update(0, {});
        timer_.expires_after(poll_interval);
        timer_.async_wait([this](std::error_code /*never_cancelled*/) { poll(); });
    }

    void update(Dialer::SocketId socket, ByteSpan datagram) {
        const std::lock_guard lock(mutex_);
        if (!datagram.empty() && !loses_(luck_)) {
            heard_ = Clock::now();
            dialer_->receive(socket, datagram, heard_);
        }
        move_on_if_silent(Clock::now());
        dialer_->poll(Clock::now());
        changed_.notify_all();
    }

    std::bernoulli_distribution loses_; ///< under the lock
    std::minstd_rand luck_;

    asio::io_context io_{1};
    std::deque<RemoteServer> remotes_;
    std::size_t turn_ = 0;
    Instant heard_;
    Instant believed_;
    std::uint64_t believed_bytes_ = 0;
    PreciseTimers precise_timers_;
    asio::steady_timer timer_{io_};
    std::unique_ptr<Dialer> dialer_;
    std::thread thread_;
};

} // namespace

std::unique_ptr<Source> connect_to_server(const std::string& url, const JoinSettings& settings,
                                          std::unique_ptr<AssetCache> cache) {
    auto source = std::make_unique<NetworkSource>(addresses_in(url), settings, std::move(cache));
    source->await_opening();
    return source;
}

} // namespace sparkwire
