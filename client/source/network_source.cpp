// The connection has a thread of its own, so that it keeps answering while the viewer is busy or blocked.
#include "client/source/network_source.hpp"

#include "client/source/calling.hpp"
#include "client/source/connected_source.hpp"

#include <asio/steady_timer.hpp>

#include <random>
#include <thread>

namespace sparkwire {
namespace {

using asio::ip::udp;

constexpr std::chrono::milliseconds poll_interval{20};

class NetworkSource : public ConnectedSource {
public:
    NetworkSource(const Address& address, const JoinSettings& settings)
        : ConnectedSource(plain_url(address), settings, default_cache()), loses_(settings.simulated_loss),
          callee_(io_, address, settings), socket_(callee_.connect(io_)) {
        await_datagram();
        poll();
        thread_ = std::thread([this] { io_.run(); });
    }

    ~NetworkSource() override {
        io_.stop();
        thread_.join();
        dialer_.leave();
    }

    void simulate_loss(double share) override {
        const std::lock_guard lock(mutex_);
        loses_ = std::bernoulli_distribution(share);
    }

private:
    void await_datagram() {
        socket_.async_receive(asio::buffer(buffer_), [this](std::error_code error, std::size_t size) {
            // An error is the echo of a datagram that found no server, which may yet start.
            update(error ? ByteSpan() : ByteSpan(buffer_).first(size));
            await_datagram();
        });
    }

    void poll() {
        update({});
        timer_.expires_after(poll_interval);
        timer_.async_wait([this](std::error_code /*never_cancelled*/) { poll(); });
    }

    void update(ByteSpan datagram) {
        const std::lock_guard lock(mutex_);
        if (!datagram.empty() && !loses_(luck_)) {
            dialer_.receive(datagram, Clock::now());
        }
        dialer_.poll(Clock::now());
        changed_.notify_all();
    }

    std::bernoulli_distribution loses_; ///< under the lock
    std::minstd_rand luck_;

    asio::io_context io_{1};
    Callee callee_;
    udp::socket socket_;
    asio::steady_timer timer_{io_};
    DatagramBuffer buffer_{};
    Dialer dialer_{callee_.caller(), end_, [this](ByteSpan datagram) {
                       if (!loses_(luck_)) {
                           std::error_code lost; // like any other loss
                           socket_.send(asio::buffer(datagram.data(), datagram.size()), 0, lost);
                       }
                   }};
    std::thread thread_;
};

} // namespace

std::unique_ptr<Source> connect_to_server(const std::string& url, const JoinSettings& settings) {
    auto source = std::make_unique<NetworkSource>(Address::parse(url, udp_scheme), settings);
    source->await_opening();
    return source;
}

} // namespace sparkwire
