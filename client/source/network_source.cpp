// The connection has a thread of its own, so that it keeps answering while the viewer is busy or blocked.
#include "client/source/network_source.hpp"

#include "client/source/calling.hpp"
#include "client/source/disk_cache.hpp"
#include "shared/text/error.hpp"

#include <asio/steady_timer.hpp>

#include <condition_variable>
#include <random>
#include <thread>

namespace sparkwire {
namespace {

using asio::ip::udp;
using Clock = std::chrono::steady_clock;

constexpr std::chrono::milliseconds poll_interval{20};

std::optional<DiskCache> default_cache() {
    const std::optional<std::filesystem::path> folder = DiskCache::default_folder();
    return folder ? std::optional(DiskCache(*folder, limits::cache_bytes)) : std::nullopt;
}

class NetworkSource : public Source {
public:
    NetworkSource(const Address& address, const JoinSettings& settings)
        : end_(settings, random_connection(), assets_, cache_ ? &*cache_ : nullptr, Clock::now()),
          loses_(settings.simulated_loss), callee_(io_, address, settings), socket_(callee_.connect(io_)) {
        await_datagram();
        poll();
        thread_ = std::thread([this] { io_.run(); });
    }

    ~NetworkSource() override {
        io_.stop();
        thread_.join();
        dialer_.leave();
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
    [[noreturn]] void throw_fault() const { throw Error(callee_.url() + ": " + *end_.fault()); }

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

    Assets assets_;
    std::optional<DiskCache> cache_ = default_cache();
    mutable std::mutex mutex_; ///< guards `end_` and the simulated loss
    std::condition_variable changed_;
    ViewerEnd end_;
    std::bernoulli_distribution loses_;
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
