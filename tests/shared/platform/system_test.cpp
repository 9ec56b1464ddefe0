// What each system's sources must do alike.
#include "shared/platform/child_process.hpp"
#include "shared/platform/datagram_socket.hpp"
#include "shared/platform/dtls/secret.hpp"
#include "shared/platform/file.hpp"
#include "shared/platform/this_process.hpp"
#include "tests/support/playing.hpp"
#include "tests/support/process.hpp"
#include "tests/support/relay.hpp"

#include <asio/io_context.hpp>
#include <catch2/catch.hpp>

#include <fstream>
#include <thread>

namespace sparkwire::test::system_calls {

namespace fs = std::filesystem;
using Catch::Contains;

TEST_CASE("A secret's file is private from the start, and a public file can be made so", "[platform]") {
    const Folder folder;
    const fs::path secret = folder.path("ключ 火");
    write_secret(secret, "hush");
    CHECK(read_secret(secret) == "hush");
    CHECK(target_status(secret).permissions == private_file);
    CHECK(target_status(secret).is_ours);
    CHECK_THAT(error_of([&] { write_secret(secret, "again"); }), Contains("File exists"));

    const FileHandle open = FileHandle::open_to_append(folder.path("open"), public_file);
    REQUIRE(open.set_permissions(private_file));
    CHECK(open.status().permissions == private_file);

    CHECK(make_private_folder(folder.path("own")));
    CHECK_FALSE(is_private_folder(secret));
}

TEST_CASE("A locked file keeps out a second writer, but can be read, appended to, cut and deleted",
          "[platform]") {
    const Folder folder;
    const fs::path path = folder.write("log", "one ");
    FileHandle file = FileHandle::open_to_append(path, private_file);
    CHECK_FALSE(is_locked(path));
    REQUIRE(file.try_lock());
    CHECK(is_locked(path));
    CHECK_FALSE(FileHandle::open_to_append(path, private_file).try_lock());

    REQUIRE((file.write_all(as_bytes("two\n")) && file.sync()));
    CHECK(folder.read("log") == "one two\n");
    REQUIRE((file.truncate(2) && file.write_all(as_bytes("!"))));
    CHECK(folder.read("log") == "on!");

    CHECK_FALSE(file.status().is_deleted);
    CHECK(fs::remove(path));
    CHECK(file.close());
    CHECK_FALSE(target_status(path).is_regular);
}

TEST_CASE("A file is replaced although a reader has it open for a moment", "[platform]") {
    const Folder folder;
    const fs::path path = folder.write("token", "old");
    std::ifstream reader(path);
    const std::jthread closing([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        reader.close();
    });
    publish_staged(folder.write("staged", "new"), path);
    CHECK(folder.read("token") == "new");

    CHECK_THAT(error_of([&] { publish_staged(folder.write("staged", ""), folder.path("absent/token")); }),
               Contains("cannot write it"));
    CHECK_FALSE(fs::exists(folder.path("staged")));
}

TEST_CASE("Two spellings of a path have one real path, and an effect's path names no other machine",
          "[platform]") {
    const Folder folder;
    folder.write("a/b.json", "");
    const fs::path root = real_path(folder.path());
    CHECK(real_path(folder.path() + "a/../a/b.json") == root / "a" / "b.json");
    CHECK(real_path(folder.path("a/not/yet.json")) == root / "a" / "not" / "yet.json");
    CHECK(portable_path(R"(\\host\share\a.png)").string() == "/host/share/a.png");
}

TEST_CASE("A socket on every address goes on receiving after it has sent to a closed port", "[platform]") {
    asio::io_context io;
    const DatagramSocket socket(io, {asio::ip::address_v4::any(), 0});
    const std::uint16_t closed = LoopbackSocket().port();
    socket.send(as_bytes("anyone?"), {{asio::ip::address_v4::loopback(), closed}});

    const LoopbackSocket viewer;
    viewer.send(Bytes(limits::datagram_bytes * 2), socket.local().port());
    viewer.send(as_bytes("hello"), socket.local().port());
    std::optional<Route> route;
    const auto take = [&](ByteSpan datagram, const Route& from) {
        if (as_text(datagram) == "hello") {
            route = from;
        } else {
            CHECK(datagram.size() > limits::datagram_bytes);
        }
    };
    await([&] { return socket.receive(8, take) != 0 && route; }, [] { return "nothing came"; });
    const Route back = route.value_or(Route());
    CHECK(back.remote.port() == viewer.port());
    CHECK(back.local == asio::ip::address(asio::ip::address_v4::loopback()));
    socket.send(as_bytes("welcome"), back);
    await([&] { return viewer.receive().has_value(); }, [] { return "no answer came"; });
}

TEST_CASE("A thread's own objects are whole when their destructors run", "[platform]") {
    static std::atomic<int> whole = 0;
    struct Marked {
        std::array<std::uint64_t, 4> marks{1, 2, 3, 4};
        ~Marked() { whole += marks == std::array<std::uint64_t, 4>{1, 2, 3, 4} ? 1 : 0; }
    };
    for (int thread = 0; thread < 50; ++thread) {
        std::thread([] { [[maybe_unused]] thread_local const Marked marked; }).join();
    }
    CHECK(whole.exchange(0) == 50);
}

TEST_CASE("A child process gets its arguments and its input as they were given", "[platform]") {
    const Folder folder;
    const std::string script = folder.write("сцена 火.jsonl", R"({"tick":0,"op":"emit","effect":"sparks"})");
    CHECK(run({"sparkwire", "check", script}).status == 0);
    CHECK_THAT(run({"sparkwire", "list", R"(a "b\" c\)"}).err, Contains(R"(a "b\" c\)"));

    ChildProcess child({program("sparkwire"), "eval", "-"}, open_pipe());
    CHECK(child.finish());
    CHECK_THROWS_AS(ChildProcess({"sparkwire-absent"}, open_pipe()), std::system_error);
}

TEST_CASE("`send` finds a server's secret, and sends it all of standard input", "[platform]") {
    const Process server({"sparkwire-server", "--listen=127.0.0.1:0", "--control=127.0.0.1:0"});
    const fs::path secret = server.await_line("control secret in ");
    CHECK(is_private_folder(secret.parent_path()));
    CHECK(target_status(secret).permissions == private_file);

    std::string input;
    for (int line = 0; line < 100; ++line) {
        input += R"({"op":"emit","effect":"sparks"})" + std::string(1000, ' ') + "\r\n";
    }
    const Outcome sent =
        run({"sparkwire", "send"}, {{runtime_folder_variable + ("=" + server.folder().path())}, input});
    CAPTURE(sent.err);
    CHECK(sent.status == 0);
    CHECK(lines_of(sent.out).size() == 100);
}

} // namespace sparkwire::test::system_calls
