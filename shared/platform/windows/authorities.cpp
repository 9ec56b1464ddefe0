#include "shared/platform/dtls/openssl.hpp"

#include <openssl/ssl.h>

namespace sparkwire::openssl {

void trust_system_authorities(SSL_CTX& context) {
    // OpenSSL has had this since 3.2.
    require(SSL_CTX_load_verify_store(&context, "org.openssl.winstore://") == 1,
            "cannot open Windows' store of certificates");
}

} // namespace sparkwire::openssl
