// The connection has a thread of its own, so that it keeps answering while the viewer is busy or blocked.
#include "client/source/network_source.hpp"

#include "client/source/disk_cache.hpp"
#include "shared/text/error.hpp"
#include "shared/text/limits.hpp"
#include "shared/transport/address.hpp"

#include <asio/io_context.hpp>
#include <asio/ip/udp.hpp>
#include <asio/steady_timer.hpp>

#include <condition_variable>
#include <random>
#include <thread>

namespace sparkwire {
namespace {

using asio::ip::udp;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds poll_interval{20};

/// Room for both streams' windows. The system may grant less.
constexpr int socket_buffer_bytes = 1 << 20;

udp::socket socket_to(asio::io_context& io, const Address& address) try {
    const auto results =
        udp::resolver(io).resolve(address.host, std::to_string(address.port), udp::resolver::numeric_service);
    // The server makes the same choice for a name that has both kinds of address.
    const auto v4 = std::find_if(results.begin(), results.end(),
                                 [](const auto& result) { return result.endpoint().address().is_v4(); });
    udp::socket socket(io);
    socket.connect(*(v4 != results.end() ? v4 : results.begin()));
    socket.non_blocking(true);
    std::error_code capped;
    socket.set_option(udp::socket::receive_buffer_size(socket_buffer_bytes), capped);
    return socket;
} catch (const std::system_error& error) {
    throw Error(address.url(udp_scheme) + ": cannot reach it: " + error.code().message());
}

std::optional<DiskCache> default_cache() {
    const std::optional<std::filesystem::path> folder = DiskCache::default_folder();
    return folder ? std::optional(DiskCache(*folder, limits::cache_bytes)) : std::nullopt;
}

ConnectionId random_connection() {
    std::random_device entropy;
    return std::uniform_int_distribution<ConnectionId>()(entropy);
}

class NetworkSource : public Source {
public:
    NetworkSource(const Address& address, const JoinSettings& settings)
        : url_(address.url(udp_scheme)),
          end_(settings, random_connection(), assets_, cache_ ? &*cache_ : nullptr, Clock::now()),
          loses_(settings.simulated_loss), socket_(socket_to(io_, address)) {
        await_datagram();
        poll();
        thread_ = std::thread([this] { io_.run(); });
    }

    ~NetworkSource() override {
        io_.stop();
        thread_.join();
        end_.leave(send_);
    }

    void await_opening() {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [this] { return end_.opening() || end_.fault(); });
        if (!end_.opening()) {
            throw_fault();
        }
    }

    [[nodiscard]] Opening opening() const override {
        const std::lock_guard lock(mutex_);
        return *end_.opening();
    }

    [[nodiscard]] const Assets& assets() const override { return assets_; }

    std::optional<Frame> next(std::chrono::milliseconds patience) override {
        std::unique_lock lock(mutex_);
        std::optional<Frame> frame;
        changed_.wait_for(lock, patience, [&] {
            frame = end_.take_frame(patience.count() != 0);
            return frame || end_.ended() || end_.fault();
        });
        if (!frame && end_.fault()) {
            throw_fault();
        }
        return frame;
    }

    [[nodiscard]] bool ended() const override {
        const std::lock_guard lock(mutex_);
        return end_.ended();
    }

    [[nodiscard]] bool has(const Define& define) const override {
        const std::lock_guard lock(mutex_);
        return end_.has(define);
    }

    void look(const Viewpoint& viewpoint) override {
        const std::lock_guard lock(mutex_);
        end_.look(viewpoint);
    }

    [[nodiscard]] bool covers_viewpoint() const override {
        const std::lock_guard lock(mutex_);
        return end_.covers_viewpoint();
    }

    [[nodiscard]] std::optional<Link> link() const override {
        const std::lock_guard lock(mutex_);
        return end_.link(Clock::now());
    }

    void simulate_loss(double share) override {
        const std::lock_guard lock(mutex_);
        loses_ = std::bernoulli_distribution(share);
    }

private:
    [[noreturn]] void throw_fault() const { throw Error(url_ + ": " + *end_.fault()); }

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
            end_.receive(datagram, Clock::now());
        }
        end_.poll(Clock::now(), send_);
        changed_.notify_all();
    }

    std::string url_;

    Assets assets_;
    std::optional<DiskCache> cache_ = default_cache();
    mutable std::mutex mutex_; ///< guards `end_` and the simulated loss
    std::condition_variable changed_;
    ViewerEnd end_;
    std::bernoulli_distribution loses_;
    std::minstd_rand luck_;

    asio::io_context io_{1};
    udp::socket socket_;
    asio::steady_timer timer_{io_};
    /// One byte over the limit, since the system cuts a longer datagram without saying so.
    std::array<std::uint8_t, limits::datagram_bytes + 1> buffer_{};
    Send send_ = [this](ByteSpan datagram) {
        if (!loses_(luck_)) {
            std::error_code lost; // like any other loss
            socket_.send(asio::buffer(datagram.data(), datagram.size()), 0, lost);
        }
    };
    std::thread thread_;
};

} // namespace

std::unique_ptr<Source> connect_to_server(const std::string& url, const JoinSettings& settings) {
    auto source = std::make_unique<NetworkSource>(Address::parse(url, udp_scheme), settings);
    source->await_opening();
    return source;
}

} // namespace sparkwire
