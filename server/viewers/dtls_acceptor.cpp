#include "server/viewers/dtls_acceptor.hpp"

#include "shared/platform/dtls/dtls_record.hpp"
#include "shared/simulation/text/limits.hpp"

namespace sparkwire {
namespace {

/// OpenSSL keeps what comes early, with a buffer of 17 KB for each encrypted record. An honest caller sends
/// one, and 200 bytes, a few times over.
constexpr std::size_t most_encrypted_records = 8;

} // namespace

DtlsAcceptor::DtlsAcceptor(const Certificate& certificate, std::uint32_t per_network)
    : listener_(certificate), everyone_(limits::handshakes_per_second, limits::handshakes_per_second / 4.0),
      networks_(per_network) {}

bool DtlsAcceptor::receive(ByteSpan datagram, const PendingPeer& from, Instant now) {
    const DtlsKind kind = dtls_kind(datagram);
    const auto found = handshakes_.find(from.address);
    if (kind != DtlsKind::client_hello) {
        if (kind == DtlsKind::handshake && found != handshakes_.end()) {
            advance(found, datagram);
        }
        return true;
    }
    if (found != handshakes_.end()) {
        if (found->second.random == client_random(datagram)) {
            return true;
        }
        handshakes_.erase(found); // its caller has begun again, and would be confused by more of it
    }
    std::optional<DtlsSession> session = listener_.listen(datagram, from.address, now, from.wire);
    if (!session) {
        return true;
    }
    if (!has_room(from.network, now)) {
        return false;
    }
    Handshake handshake{from, std::move(*session), client_random(datagram), now};
    handshake.session.shake(from.wire);
    if (handshake.session.state() == DtlsSession::State::shaking) {
        handshakes_.emplace(from.address, std::move(handshake));
    }
    return true;
}

bool DtlsAcceptor::has_room(const std::string& network, Instant now) {
    if (!networks_.take(network, now)) {
        return false;
    }
    if (!everyone_.take(now)) {
        networks_.give_back(network);
        return false;
    }
    if (handshakes_.size() == limits::open_handshakes) {
        handshakes_.erase(
            std::ranges::min_element(handshakes_, {}, [](const auto& open) { return open.second.began; }));
    }
    return true;
}

void DtlsAcceptor::advance(Handshakes::iterator handshake, ByteSpan datagram) {
    if ((handshake->second.bytes += datagram.size()) > limits::handshake_bytes ||
        (handshake->second.encrypted_records += encrypted_records(datagram)) > most_encrypted_records) {
        handshakes_.erase(handshake);
        return;
    }
    PendingPeer& pending_peer = handshake->second.pending_peer;
    DtlsSession& session = handshake->second.session;
    std::vector<Bytes> answers;
    session.receive(
        datagram, [&](ByteSpan answer) { answers.emplace_back(answer.begin(), answer.end()); },
        [](ByteSpan) {});
    const DtlsSession::State state = session.state();
    if (state == DtlsSession::State::open) {
        pending_peer.let_in(std::move(session));
    }
    std::ranges::for_each(answers, pending_peer.wire);
    if (state != DtlsSession::State::shaking) {
        handshakes_.erase(handshake);
    }
}

void DtlsAcceptor::poll(Instant now) {
    std::erase_if(handshakes_, [&](const auto& open) {
        return now - open.second.began > longest_wait ||
               open.second.session.state() == DtlsSession::State::closed;
    });
    for (auto& [address, handshake] : handshakes_) {
        handshake.session.shake(handshake.pending_peer.wire);
    }
    networks_.poll(now);
}

} // namespace sparkwire
