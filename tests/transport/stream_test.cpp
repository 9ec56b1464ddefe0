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
        sender.resend(now, round_trip, true, send);
        while (sender.send_new(now, send)) {
        }
        down.deliver(now, [&](ByteSpan bytes) {
            const auto segment = std::get<Segment>(decode_datagram(bytes).message);
            std::ranges::copy(receiver.receive(segment), std::back_inserter(read));
            Ack ack{{receiver.receipt()}};
            if (!segment.repeat) {
                ack.prompt = {segment.stream, segment.number};
            }
            up.send(encode(Datagram{1, ack}), link, now);
        });
        up.deliver(now, [&](ByteSpan bytes) {
            const auto ack = std::get<Ack>(decode_datagram(bytes).message);
            if (const auto first_sent = ack.prompt ? sender.first_sent(ack.prompt->number) : std::nullopt) {
                round_trip.observe(now - *first_sent);
            }
            sender.acknowledge(ack.receipts[0]);
        });
    }
    CHECK(sender.idle());
    CHECK((read == written));
    CHECK(sent < 2.5 * static_cast<double>(written.size()) / segment_bytes); // 1 / 0.7 is the least possible
}
