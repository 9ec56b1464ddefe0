// A bad link between real processes: a UDP port on loopback that forwards to a server, for one viewer.
#pragma once

#include "tests/support/channel.hpp"

#include <thread>

namespace sparkwire::test {

class Relay {
public:
    /// `server` is udp://127.0.0.1:PORT.
    Relay(const std::string& server, const Conditions& conditions, std::uint64_t seed);
    ~Relay();

    [[nodiscard]] const std::string& url() const { return url_; }

private:
    int descriptor_;
    std::string url_;
    std::jthread thread_;
};

} // namespace sparkwire::test
