#include "shared/platform/dtls/openssl.hpp"

#include <openssl/ssl.h>

namespace sparkwire::openssl {

void trust_system_authorities(SSL_CTX& context) {
    SSL_CTX_set_default_verify_paths(&context);
}

} // namespace sparkwire::openssl
