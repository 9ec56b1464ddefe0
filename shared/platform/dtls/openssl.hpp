// What every user of OpenSSL here needs. Include it from source files only.
#pragma once

#include "sparkwire/error.hpp"

#include <openssl/err.h>

#include <memory>

namespace sparkwire::openssl {

template <class Object, auto Free>
using Owned = std::unique_ptr<Object, std::integral_constant<decltype(Free), Free>>;

/// The cause of this thread's latest failure, which is then forgotten.
inline std::string take_cause() {
    const char* cause = ERR_reason_error_string(ERR_peek_error());
    ERR_clear_error();
    return cause != nullptr ? cause : "OpenSSL gives no cause";
}

/// Throws an Error that gives OpenSSL's cause after `complaint`.
inline void require(bool succeeded, const std::string& complaint) {
    if (!succeeded) {
        throw Error(complaint + ": " + take_cause());
    }
}

void trust_system_authorities(SSL_CTX& context);

} // namespace sparkwire::openssl
