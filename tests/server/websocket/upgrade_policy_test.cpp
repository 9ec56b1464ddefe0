#include "server/websocket/room.hpp"
#include "server/websocket/upgrade_policy.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>

using namespace sparkwire;
using namespace sparkwire::test;

TEST_CASE("By default only the origins of localhost and loopback are allowed", "[websocket]") {
    const AllowedOrigins origins({});
    for (const char* origin :
         {"http://localhost", "https://localhost:5173", "http://LOCALHOST:1", "http://127.0.0.1:8000",
          "http://127.8.9.10", "http://[::1]", "https://[::1]:8443"}) {
        CAPTURE(origin);
        CHECK(origins.contains(origin));
    }
    for (const char* origin : {"",
                               "null",
                               "*",
                               "localhost",
                               "file://",
                               "file://localhost",
                               "https://example.com",
                               "http://localhost.example.com",
                               "http://127.0.0.1.example.com",
                               "http://notlocalhost",
                               "http://localhost@example.com",
                               "http://localhost:80@example.com",
                               "http://example.com/localhost",
                               "http://example.com#://localhost",
                               "http://localhost:65536",
                               "http://localhost:",
                               "http://localhost http://example.com",
                               "http://0.0.0.0",
                               "http://128.0.0.1",
                               "http://[::2]",
                               "http://[::1",
                               "http://[]"}) {
        CAPTURE(origin);
        CHECK_FALSE(origins.contains(origin));
    }
}

TEST_CASE("A listed origin must match in scheme, host and port", "[websocket]") {
    const AllowedOrigins origins(
        {"https://Play.Example.com:443/", "http://example.org:8080", "tauri://localhost"});
    for (const char* origin :
         {"https://play.example.com", "http://example.org:8080", "tauri://localhost", "http://localhost"}) {
        CAPTURE(origin);
        CHECK(origins.contains(origin));
    }
    for (const char* origin :
         {"http://play.example.com", "https://play.example.com:444", "https://example.com",
          "https://a.play.example.com", "https://play.example.com.au", "http://example.org"}) {
        CAPTURE(origin);
        CHECK_FALSE(origins.contains(origin));
    }
    CHECK(AllowedOrigins({"*"}).contains("null"));
    for (const char* wrong :
         {"", "example.com", "null", "https://example.com/game", "https://*.example.com"}) {
        CHECK_THAT(error_of([&] { canonical_origin(wrong); }), Catch::Contains("is not an origin such as"));
    }
}

TEST_CASE("One address, or one /64, may open only so many connections in eight seconds", "[websocket]") {
    UpgradePolicy policy({}, 2);
    const Bucket::Time start;
    const auto accepts = [&](const char* host, int seconds = 0) {
        return policy.accept({host, 5000}, start + std::chrono::seconds(seconds)).has_value();
    };
    CHECK((accepts("192.0.2.1") && accepts("::ffff:192.0.2.1") && !accepts("192.0.2.1")));
    CHECK(accepts("192.0.2.2"));
    CHECK((accepts("2001:db8::1") && accepts("2001:db8::2") && !accepts("2001:db8::3")));
    CHECK((accepts("127.0.0.1") && accepts("127.0.0.1") && accepts("127.0.0.1")));
    CHECK((accepts("192.0.2.1", 4) && !accepts("192.0.2.1", 4)));
}

TEST_CASE("X-Forwarded-For counts only behind a proxy, and only its last address", "[websocket]") {
    const auto network_for = [](bool behind_proxy, const std::string& header) {
        UpgradePolicy policy({.behind_proxy = behind_proxy}, 1);
        WebSocketClient client = policy.accept({"192.0.2.9", 5000}, {}).value();
        CHECK_FALSE(policy.review({"/", true, false, "dGhlIHNhbXBsZSBub25jZQ==", {}, header}, client, {})
                        .has_value());
        return client.network;
    };
    CHECK(network_for(false, "192.0.2.1") == "192.0.2.9");
    CHECK(network_for(true, "127.0.0.1, 192.0.2.1") == "192.0.2.1");
    CHECK(network_for(true, "192.0.2.1:4711") == "192.0.2.1");
    CHECK(network_for(true, "[2001:db8::1]:4711") == "20010db800000000");
    CHECK(network_for(true, "192.0.2.1,2001:db8::1") == "20010db800000000");
    CHECK(network_for(true, "127.0.0.1, nobody") == network_for(true, ""));
}

TEST_CASE("Clients that a proxy on loopback does not name share one allowance", "[websocket]") {
    UpgradePolicy policy({.behind_proxy = true}, 2);
    const auto status_for = [&](const std::string& header) {
        WebSocketClient client = policy.accept({"127.0.0.1", 5000}, {}).value();
        return policy.review({"/", true, false, "dGhlIHNhbXBsZSBub25jZQ==", {}, header}, client, {})
            .value_or(UpgradeRefusal{101})
            .status;
    };
    CHECK(status_for("") == 101);
    CHECK(status_for("nobody") == 101);
    CHECK(status_for("") == 429);
    CHECK(status_for("192.0.2.1") == 101);
}

TEST_CASE("Handshakes have a total rate, which one address cannot use up", "[websocket]") {
    UpgradePolicy policy({.behind_proxy = GENERATE(false, true)}, 1);
    const auto connect_from = [&](const std::string& host) {
        if (std::optional<WebSocketClient> client = policy.accept({host, 5000}, {})) {
            policy.review({"/", true, false, "", {}, host}, *client, {});
        }
    };
    for (int round = 0; round < 1000; ++round) {
        connect_from("192.0.2.1");
    }
    std::uint32_t others = 0;
    for (; others < 255 && policy.has_room({}); ++others) {
        connect_from("198.51.100." + std::to_string(others));
    }
    CHECK(1 + others == limits::handshakes_per_second / 4);
    CHECK(policy.has_room(Bucket::Time() + std::chrono::milliseconds(3)));
}

TEST_CASE("Idle connections leave descriptors for viewers, and viewers for the game", "[websocket]") {
    CHECK(ConnectionRoom(1024).total == 768);
    CHECK(ConnectionRoom(1024).idle == 256);
    for (const ConnectionRoom room : {ConnectionRoom(1'000'000), ConnectionRoom(std::nullopt)}) {
        CHECK(room.total == limits::websocket_connections);
        CHECK(room.idle == limits::open_handshakes);
    }
}

TEST_CASE("When waiting messages fill their shared room, each client still has its own", "[websocket]") {
    CHECK(MessageRoom::has_place(true, MessageRoom::for_anyone, MessageRoom::shared - 1));
    CHECK_FALSE(MessageRoom::has_place(true, MessageRoom::for_anyone, MessageRoom::shared));
    CHECK(MessageRoom::has_place(false, 0, MessageRoom::shared));
}
