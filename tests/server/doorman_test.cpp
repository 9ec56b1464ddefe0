#include "shared/asset/file.hpp"
#include "shared/text/limits.hpp"
#include "tests/support/dice.hpp"
#include "tests/support/sessions.hpp"

#include <catch2/catch.hpp>

using namespace sparkwire;
using namespace sparkwire::test;
using namespace std::chrono_literals;

namespace {

struct Door {
    Certificate certificate = Certificate::generate();
    Doorman doorman{certificate, 3};
    DtlsCaller caller{{certificate.fingerprint()}};
    Instant now = Instant() + 1h;
};

} // namespace

TEST_CASE_METHOD(Door, "An unproven address is sent less than it sent, and nothing is kept for it",
                 "[admission]") {
    const Bytes hello = Knock(caller, "").said.at(0);
    Dice dice(1);
    std::size_t answers = 0;
    for (int round = 0; round < 2000; ++round) {
        // Cut short or altered, with the record's and the message's lengths made to fit.
        Bytes forged(hello.begin(), hello.begin() + 25 + dice.below(hello.size() - 24));
        forged[12] = forged.size() - 13;
        forged[16] = forged[24] = forged.size() - 25;
        forged[dice.below(forged.size())] ^= dice.chance(0.5) ? dice.below(256) : 0;
        std::size_t bytes = 0;
        doorman.receive(forged, {std::to_string(round), "", [&](ByteSpan answer) { bytes += answer.size(); }},
                        now);
        REQUIRE(bytes < forged.size());
        answers += bytes != 0 ? 1 : 0;
    }
    CHECK(answers > 500);
    CHECK(doorman.open_handshakes() == 0);
    CHECK(Knock(caller, "honest").complete(doorman, now));
}

TEST_CASE_METHOD(Door, "A cookie is good only from its own address, and not for long", "[admission]") {
    Knock knock(caller, "here");
    knock.exchange(doorman, now);
    const Bytes with_cookie = knock.said.at(0);
    doorman.receive(with_cookie, {"there", "", [](ByteSpan) {}}, now);
    doorman.receive(with_cookie, knock.stranger, now + 30s);
    CHECK(doorman.open_handshakes() == 0);
    doorman.receive(with_cookie, knock.stranger, now + 15s);
    CHECK(doorman.open_handshakes() == 1);
    doorman.poll(now + 21s);
    CHECK(doorman.open_handshakes() == 0);
}

TEST_CASE_METHOD(Door, "Handshakes are limited for each network and in all", "[admission]") {
    int number = 0;
    const auto begun = [&](int attempts, const std::string& network) {
        const std::size_t before = doorman.open_handshakes();
        for (; attempts != 0; --attempts) {
            Knock knock(caller, std::to_string(++number), network);
            knock.exchange(doorman, now);
            doorman.receive(knock.said.at(0), {knock.stranger.address, network, [](ByteSpan) {}}, now);
        }
        return doorman.open_handshakes() - before;
    };
    CHECK(begun(30, "greedy") == 3);
    CHECK(begun(2, "modest") == 2);
    CHECK(begun(200, "") == limits::handshakes_per_second / 4 - 5);
    now += 8s;
    CHECK(begun(30, "greedy") == 3);
}

TEST_CASE_METHOD(Door, "A handshake that is sent far more than it needs is forgotten", "[admission]") {
    Knock knock(caller, "here");
    knock.exchange(doorman, now);
    knock.exchange(doorman, now);
    REQUIRE(doorman.open_handshakes() == 1);
    for (std::uint8_t number = 0; number < 9; ++number) {
        Bytes early{22, 0xfe, 0xfd, 0, 1, 0, 0, 0, 0, 0, number, 0, 40};
        early.resize(13 + 40);
        doorman.receive(early, knock.stranger, now);
    }
    CHECK(doorman.open_handshakes() == 0);
}

TEST_CASE_METHOD(Door, "A viewer stops at a server that has another fingerprint", "[admission]") {
    const DtlsCaller wary({Certificate::generate().fingerprint()});
    Knock knock(wary, "here");
    CHECK(!knock.complete(doorman, now));
    CHECK_THAT(knock.viewer.distrust().value_or(""), Catch::Contains("fingerprint"));
    std::vector<Bytes> sent;
    knock.viewer.send(as_bytes("token"), into(sent));
    CHECK(sent.empty());
}

TEST_CASE_METHOD(Door, "Among replayed, altered, cut and random datagrams, each true one arrives once",
                 "[admission]") {
    Knock knock(caller, "here");
    REQUIRE(knock.complete(doorman, now));
    Dice dice(2);
    std::vector<Bytes> written;
    std::vector<Bytes> sealed;
    std::vector<Bytes> delivered;
    const auto give = [&](const Bytes& datagram) {
        knock.server->receive(
            datagram, [](ByteSpan) {}, into(delivered));
    };
    for (int round = 0; round < 1000; ++round) {
        Bytes& content = written.emplace_back(1 + dice.below(200));
        std::ranges::generate(content, [&] { return dice.below(256); });
        knock.viewer.send(content, into(sealed));
        const Bytes& real = sealed.back();
        REQUIRE(real.size() == content.size() + sealing_bytes);

        Bytes forged = real;
        forged[dice.below(forged.size())] ^= 1 + dice.below(255);
        give(forged);
        forged = Bytes(real.begin(), real.begin() + 13 + dice.below(real.size() - 13));
        give(forged);
        forged[12] = forged.size() - 13; // a record that is whole, and perhaps shorter than a tag
        give(forged);
        give(content);
        give(real);
        give(sealed[dice.below(sealed.size())]);
    }
    CHECK((delivered == written));
}
