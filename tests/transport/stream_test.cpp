#include "shared/transport/stream.hpp"
#include "tests/support/channel.hpp"

#include <catch2/catch.hpp>

using namespace sparkwire;
using namespace sparkwire::test;

TEST_CASE("A stream delivers every byte in order over a bad link, as its numbers wrap round", "[transport]") {
    constexpr std::uint32_t first = ~0U - 100;
    const Conditions link{
        .loss = 0.3, .duplication = 0.1, .delay = Seconds(GENERATE(0.1, 0.45)), .jitter = Seconds(0.05)};
    Dice dice(1);
    Channel down(2);
    Channel up(3);
    StreamSender sender(Stream::timeline, first);
    StreamReceiver receiver(first);
    RoundTrip round_trip;
    Instant now;
    Bytes written;
    Bytes read;
    while (written.size() < 400'000) {
        Bytes piece(1 + dice.below(5000));
        std::ranges::generate(piece, [&] { return dice.below(256); });
        written.insert(written.end(), piece.begin(), piece.end());
        sender.write(std::make_shared<const Bytes>(piece), now);
    }
    std::size_t sent = 0;
    const auto send = [&](const Segment& segment) {
        ++sent;
        down.send(encode(Datagram{1, segment}), link, now);
    };
    for (int slice = 0; slice < 10'000 && !sender.idle(); ++slice, now += std::chrono::milliseconds(10)) {
        sender.resend(now, round_trip, send);
        while (sender.send_new(now, send)) {
        }
        down.deliver(now, [&](ByteSpan bytes) {
            std::ranges::copy(receiver.receive(std::get<Segment>(decode_datagram(bytes).message)),
                              std::back_inserter(read));
            up.send(encode(Datagram{1, Ack{{receiver.receipt()}}}), link, now);
        });
        up.deliver(now, [&](ByteSpan bytes) {
            sender.acknowledge(std::get<Ack>(decode_datagram(bytes).message).receipts[0], now, round_trip);
        });
    }
    CHECK(sender.idle());
    CHECK((read == written));
    CHECK(sent < 2.5 * static_cast<double>(written.size()) / segment_bytes); // 1 / 0.7 is the least possible
}
