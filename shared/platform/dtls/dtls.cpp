#include "shared/platform/dtls/dtls.hpp"

#include "shared/platform/dtls/dtls_record.hpp"
#include "shared/platform/dtls/openssl.hpp"
#include "shared/platform/dtls/secret.hpp"
#include "shared/platform/file.hpp"
#include "shared/simulation/text/limits.hpp"

#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include <utility>

namespace sparkwire {

/// All that OpenSSL's callbacks see of a session.
struct DtlsEnds {
    ByteSpan incoming;
    const Send* wire = nullptr;
    std::array<std::string, 2> cookies; ///< of this period and the last, for the address that it answers
};
namespace {

/// OpenSSL's own timer begins at a second and doubles, which makes joining over a lossy link slow.
constexpr std::chrono::microseconds flight_interval = std::chrono::milliseconds(200);

/// A cookie is good in the period in which it was made, and the next.
constexpr std::chrono::seconds cookie_period{15};

/// So short that the answer which carries it is smaller than any ClientHello.
constexpr std::size_t cookie_bytes = 16;

DtlsEnds& ends_of(BIO* bio) {
    return *static_cast<DtlsEnds*>(BIO_get_data(bio));
}

int read_incoming(BIO* bio, char* buffer, int capacity) {
    const ByteSpan datagram = std::exchange(ends_of(bio).incoming, {});
    BIO_clear_retry_flags(bio);
    if (datagram.empty() || datagram.size() > static_cast<std::size_t>(capacity)) {
        BIO_set_retry_read(bio);
        return -1;
    }
    std::ranges::copy(as_text(datagram), buffer);
    return static_cast<int>(datagram.size());
}

int write_outgoing(BIO* bio, const char* bytes, int size) {
    (*ends_of(bio).wire)(as_bytes({bytes, static_cast<std::size_t>(size)}));
    return size;
}

/// OpenSSL 3.0 has no BIO that keeps datagrams apart in memory.
const BIO_METHOD* datagram_method() {
    static const BIO_METHOD* const method = [] {
        BIO_METHOD* made = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "datagrams");
        BIO_meth_set_read(made, read_incoming);
        BIO_meth_set_write(made, write_outgoing);
        BIO_meth_set_ctrl(made,
                          [](BIO*, int command, long, void*) { return command == BIO_CTRL_FLUSH ? 1L : 0L; });
        return made;
    }();
    return method;
}

int give_cookie(SSL* ssl, unsigned char* cookie, unsigned* size) {
    std::ranges::copy(as_bytes(ends_of(SSL_get_rbio(ssl)).cookies[0]), cookie);
    *size = cookie_bytes;
    return 1;
}

int check_cookie(SSL* ssl, const unsigned char* cookie, unsigned size) {
    const auto matches = [&](const std::string& good) { return same_secret(good, as_text({cookie, size})); };
    return std::ranges::any_of(ends_of(SSL_get_rbio(ssl)).cookies, matches) ? 1 : 0;
}

int check_fingerprint(X509_STORE_CTX* store, void* expected) {
    if (fingerprint_of(*X509_STORE_CTX_get0_cert(store)) == *static_cast<const ContentHash*>(expected)) {
        return 1;
    }
    X509_STORE_CTX_set_error(store, X509_V_ERR_APPLICATION_VERIFICATION);
    return 0;
}

std::shared_ptr<SSL_CTX> new_context(const SSL_METHOD* method) {
    std::shared_ptr<SSL_CTX> owned(SSL_CTX_new(method), SSL_CTX_free);
    SSL_CTX* context = owned.get();
    // The groups also say which curves a certificate's key may be on.
    openssl::require(context != nullptr && SSL_CTX_set_min_proto_version(context, DTLS1_2_VERSION) == 1 &&
                         SSL_CTX_set_max_proto_version(context, DTLS1_2_VERSION) == 1 &&
                         SSL_CTX_set_cipher_list(context, "ECDHE+CHACHA20") == 1 &&
                         SSL_CTX_set1_groups_list(context, "X25519:P-256:P-384:P-521") == 1,
                     "cannot set up DTLS");
    SSL_CTX_set_options(context, SSL_OP_NO_QUERY_MTU | SSL_OP_NO_RENEGOTIATION | SSL_OP_NO_TICKET);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_max_send_fragment(context, limits::datagram_bytes); // which sizes each session's write buffer
    return owned;
}

} // namespace

struct DtlsSession::Pipe : DtlsEnds {
    openssl::Owned<SSL, SSL_free> ssl;
    State state = State::shaking;

    /// Closes the session unless `result` only means that OpenSSL waits for another datagram.
    void note_failure(int result) {
        if (SSL_get_error(ssl.get(), result) != SSL_ERROR_WANT_READ) {
            state = State::closed;
            ERR_clear_error();
        }
    }
};

DtlsSession::DtlsSession(SSL_CTX& context) : pipe_(std::make_unique<Pipe>()) {
    pipe_->ssl.reset(SSL_new(&context));
    SSL* ssl = pipe_->ssl.get();
    BIO* bio = ssl != nullptr ? BIO_new(datagram_method()) : nullptr;
    openssl::require(bio != nullptr, "cannot begin a DTLS session");
    BIO_set_data(bio, static_cast<DtlsEnds*>(pipe_.get()));
    SSL_set_bio(ssl, bio, bio);
    SSL_set_mtu(ssl, safe_datagram_bytes); // which only the handshake heeds
    DTLS_set_timer_cb(ssl, [](SSL*, unsigned) { return static_cast<unsigned>(flight_interval.count()); });
}

DtlsSession::DtlsSession(DtlsSession&&) noexcept = default;
DtlsSession& DtlsSession::operator=(DtlsSession&&) noexcept = default;
DtlsSession::~DtlsSession() = default;

DtlsSession::State DtlsSession::state() const {
    return pipe_->state;
}

std::optional<std::string> DtlsSession::distrust() const {
    const SSL* ssl = pipe_->ssl.get();
    const long verdict = SSL_get_verify_result(ssl);
    if (verdict == X509_V_OK || SSL_get_verify_mode(ssl) == SSL_VERIFY_NONE) {
        return std::nullopt;
    }
    return verdict == X509_V_ERR_APPLICATION_VERIFICATION
               ? "its certificate does not have the fingerprint in the address"
               : std::string("no authority vouches for it (") + X509_verify_cert_error_string(verdict) +
                     "); use the address with a fingerprint that the server printed, or give --ca";
}

void DtlsSession::shake(const Send& wire) {
    if (pipe_->state != State::shaking) {
        return;
    }
    pipe_->wire = &wire;
    ERR_clear_error(); // what others left there would be taken for this session's failure
    if (const int result = SSL_do_handshake(pipe_->ssl.get()); result == 1) {
        pipe_->state = State::open;
    } else {
        pipe_->note_failure(result);
    }
}

bool DtlsSession::receive(ByteSpan datagram, const Send& wire, const Send& deliver) {
    if (dtls_kind(datagram) == DtlsKind::malformed) {
        return false;
    }
    pipe_->incoming = datagram;
    shake(wire);
    bool delivered = false;
    // Most datagrams hold one record, and to learn that there is no other by asking for it is slow.
    while (pipe_->state == State::open &&
           (!pipe_->incoming.empty() || SSL_has_pending(pipe_->ssl.get()) == 1)) {
        std::array<std::uint8_t, limits::datagram_bytes>
            content; // NOLINT(*-member-init): it is written first
        pipe_->wire = &wire;
        const int size = SSL_read(pipe_->ssl.get(), content.data(), content.size());
        if (size <= 0) {
            // A record that fails its check leaves an error behind, and yet is only dropped.
            ERR_clear_error();
            pipe_->note_failure(size);
            break;
        }
        deliver(ByteSpan(content).first(static_cast<std::size_t>(size)));
        delivered = true;
    }
    pipe_->incoming = {};
    return delivered;
}

void DtlsSession::send(ByteSpan content, const Send& wire) {
    pipe_->wire = &wire;
    if (pipe_->state == State::open &&
        SSL_write(pipe_->ssl.get(), content.data(), static_cast<int>(content.size())) <= 0) {
        pipe_->state = State::closed;
        ERR_clear_error();
    }
}

DtlsCaller::DtlsCaller(Trust trust) : trust_(std::move(trust)), context_(new_context(DTLS_client_method())) {
    SSL_CTX* context = context_.get();
    SSL_CTX_set_verify(context, trust_.fingerprint || trust_.host ? SSL_VERIFY_PEER : SSL_VERIFY_NONE,
                       nullptr);
    if (trust_.fingerprint) {
        SSL_CTX_set_cert_verify_callback(context, check_fingerprint, &*trust_.fingerprint);
    } else if (trust_.host && trust_.authorities) {
        read_secret(*trust_.authorities); // whose complaints are clearer
        openssl::require(SSL_CTX_load_verify_file(context, trust_.authorities->string().c_str()) == 1,
                         trust_.authorities->string() + ": cannot read its certificates");
    } else if (trust_.host) {
        openssl::trust_system_authorities(*context);
    }
}

DtlsSession DtlsCaller::call() const {
    DtlsSession session(*context_);
    SSL* ssl = session.pipe_->ssl.get();
    SSL_set_connect_state(ssl);
    if (trust_.host && !trust_.fingerprint) {
        openssl::require(SSL_set1_host(ssl, trust_.host->c_str()) == 1,
                         "the server's name cannot be checked");
    }
    return session;
}

DtlsListener::DtlsListener(const Certificate& certificate)
    : cookie_key_(new_secret()), context_([&] {
          std::shared_ptr<SSL_CTX> context = new_context(DTLS_server_method());
          certificate.install(*context);
          SSL_CTX_set_max_cert_list(context.get(), 0); // which bounds each message that is put together
          SSL_CTX_set_cookie_generate_cb(context.get(), give_cookie);
          SSL_CTX_set_cookie_verify_cb(context.get(), check_cookie);
          return context;
      }()),
      next_(*context_) {}

std::optional<DtlsSession> DtlsListener::listen(ByteSpan hello, std::string_view address, Instant now,
                                                const Send& wire) {
    DtlsSession::Pipe& pipe = *next_.pipe_;
    auto period = now.time_since_epoch() / cookie_period;
    for (std::string& cookie : pipe.cookies) {
        const std::string subject = std::to_string(period--) + " " + std::string(address);
        cookie = hmac_sha256(cookie_key_, subject).substr(0, cookie_bytes);
    }
    pipe.incoming = hello;
    pipe.wire = &wire;
    const openssl::Owned<BIO_ADDR, BIO_ADDR_free> unused(BIO_ADDR_new());
    const bool is_proven = DTLSv1_listen(pipe.ssl.get(), unused.get()) == 1;
    pipe.incoming = {};
    ERR_clear_error();
    if (!is_proven) {
        return std::nullopt;
    }
    return std::exchange(next_, DtlsSession(*context_));
}

bool completes_handshake(const Certificate& certificate) {
    std::vector<Bytes> to_server;
    std::vector<Bytes> to_viewer;
    const Send up = [&](ByteSpan datagram) { to_server.emplace_back(datagram.begin(), datagram.end()); };
    const Send down = [&](ByteSpan datagram) { to_viewer.emplace_back(datagram.begin(), datagram.end()); };
    const Send unused = [](ByteSpan) {};
    DtlsListener listener(certificate);
    const DtlsCaller caller({certificate.fingerprint()});
    DtlsSession viewer = caller.call();
    std::optional<DtlsSession> server;
    for (viewer.shake(up); !to_server.empty() && viewer.state() == DtlsSession::State::shaking;) {
        for (const Bytes& datagram : std::exchange(to_server, {})) {
            if (server) {
                server->receive(datagram, down, unused);
            } else if (server = listener.listen(datagram, "", {}, down); server) {
                server->shake(down);
            }
        }
        for (const Bytes& datagram : std::exchange(to_viewer, {})) {
            viewer.receive(datagram, up, unused);
        }
    }
    return viewer.state() == DtlsSession::State::open;
}

} // namespace sparkwire
