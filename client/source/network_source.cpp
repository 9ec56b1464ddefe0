// The connection has a thread of its own, so that it keeps answering while the viewer is busy or blocked.
#include "client/source/network_source.hpp"

#include "client/source/calling.hpp"
#include "client/source/connected_source.hpp"
#include "shared/messages/report.hpp"

#include <asio/steady_timer.hpp>

#include <random>
#include <thread>

namespace sparkwire {
namespace {

using asio::ip::udp;

constexpr std::chrono::milliseconds poll_interval{20};

/// Of several edges, the next is tried after this long with no datagram, or with none that is authentic.
constexpr std::chrono::seconds longest_silence{2};
constexpr std::chrono::seconds longest_babble{7};

constexpr std::size_t most_edges = 64;

std::vector<Address> addresses_in(std::string_view urls) {
    if (static_cast<std::size_t>(std::ranges::count(urls, ',')) >= most_edges) {
        throw Error("a viewer can be given " + std::to_string(most_edges) + " edges at most");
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
    NetworkSource(const std::vector<Address>& addresses, const JoinSettings& settings)
        : ConnectedSource(plain_url(addresses.front()) + (addresses.size() > 1 ? " and the rest" : ""),
                          settings, default_cache()),
          loses_(settings.simulated_loss) {
        // An edge that has died may have taken its name with it.
        for (const Address& address : addresses) {
            try {
                callees_.emplace_back(io_, address, settings);
            } catch (const Error& error) {
                if (callees_.empty() && &address == &addresses.back()) {
                    throw;
                }
                messages().warn("{}", error.what());
            }
        }
        call();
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
        const Callee& callee = callees_[turn_++ % callees_.size()];
        socket_ = callee.connect(io_);
        dialer_.emplace(callee.caller(), end_, [this](ByteSpan datagram) {
            if (!loses_(luck_)) {
                std::error_code lost; // like any other loss
                socket_.send(asio::buffer(datagram.data(), datagram.size()), 0, lost);
            }
        });
        heard_ = believed_ = Clock::now();
        if (++calls_ <= callees_.size()) {
            end_.hear_handshake(heard_); // each has its turn before the viewer gives up
        }
        await_datagram();
    }

    void move_on_if_silent(Instant now) {
        if (const std::uint64_t bytes = end_.link(now).bytes_received;
            std::exchange(believed_bytes_, bytes) != bytes) {
            believed_ = now;
        }
        if (callees_.size() > 1 && !end_.has_left() &&
            (now - heard_ > longest_silence || now - believed_ > longest_babble)) {
            try {
                call();
            } catch (const Error&) { // there is no route to that one, so the next poll tries another
            }
        }
    }

    void await_datagram() {
        socket_.async_receive(
            asio::buffer(buffer_), [this, call = calls_](std::error_code error, std::size_t size) {
                // An error is the echo of a datagram that found no server, which may yet start.
                if (call == calls_) {
                    update(error ? ByteSpan() : ByteSpan(buffer_).first(size));
                }
                if (call == calls_) { // or else the socket is another, with a wait of its own
                    await_datagram();
                }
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
            heard_ = Clock::now();
            dialer_->receive(datagram, heard_);
        }
        move_on_if_silent(Clock::now());
        dialer_->poll(Clock::now());
        changed_.notify_all();
    }

    std::bernoulli_distribution loses_; ///< under the lock
    std::minstd_rand luck_;

    asio::io_context io_{1};
    std::deque<Callee> callees_;
    std::size_t turn_ = 0;
    std::size_t calls_ = 0;
    Instant heard_;
    Instant believed_;
    std::uint64_t believed_bytes_ = 0;
    udp::socket socket_{io_};
    asio::steady_timer timer_{io_};
    DatagramBuffer buffer_{};
    std::optional<Dialer> dialer_;
    std::thread thread_;
};

} // namespace

std::unique_ptr<Source> connect_to_server(const std::string& url, const JoinSettings& settings) {
    auto source = std::make_unique<NetworkSource>(addresses_in(url), settings);
    source->await_opening();
    return source;
}

} // namespace sparkwire
