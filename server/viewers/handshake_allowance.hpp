// How many handshakes each network may begin. A network is named as in `Peer`.
#pragma once

#include "shared/protocol/wire/bucket.hpp"

#include <cstdint>
#include <map>
#include <string>

namespace sparkwire {

class HandshakeAllowance {
public:
    /// `per_network` is how many one may begin at once, and then in every eight seconds.
    explicit HandshakeAllowance(std::uint32_t per_network) : per_network_(per_network) {}

    /// Counts one, if there is room for it.
    bool take(const std::string& network, Bucket::Time now) {
        return network.empty() || networks_.try_emplace(network, per_network_ / refill_seconds, per_network_)
                                      .first->second.take(now);
    }

    /// Undoes the last `take`.
    void give_back(const std::string& network) {
        if (const auto found = networks_.find(network); found != networks_.end()) {
            found->second.give();
        }
    }

    /// Forgets the networks that have their whole allowance again. Call it now and then.
    void poll(Bucket::Time now) {
        std::erase_if(networks_, [&](const auto& network) { return network.second.is_full(now); });
    }

private:
    /// So slow that it takes dozens of networks to keep the handshakes' thread busy.
    static constexpr double refill_seconds = 8;

    std::uint32_t per_network_;
    std::map<std::string, Bucket> networks_;
};

} // namespace sparkwire
