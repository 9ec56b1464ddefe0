#include "sparkwire/sparkwire.h"
#include "tests/support/websocket.hpp"

#include <catch2/catch.hpp>

TEST_CASE("A C server opens a WebSocket port for the origins in its settings", "[capi][websocket]") {
    const std::array<const char*, 2> origins{"https://a.example", nullptr};
    sparkwire_server_settings settings{
        .size = sizeof settings, .websocket = "127.0.0.1:0", .websocket_origins = origins.data()};
    sparkwire_server server{};
    REQUIRE(sparkwire_server_create(&settings, &server) == SPARKWIRE_OK);
    sparkwire_server_status status{.size = sizeof status};
    REQUIRE(sparkwire_server_get_status(server, &status) == SPARKWIRE_OK);
    CHECK(sparkwire::test::WebViewer(status.websocket, {.headers = "Origin: https://a.example\r\n"})
              .await_answer()
              .frames != 0);
    CHECK(sparkwire_release(server) == SPARKWIRE_OK);

    settings.websocket_proxy = 1;
    CHECK(sparkwire_server_create(&settings, &server) != SPARKWIRE_OK);
    CHECK_THAT(sparkwire_error(), Catch::Contains("needs --token-key"));
}
