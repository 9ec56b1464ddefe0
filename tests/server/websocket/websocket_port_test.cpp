// The WebSocket port on real sockets. Whatever other clients do, a good viewer beside them must lose nothing.
#include "server/viewers/token.hpp"
#include "server/websocket/websocket_port.hpp"
#include "shared/platform/dtls/certificate.hpp"
#include "shared/platform/this_process.hpp"
#include "shared/simulation/text/bytes.hpp"
#include "shared/simulation/text/wording.hpp"
#include "sparkwire/server.hpp"
#include "tests/support/playing.hpp"
#include "tests/support/process.hpp"
#include "tests/support/seeded_random.hpp"
#include "tests/support/transfers.hpp"
#include "tests/support/websocket.hpp"

#include <catch2/catch.hpp>

#include <csignal>
#include <deque>
#include <future>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;
using Catch::StartsWith;

namespace {

const WebSocketSettings plain_websocket{.listen = "127.0.0.1:0"};

/// A server that emits all the while, and a good viewer of it.
class WatchedServer {
public:
    explicit WatchedServer(const ServerSettings& settings = {.websocket = plain_websocket},
                           const WebViewer::Settings& viewer = {})
        : server(settings), url(server.addresses().websocket), viewer_(url, viewer) {
        REQUIRE(viewer_.await_answer().frames != 0);
        game_ = std::jthread([this](const std::stop_token& stop) {
            do {
                emitted_ += server.emit("sparks") ? 1 : 0;
                std::this_thread::sleep_for(std::chrono::milliseconds(20));
            } while (!stop.stop_requested());
        });
    }

    void await_stats(const std::function<bool(const ServerStats&)>& condition) {
        await([&] { return condition(server.stats()); },
              [] { return "the server's counts never got there"; });
    }

    /// Ends the timeline.
    void check_nothing_lost() {
        game_ = {};
        server.stop();
        const WebViewer::Seen seen = viewer_.await_close();
        CHECK(seen.events == emitted_);
        CHECK(seen.rejoins == 0);
        CHECK(seen.ended);
        CHECK(seen.close == "1001 the server is stopping");
    }

    Server server;
    const std::string url;

private:
    WebViewer viewer_;
    std::size_t emitted_ = 0;
    std::jthread game_;
};

/// With a certificate for localhost, from a program that is not ours.
WebSocketSettings tls_websocket(const Folder& folder) {
    REQUIRE(run({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                 "-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost", "-keyout",
                 folder.path("key.pem"), "-out", folder.path("site.pem")})
                .status == 0);
    return {.listen = "127.0.0.1:0",
            .certificate = folder.path("site.pem"),
            .private_key = folder.path("key.pem")};
}

std::string request_with(const std::string& part, const std::string& replacement) {
    std::string request = upgrade_request();
    return request.replace(request.find(part), part.size(), replacement);
}

std::string hello_datagram(ConnectionId connection) {
    return std::string(as_text(encode(Datagram{connection, Hello{}})));
}

void await_end_of(RawWebSocket& socket) {
    await([&] { return socket.has_ended(); }, [] { return "the server never ended the connection"; });
}

} // namespace

TEST_CASE("A request for / is upgraded as RFC 6455 says, and any other is told what is wrong",
          "[websocket]") {
    WatchedServer watched;
    const auto answer = [&](const std::string& request) { return RawWebSocket(watched.url).ask(request); };
    CHECK_THAT(answer(upgrade_request(
                   "Origin: http://localhost:5173\r\nSec-WebSocket-Extensions: permessage-deflate\r\n"
                   "Cookie: " +
                   std::string(12'000, 'c') + "\r\n")),
               StartsWith("HTTP/1.1 101") && Contains("Sec-WebSocket-Accept: s3pPLMBiTxaQ9kYGzzhZRbK+xOo=") &&
                   !Contains("deflate"));

    const std::vector<std::array<std::string, 3>> cases{
        {upgrade_request("Origin: https://example.com\r\n"), "403", "--websocket-origin"},
        {upgrade_request("Origin: null\r\n"), "403", "not allowed"},
        {upgrade_request("Origin: http://localhost\r\norigin: https://example.com\r\n"), "403",
         "example.com"},
        {upgrade_request("", "/?token=hush"), "400", "cannot have a query"},
        {upgrade_request("", "/hush"), "404", "path is /"},
        {"GET / HTTP/1.1\r\nHost: localhost\r\n\r\n", "426", "serves no pages"},
        {request_with("GET", "POST"), "426", "serves no pages"},
        {request_with("HTTP/1.1", "HTTP/1.0"), "426", "serves no pages"},
        {request_with("Version: 13", "Version: 8"), "426", "Sec-WebSocket-Version: 13"},
        {request_with("Host:", "Most:"), "400", "Host"},
        {request_with("Sec-WebSocket-Key", "Key"), "400", "16 bytes"},
        {request_with("dGhl", "!!!!"), "400", "16 bytes"},
        {upgrade_request("Content-Length: 100\r\n"), "400", "nothing may follow"},
        {upgrade_request("Transfer-Encoding: chunked\r\n"), "400", "nothing may follow"},
        {upgrade_request("Cookie: " + std::string(20'000, 'c') + "\r\n"), "431", "over 16384 bytes"},
        {"\x16\x03\x01 and so on\r\n\r\n", "400", "not HTTP"}};
    for (const auto& [request, status, reason] : cases) {
        INFO(request.substr(0, 300));
        CHECK_THAT(answer(request),
                   StartsWith("HTTP/1.1 " + status) && Contains(reason) && !Contains("hush"));
    }
    watched.await_stats([&](const ServerStats& stats) { return stats.websocket.faults >= cases.size(); });
    CHECK(watched.server.stats().websocket.faults == cases.size());
    CHECK(watched.server.stats().websocket.handshakes == 2);
    watched.check_nothing_lost();
}

TEST_CASE("A bad frame closes its own WebSocket with the RFC's code, with or without TLS", "[websocket]") {
    const Folder folder;
    const WebSocketSettings settings = GENERATE(false, true) ? tls_websocket(folder) : plain_websocket;
    const std::string certificate = settings.certificate.value_or("").string();
    WatchedServer watched({.websocket = settings}, {.certificate = certificate});
    const std::vector<std::pair<std::string, std::string>> cases{
        {client_frame(text_frame, "hello"), "1003 it sent a text message"},
        {client_frame(text_frame, "\xff"), "1007"},
        {"\x82\x01x", "1002"},                                       // with no mask
        {client_frame(0xc2, "x"), "1002"},                           // a reserved bit
        {client_frame(0x83, "x"), "1002"},                           // a reserved opcode
        {client_frame(0x80, "x"), "1002"},                           // the end of no message
        {client_frame(0x02, "x") + client_frame(0x82, "y"), "1002"}, // a message within another
        {client_frame(0x09, "x"), "1002"},                           // part of a ping
        {client_frame(ping_frame, std::string(126, 'x')), "1002"},
        {client_frame(close_frame, "\x03"), "1002"},
        {client_frame(binary_frame, std::string(1201, 'x')), "1009"},
        {client_frame(0x02, std::string(1000, 'x')) + client_frame(0x80, std::string(201, 'x')), "1009"},
        {"\x82\xff\x7f\xff\xff\xff\xff\xff\xff\xffmask", "1009"}};
    for (const auto& [frames, close] : cases) {
        CAPTURE(close, printable(frames.substr(0, 20)));
        RawWebSocket socket(watched.url, certificate);
        socket.upgrade().send(frames);
        CHECK_THAT(socket.await_close(), StartsWith(close));
    }
    watched.await_stats([&](const ServerStats& stats) { return stats.websocket.faults >= cases.size(); });
    CHECK(watched.server.stats().websocket.faults == cases.size());
    watched.check_nothing_lost();
}

TEST_CASE("A message may come in fragments among pings, and one that is no datagram is ignored",
          "[websocket]") {
    WatchedServer watched;
    RawWebSocket socket(watched.url);
    const std::string hello = hello_datagram(77);
    socket.upgrade().send(client_frame(binary_frame, "") +
                          client_frame(binary_frame, std::string(1200, 'x')) +
                          client_frame(0x02, hello.substr(0, 9)) + client_frame(ping_frame, "there?") +
                          client_frame(0x80, hello.substr(9)));
    CHECK(socket.await_frame(pong_frame) == "there?");
    const Datagram first = decode_datagram(as_bytes(socket.await_frame(binary_frame)));
    CHECK((first.connection == 77 && std::holds_alternative<Segment>(first.message)));
    CHECK(watched.server.stats().distributor.bad_datagrams == 2);
    socket.send(client_frame(close_frame, "\x03\xe8"));
    CHECK(socket.await_close() == "1000 ");
    watched.await_stats([](const ServerStats& stats) { return stats.websocket.sessions == 1; });
    CHECK(watched.server.viewers().size() == 1);
    CHECK(watched.server.stats().websocket.faults == 0);
    watched.check_nothing_lost();
}

TEST_CASE("A texture that is many times the queue's size arrives with no rejoin", "[websocket]") {
    const std::unique_ptr<Scene> scene = textured_scene(1, 8 * limits::websocket_backlog_bytes, 0);
    Server server({.effects = {scene->folder().path()},
                   .script = scene->script(),
                   .wait_for_viewers = 1,
                   .websocket = plain_websocket});
    const WebViewer viewer(server.addresses().websocket);
    await([&] { return viewer.seen().frames > 1; }, [] { return "the texture never came"; });
    CHECK(viewer.seen().rejoins == 0);
    CHECK(server.viewers().at(0).traffic.asset_bytes > 7 * limits::websocket_backlog_bytes);
}

TEST_CASE("Requests and frames with random damage disturb no viewer", "[websocket]") {
    WatchedServer watched;
    SeededRandom rng(22);
    const auto damaged = [&](std::string bytes) {
        for (int change = 0; change < 3; ++change) {
            bytes[rng.below(bytes.size())] = static_cast<char>(rng.below(256));
        }
        return bytes.substr(0, 1 + rng.below(2 * bytes.size()));
    };
    for (ConnectionId round = 1; round <= 100; ++round) {
        RawWebSocket(watched.url).send(damaged(upgrade_request("Origin: http://[::1]:80\r\n")));
        RawWebSocket(watched.url)
            .upgrade()
            .send(damaged(client_frame(ping_frame, "") + client_frame(binary_frame, hello_datagram(round)) +
                          client_frame(close_frame, "\x03\xe8")));
    }
    watched.await_stats([](const ServerStats& stats) { return stats.websocket.sessions == 1; });
    watched.check_nothing_lost();
}

TEST_CASE("A flood of frames is read only at the limit's pace", "[websocket]") {
    WatchedServer watched;
    const auto began = std::chrono::steady_clock::now();
    std::deque<RawWebSocket> floods;
    for (const std::string& frame :
         {client_frame(binary_frame, "x"), client_frame(ping_frame, ""), client_frame(0x00, "")}) {
        std::string bytes = frame[0] == 0 ? client_frame(0x02, "") : "";
        while (bytes.size() < limits::mebibyte) {
            bytes += frame;
        }
        floods.emplace_back(watched.url).upgrade().send(bytes);
    }
    constexpr double burst = limits::websocket_intake_burst / limits::websocket_frame_cost;
    watched.await_stats([](const ServerStats& stats) {
        return static_cast<double>(stats.websocket.datagrams_received) > burst;
    });
    const WebSocketCounters counters = watched.server.stats().websocket;
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - began;
    // The margin is for the last read's frames, and the good viewer's.
    CHECK(counters.datagrams_received <
          burst + time.count() * limits::websocket_intake_rate / limits::websocket_frame_cost + 1000);
    floods.clear();
    watched.check_nothing_lost();
}

TEST_CASE("The padding of TLS records counts against what a client may send", "[websocket]") {
    const Folder folder;
    const WebSocketListener listener(
        {"127.0.0.1", 0}, tls_websocket(folder), 1, ConnectionRoom(std::nullopt),
        [](const auto& /*socket*/, const auto& /*client*/) { return WebSocketHandlers(); });
    const auto began = std::chrono::steady_clock::now();
    RawWebSocket socket(listener.url(), folder.path("site.pem"));
    socket.upgrade().pad_records();
    constexpr int records = 20;
    for (int record = 0; record < records; ++record) {
        socket.send(client_frame(ping_frame, ""));
        socket.await_frame(pong_frame);
    }
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - began;
    // The last may be read on credit.
    CHECK((records - 1) * 16'384 <=
          limits::websocket_intake_burst + time.count() * limits::websocket_intake_rate);
}

TEST_CASE("What comes during a tick is bounded, and is all taken in the next turn", "[websocket]") {
    asio::io_context io;
    const Assets assets;
    Distributor distributor(assets, {});
    WebSocketPort port(io, plain_websocket, distributor);
    const auto send_and_await = [](RawWebSocket& socket, const std::string& message, std::size_t copies) {
        std::string frames;
        for (std::size_t copy = 0; copy < copies; ++copy) {
            frames += client_frame(binary_frame, message);
        }
        socket.send(frames + client_frame(ping_frame, ""));
        socket.await_frame(pong_frame);
    };
    RawWebSocket viewer(port.url());
    send_and_await(viewer.upgrade(), hello_datagram(1), 1);
    io.poll();
    RawWebSocket stranger(port.url());
    constexpr std::size_t sent = 300;
    send_and_await(stranger.upgrade(), "x", sent);
    send_and_await(viewer, "x", sent);

    constexpr std::size_t kept = MessageRoom::for_anyone + MessageRoom::for_a_viewer;
    CHECK(port.counters().dropped == 2 * sent - kept);
    io.poll_one();
    CHECK(distributor.counters().bad_datagrams == kept);
}

TEST_CASE("A flood of silent connections pushes out its own oldest, and a viewer still gets in",
          "[websocket]") {
    raise_descriptor_limit();
    WatchedServer watched;
    const bool upgrades = GENERATE(false, true);
    const auto began = std::chrono::steady_clock::now();
    std::deque<RawWebSocket> flood;
    RawWebSocket& oldest = flood.emplace_back(watched.url);
    if (upgrades) {
        oldest.upgrade();
    }
    while (flood.size() <= limits::open_handshakes) {
        flood.emplace_back(watched.url).send(upgrades ? upgrade_request() : "GET");
    }
    if (upgrades) {
        CHECK_THAT(oldest.await_close(), StartsWith("1013") && Contains("newer connections need the room"));
    } else {
        await_end_of(oldest);
        CHECK(watched.server.stats().websocket.put_off == 1);
    }
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - began;
    CHECK(flood.size() <= (time.count() + 0.25) * limits::handshakes_per_second);
    CHECK(WebViewer(watched.url).await_answer().frames != 0);
    flood.clear();
    watched.check_nothing_lost();
}

TEST_CASE("Clients that stall at any point are let go, and a slow reader's queue is bounded", "[websocket]") {
    const Folder folder;
    WatchedServer watched;
    const WebSocketSettings tls = tls_websocket(folder);
    WatchedServer secure({.websocket = tls}, {.certificate = folder.path("site.pem")});
    RawWebSocket silent(watched.url);
    RawWebSocket in_request(watched.url);
    in_request.send("GET / HTTP/1.1\r\nHo");
    RawWebSocket in_tls(secure.url);
    in_tls.send("\x16\x03\x01\x02");
    RawWebSocket in_frame(watched.url);
    in_frame.upgrade().send(client_frame(binary_frame, "unfinished").substr(0, 9));
    RawWebSocket frozen(watched.url); // it joins, and then neither reads nor answers
    frozen.upgrade().send(client_frame(binary_frame, hello_datagram(5)) +
                          client_frame(binary_frame, as_text(encode(Datagram{5, Ack{}}))));

    // The protocol sends little to a viewer that does not answer, so this one is sent more without it.
    std::promise<std::weak_ptr<WebSocket>> opened;
    std::promise<std::string> closed;
    const WebSocketListener listener(
        {"127.0.0.1", 0}, {}, 1, ConnectionRoom(std::nullopt),
        [&](const std::weak_ptr<WebSocket>& socket, const auto& /*client*/) {
            opened.set_value(socket);
            return WebSocketHandlers{{}, [&](const std::string& reason) { closed.set_value(reason); }};
        });
    RawWebSocket slow(listener.url());
    slow.upgrade();
    const std::shared_ptr<WebSocket> to_slow = opened.get_future().get().lock();
    REQUIRE(to_slow);
    std::future<std::string> slow_end = closed.get_future();
    const Bytes datagram(limits::datagram_bytes);
    std::uint64_t offered = 0;
    while (slow_end.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready &&
           offered < 100'000) {
        for (int count = 0; count < 100; ++count, ++offered) {
            to_slow->send(datagram, true);
        }
    }
    REQUIRE(offered < 100'000);
    CHECK(slow_end.get() == "it read nothing for 5 seconds");
    const WebSocketCounters counters = listener.counters();
    CHECK((offered - counters.dropped - counters.datagrams_sent) * datagram.size() <=
          limits::websocket_backlog_bytes);

    await_end_of(silent);
    await_end_of(in_request);
    await_end_of(in_tls);
    CHECK(in_frame.await_close() == "1013 no viewer has used this connection for 5 seconds");
    watched.await_stats(
        [](const ServerStats& stats) { return stats.distributor.gaps == 1 && stats.connected == 1; });
    watched.check_nothing_lost();
    secure.check_nothing_lost();
}

TEST_CASE("With TLS, plain, abandoned and surplus handshakes fail alone", "[websocket]") {
    const Folder folder;
    const WebSocketSettings tls = tls_websocket(folder);
    WatchedServer watched({.websocket = tls}, {.certificate = folder.path("site.pem")});
    CHECK_THAT(watched.url, StartsWith("wss://127.0.0.1:"));
    RawWebSocket(watched.url).send(""); // as a load balancer checks a port
    RawWebSocket(watched.url, folder.path("site.pem")).send("");
    CHECK_THAT(RawWebSocket(watched.url).ask(upgrade_request()), !Contains("HTTP"));
    CHECK(WebViewer(watched.url, {.certificate = folder.path("site.pem")}).await_answer().frames != 0);
    CHECK(watched.server.stats().websocket.faults == 1);
    for (int round = 0; round < 20; ++round) {
        RawWebSocket(watched.url, folder.path("site.pem")).send("GET");
    }
    CHECK_THAT(RawWebSocket(watched.url, folder.path("site.pem"))
                   .ask(upgrade_request("Origin: https://example.com\r\n")),
               StartsWith("HTTP/1.1 403"));
    raise_descriptor_limit();
    std::deque<RawWebSocket> in_handshake; // which they still are when the server stops
    while (in_handshake.size() <= limits::open_handshakes) {
        in_handshake.emplace_back(watched.url);
    }
    await_end_of(in_handshake.front());
    CHECK(WebViewer(watched.url, {.certificate = folder.path("site.pem")}).await_answer().frames != 0);
    watched.check_nothing_lost();
}

TEST_CASE("Tokens and kicks work as on the UDP port, and the close frame repeats a refusal",
          "[websocket][admission]") {
    const std::string key(32, 'k');
    const auto signed_for = [&](const std::string& viewer, const Grant& grant = {}, UnixTime age = 0) {
        const UnixTime issued = unix_time_now() - age;
        return mint_token({.viewer = viewer, .grant = grant, .issued = issued, .expires = issued + 3600},
                          key);
    };
    WatchedServer watched({.admission = {.token_key = key}, .threads = 2, .websocket = plain_websocket},
                          {.token = signed_for("ana")});
    const auto check_refusal = [](const WebViewer& viewer, const std::string& reason) {
        const WebViewer::Seen seen = viewer.await_close();
        CHECK_THAT(seen.fault, StartsWith("the server refused") && Contains(reason));
        CHECK_THAT(seen.close, StartsWith("1008") && Contains(reason));
    };
    check_refusal(WebViewer(watched.url), "needs a token");
    check_refusal(WebViewer(watched.url, {.headers = "Authorization: Bearer " + signed_for("bo") + "\r\n"}),
                  "needs a token");
    check_refusal(WebViewer(watched.url, {signed_for("bo", {}, 7200)}), "expired");
    check_refusal(WebViewer(watched.url, {signed_for("bo", {.worlds = Names{"nether"}})}), "may not see");

    const std::string token = signed_for("bo");
    const WebViewer first(watched.url, {token});
    CHECK(first.await_answer().frames != 0);
    const WebViewer second(watched.url, {token});
    check_refusal(first, "joined from somewhere else");
    CHECK(second.await_answer().frames != 0);

    std::string long_reason;
    for (int letter = 0; letter < 80; ++letter) {
        long_reason += "é";
    }
    CHECK(watched.server.kick("bo", long_reason));
    // A close frame's reason has 123 bytes at most, and whole characters.
    CHECK(second.await_close().close == "1008 this viewer was kicked: " + long_reason.substr(0, 98));
    check_refusal(WebViewer(watched.url, {token}), "was kicked");
    watched.check_nothing_lost();
}

TEST_CASE("Behind a proxy, the limits on one address count the address that it names",
          "[websocket][admission]") {
    const Server server({.admission = {.spectators = true, .per_address = 1},
                         .websocket = {.listen = "127.0.0.1:0", .behind_proxy = true}});
    const std::string url = server.addresses().websocket;
    const WebViewer first(url, {.headers = "X-Forwarded-For: 192.0.2.1\r\n"});
    CHECK_THAT(RawWebSocket(url).ask(
                   upgrade_request("X-Forwarded-For: 127.0.0.1\r\nx-forwarded-for: 192.0.2.1\r\n")),
               StartsWith("HTTP/1.1 429"));
    CHECK(first.await_answer().frames != 0);
    CHECK(WebViewer(url, {.headers = "X-Forwarded-For: 192.0.2.2\r\n"}).await_answer().frames != 0);
}

TEST_CASE("The program takes a wss:// address, and warns of a proxy that names no client",
          "[programs][websocket]") {
    const Folder folder;
    tls_websocket(folder);
    Process server({"sparkwire-server", "--listen", "127.0.0.1:0", "--public", "--websocket",
                    "wss://127.0.0.1:0", "--websocket-certificate", folder.path("site.pem"),
                    "--websocket-private-key", folder.path("key.pem"), "--websocket-proxy"});
    const std::string url = "wss://" + server.await_line("listening on wss://");
    RawWebSocket(url, folder.path("site.pem")).upgrade();
    server.signal(SIGTERM);
    CHECK_THAT(server.finish().err, Contains("has no address in X-Forwarded-For"));
}

TEST_CASE("A WebSocket port that would be unsafe or of no use does not open", "[websocket]") {
    const auto fault = [](const WebSocketSettings& websocket, bool spectators = false) {
        return error_of(
            [&] { const Server server({.admission = {.spectators = spectators}, .websocket = websocket}); });
    };
    const Folder folder;
    WebSocketSettings tls = tls_websocket(folder);
    tls.listen = "0.0.0.0:0";
    CHECK_THAT(fault({.listen = "0.0.0.0:0"}, true), Contains("needs TLS") && Contains("--websocket-proxy"));
    CHECK_THAT(fault(tls), Contains("needs --token-key, or --public"));
    CHECK_THAT(fault({.listen = "127.0.0.1:0", .behind_proxy = true}),
               Contains("needs --token-key, or --public"));
    CHECK_THAT(fault({.listen = "127.0.0.1:0", .certificate = tls.certificate}),
               Contains("needs its private key"));
    CHECK_THAT(fault({.listen = "127.0.0.1:0", .origins = {"example.com"}}), Contains("is not an origin"));

    CHECK_THAT(fault({.listen = "wss://127.0.0.1:0"}), Contains("wss:// with --websocket-certificate"));
    tls.listen = "ws://127.0.0.1:0";
    CHECK_THAT(fault(tls), Contains("wss:// with --websocket-certificate"));

    Certificate::generate().save(folder.path("keygen.pem"), folder.path("keygen.key"));
    CHECK_THAT(fault({"127.0.0.1:0", {}, folder.path("keygen.pem"), folder.path("keygen.key")}),
               Contains("keygen.pem: no browser accepts it"));

    const Server first({.websocket = plain_websocket});
    CHECK_THAT(fault({.listen = first.addresses().websocket}), Contains("the port is in use"));
}
