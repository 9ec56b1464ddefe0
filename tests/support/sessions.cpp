#include "tests/support/sessions.hpp"

#include <utility>

namespace sparkwire::test {

Send into(std::vector<Bytes>& datagrams) {
    return [&datagrams](ByteSpan datagram) { datagrams.emplace_back(datagram.begin(), datagram.end()); };
}

Knock::Knock(const DtlsCaller& caller, std::string address, std::string network)
    : stranger{std::move(address), std::move(network), into(answered),
               [this](DtlsSession open) { server = std::move(open); }},
      viewer(caller.call()) {
    viewer.shake(into(said));
}

void Knock::exchange(Doorman& doorman, Instant now) {
    answered.clear();
    for (const Bytes& datagram : std::exchange(said, {})) {
        doorman.receive(datagram, stranger, now);
    }
    for (const Bytes& datagram : answered) {
        viewer.receive(datagram, into(said), [](ByteSpan) {});
    }
}

bool Knock::complete(Doorman& doorman, Instant now) {
    while (!said.empty()) {
        exchange(doorman, now);
    }
    return server.has_value();
}

} // namespace sparkwire::test
