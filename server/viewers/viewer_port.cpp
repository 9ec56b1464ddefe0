#include "server/viewers/viewer_port.hpp"

#include "server/logging/logging.hpp"
#include "server/viewers/dtls_acceptor.hpp"
#include "server/viewers/listening.hpp"
#include "shared/platform/datagram_socket.hpp"
#include "shared/platform/dtls/dtls_record.hpp"
#include "shared/platform/socket_buffer.hpp"
#include "sparkwire/error.hpp"

#include <asio/ip/host_name.hpp>
#include <asio/post.hpp>
#include <asio/steady_timer.hpp>
#include <fmt/core.h>

#include <thread>
#include <unordered_map>

namespace sparkwire {
namespace {

using asio::ip::udp;
using Clock = std::chrono::steady_clock;

/// The most datagrams that are read before anything else has its turn.
constexpr std::size_t read_slice = 256;

constexpr std::size_t longest_handshake_queue = 4096;
constexpr std::chrono::milliseconds handshake_poll_interval{50};
constexpr std::chrono::seconds sweep_interval{1};

Address address_of(const udp::endpoint& endpoint) {
    return {unmapped(endpoint.address()).to_string(), endpoint.port()};
}

/// Room for a tick's acknowledgements from every viewer.
constexpr int datagram_socket_bytes = 4 << 20;

DatagramSocket open_viewer_socket(asio::io_context& io, const Address& address,
                                  const AdmissionSettings& admission) try {
    const udp::endpoint local(listening_address(io, address, udp_scheme), address.port);
    if (!local.address().is_loopback()) {
        require_admission(admission, address.url(udp_scheme));
    }
    DatagramSocket opened(io, local);
    // What the system grants serves too, as the socket is read in the middle of a tick.
    for (const std::optional<std::string>& capped :
         {grow_socket_buffer<asio::socket_base::receive_buffer_size>(opened.socket(), datagram_socket_bytes),
          grow_socket_buffer<asio::socket_base::send_buffer_size>(opened.socket(), datagram_socket_bytes)}) {
        if (capped) {
            log_event(spdlog::level::warn, "buffer_capped", *capped);
        }
    }
    return opened;
} catch (const std::system_error& error) {
    throw_listen_error(address, udp_scheme, error.code());
}

Certificate certificate_for(const AdmissionSettings& admission) {
    if (admission.certificate.has_value() != admission.private_key.has_value()) {
        throw Error("a certificate needs its private key, and the key its certificate");
    }
    return admission.certificate ? Certificate::load(*admission.certificate, *admission.private_key)
                                 : Certificate::generate();
}

Address invitation_to(const udp::endpoint& local, const std::optional<std::string>& advertised,
                      const Certificate& certificate) {
    Address address = address_of(local);
    if (advertised) {
        const std::string given =
            advertised->substr(advertised->starts_with(udp_scheme) ? udp_scheme.size() : 0);
        std::error_code not_v6;
        asio::ip::make_address_v6(given, not_v6);
        const bool has_port = given.find(':') != std::string::npos && !given.ends_with(']');
        address = !not_v6 ? Address{given, address.port}
                          : Address::parse(has_port ? given : fmt::format("{}:{}", given, address.port),
                                           udp_scheme);
        if (address.port == 0 || address.host.find(' ') != std::string::npos) {
            throw Error("viewers could not reach the advertised address " + address.url(udp_scheme));
        }
    } else if (local.address().is_unspecified()) {
        address.host = asio::ip::host_name();
    }
    address.fingerprint = certificate.fingerprint();
    return address;
}

} // namespace

class ViewerPort::Socket {
public:
    Socket(asio::io_context& io, const Address& listen, const AdmissionSettings& admission,
           const Certificate& certificate, Distributor& distributor)
        : io_(io), distributor_(distributor), socket_(open_viewer_socket(io, listen, admission)),
          acceptor_(certificate, admission.per_address), local(socket_.local()), address(address_of(local)),
          invitation(invitation_to(local, admission.advertise, certificate)) {
        distributor_.on_pause = [this] { return read(); };
        distributor_.batch_sends = [this](const std::function<void()>& sending) { socket_.batch(sending); };
        await_datagrams();
        sweep();
        poll_handshakes();
        handshake_thread_ = std::thread([this] { handshake_io_.run(); });
    }

    ~Socket() {
        handshake_io_.stop();
        handshake_thread_.join();
        distributor_.on_pause = nullptr;
        distributor_.batch_sends = nullptr;
    }

    [[nodiscard]] PortCounters counters() const {
        PortCounters counters = counters_;
        counters.datagrams_sent = datagrams_sent_;
        counters.put_off = put_off_;
        counters.sessions = sessions_.size();
        return counters;
    }

private:
    struct Session : Peer {
        std::optional<DtlsSession> dtls; ///< none once another has taken its address
        Route route;
        Send wire;
        Instant needed; ///< when a viewer last had it
    };

    void await_datagrams() {
        socket_.await([this] {
            read();
            await_datagrams();
        });
    }

    /// Takes what is waiting, and returns the time.
    Instant read() {
        const Instant now = Clock::now();
        socket_.receive(read_slice, [&](ByteSpan datagram, const Route& from) { take(datagram, from, now); });
        return Clock::now();
    }

    void take(ByteSpan datagram, const Route& from, Instant now) {
        ++counters_.datagrams_received;
        const DtlsKind kind = dtls_kind(datagram);
        const auto found = sessions_.find(from.remote);
        bool is_good = kind == DtlsKind::client_hello || kind == DtlsKind::handshake;
        if (is_good) {
            queue_for_acceptor(datagram, from, queued_[kind == DtlsKind::client_hello ? 0 : 1]);
        }
        // An open session is sent the end of its handshake again if our answer to that was lost.
        if (found != sessions_.end() && (kind == DtlsKind::sealed || kind == DtlsKind::handshake)) {
            const std::shared_ptr<Peer> peer = found->second;
            is_good |= found->second->dtls->receive(datagram, found->second->wire, [&](ByteSpan content) {
                distributor_.receive(content, peer, now);
            });
        }
        if (!is_good) {
            ++counters_.bad_datagrams;
            last_offender_ = from.remote;
        }
    }

    void queue_for_acceptor(ByteSpan datagram, const Route& from, std::atomic<std::size_t>& queued) {
        if (queued >= longest_handshake_queue) {
            ++put_off_;
            return;
        }
        ++queued;
        asio::post(handshake_io_, [this, from, &queued, bytes = Bytes(datagram.begin(), datagram.end())] {
            const auto let_in = [this, from](DtlsSession dtls) {
                asio::post(io_,
                           [this, from, open = std::move(dtls)]() mutable { adopt(from, std::move(open)); });
            };
            const PendingPeer pending_peer{
                address_of(from.remote).url(udp_scheme), network_of(from.remote.address()),
                [this, from](ByteSpan answer) { socket_.send(answer, from); }, let_in};
            put_off_ += acceptor_.receive(bytes, pending_peer, Clock::now()) ? 0 : 1;
            --queued;
        });
    }

    /// Whoever had the address before is another peer, and what is meant for it must not go to this one.
    void adopt(const Route& from, DtlsSession dtls) {
        ++counters_.handshakes;
        const auto session = std::make_shared<Session>();
        session->name = address_of(from.remote).url(udp_scheme);
        session->network = network_of(from.remote.address());
        session->dtls = std::move(dtls);
        session->route = from;
        session->wire = [this, &own = *session](ByteSpan datagram) { socket_.send(datagram, own.route); };
        session->needed = Clock::now();
        session->send = [this, &own = *session](ByteSpan content) {
            if (own.dtls) {
                ++datagrams_sent_;
                own.dtls->send(content, own.wire);
            }
        };
        if (const std::shared_ptr<Session> former = std::exchange(sessions_[from.remote], session)) {
            former->dtls.reset();
        }
    }

    /// Forgets sessions that no viewer has had for a while, and reports bad datagrams in one line.
    void sweep() {
        const Instant now = Clock::now();
        std::erase_if(sessions_, [&](const auto& entry) {
            Session& session = *entry.second;
            session.needed = entry.second.use_count() > 1 ? now : session.needed;
            return now - session.needed > longest_wait;
        });
        if (const std::optional<udp::endpoint> offender = std::exchange(last_offender_, std::nullopt)) {
            const std::string name = address_of(*offender).url(udp_scheme);
            log_event(spdlog::level::warn, "bad_datagram",
                      fmt::format("ignored a datagram from {}: it is not of a DTLS session ({} so far)", name,
                                  counters_.bad_datagrams),
                      {{"address", name}});
        }
        sweep_timer_.expires_after(sweep_interval);
        sweep_timer_.async_wait([this](std::error_code /*never_cancelled*/) { sweep(); });
    }

    void poll_handshakes() {
        acceptor_.poll(Clock::now());
        handshake_timer_.expires_after(handshake_poll_interval);
        handshake_timer_.async_wait([this](std::error_code /*never_cancelled*/) { poll_handshakes(); });
    }

    asio::io_context& io_;
    Distributor& distributor_;
    DatagramSocket socket_;
    std::unordered_map<udp::endpoint, std::shared_ptr<Session>> sessions_;
    asio::steady_timer sweep_timer_{io_};
    PortCounters counters_;
    std::atomic<std::uint64_t> datagrams_sent_ = 0; ///< by any of the distributor's threads
    std::optional<udp::endpoint> last_offender_;

    // The handshakes' thread has these.
    asio::io_context handshake_io_;
    asio::steady_timer handshake_timer_{handshake_io_};
    DtlsAcceptor acceptor_;
    /// Hellos and later steps, counted apart so that a flood of the first leaves room for the second.
    std::array<std::atomic<std::size_t>, 2> queued_{};
    std::atomic<std::uint64_t> put_off_ = 0;
    std::thread handshake_thread_;

public: // last, since they are known only once the socket is open
    const udp::endpoint local;
    const Address address;
    const Address invitation;
};

ViewerPort::ViewerPort(asio::io_context& io, const Address& address, const AdmissionSettings& admission,
                       Distributor& distributor)
    : socket_(std::make_unique<Socket>(io, address, admission, certificate_for(admission), distributor)) {}

ViewerPort::~ViewerPort() = default;

const Address& ViewerPort::address() const {
    return socket_->address;
}

const Address& ViewerPort::invitation() const {
    return socket_->invitation;
}

bool ViewerPort::is_loopback() const {
    return socket_->local.address().is_loopback();
}

PortCounters ViewerPort::counters() const {
    return socket_->counters();
}

} // namespace sparkwire
