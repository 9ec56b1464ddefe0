#include "shared/secure/dialer.hpp"

#include "shared/secure/dtls_record.hpp"

namespace sparkwire {
namespace {

constexpr auto suspicious_silence = 4 * keepalive;
constexpr std::chrono::milliseconds pause_after_failure{100};

/// Nothing protects a handshake's own datagrams, so one bad certificate may be a damaged or a forged one.
constexpr int most_distrusted = 4;

} // namespace

Dialer::Dialer(const DtlsCaller& caller, ViewerEnd& end, Send wire)
    : caller_(caller), end_(end), wire_(std::move(wire)), seal_([this](ByteSpan content) {
          if (session_) {
              session_->send(content, wire_);
          }
      }) {}

void Dialer::receive(ByteSpan datagram, Instant now) {
    const DtlsKind kind = dtls_kind(datagram);
    if (kind == DtlsKind::sealed && session_ &&
        session_->receive(datagram, wire_, [&](ByteSpan content) { end_.receive(content, now); })) {
        next_attempt_ = now + suspicious_silence;
        if (attempt_ && !attempt_->has_cookie) {
            attempt_.reset();
        }
    }
    // Whatever comes before the cookie answers an earlier attempt, and would spoil this one.
    if (attempt_ &&
        (kind == DtlsKind::verify_request || (kind == DtlsKind::handshake && attempt_->has_cookie))) {
        attempt_->has_cookie = true;
        attempt_->session.receive(datagram, wire_, [](ByteSpan) {});
        end_.hear_handshake(now);
        review_attempt(now);
    }
}

void Dialer::review_attempt(Instant now) {
    DtlsSession& session = attempt_->session;
    if (session.state() == DtlsSession::State::open) {
        session_ = std::move(session);
        attempt_.reset();
        next_attempt_ = now + suspicious_silence;
        distrusted_ = 0;
        end_.speak_at_once();
    } else if (session.state() == DtlsSession::State::closed || now - attempt_->began > longest_wait) {
        if (const auto cause = session.distrust(); cause && ++distrusted_ == most_distrusted) {
            end_.fail("the server is not to be trusted: " + *cause);
        }
        attempt_.reset();
        next_attempt_ = now + pause_after_failure;
    }
}

void Dialer::poll(Instant now) {
    if (!attempt_ && now >= next_attempt_ && !end_.has_left()) {
        attempt_ = Attempt{caller_.call(), now};
    }
    if (attempt_) {
        attempt_->session.shake(wire_);
        review_attempt(now);
    }
    end_.poll(now, seal_);
}

} // namespace sparkwire
