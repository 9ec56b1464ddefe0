// Windows' programs under Wine, beside Linux's. check.sh runs these, and says where the programs are.
#include "sparkwire/error.hpp"
#include "tests/support/desktop.hpp"
#include "tests/support/process.hpp"
#include "tests/support/relay.hpp"

#include <catch2/catch.hpp>

#include <csignal>
#include <cstdlib>

namespace sparkwire::test::wine {
namespace {

using Catch::Contains;
using Command = std::vector<std::string>;

Command on_windows(Command command) {
    const char* programs = std::getenv("SPARKWIRE_WINDOWS_PROGRAMS");
    if (programs == nullptr) {
        throw Error("run these tests with ./dev windows");
    }
    command[0] = programs + ("/" + command[0]) + ".exe";
    command.insert(command.begin(), in_source("tests/wine/wine.sh"));
    return command;
}

constexpr Conditions lossy{.loss = 0.2, .duplication = 0.05, .delay = Seconds(0.05), .jitter = Seconds(0.03)};

/// Two viewers join the demo late, each over a lossy link. Every tick that either shows must have the digest
/// that Linux finds in the script.
void check_late_viewers(Process& server) {
    const std::string address = server.await_line("listening on ");
    REQUIRE(run({"sparkwire", "trace", address, "--ticks", "40", "--summary"}).status == 0);

    const Relay relay(address, lossy, 1);
    const Command watch{"sparkwire", "trace", relay.url(), "--ticks", "0:99999", "--summary"};
    std::array viewers{Process(on_windows(watch)), Process(watch)};
    int latest_join = 0;
    for (const Process& viewer : viewers) {
        const int joined = std::stoi(viewer.await_line(R"({"tick":)"));
        CHECK(joined > 40);
        latest_join = std::max(latest_join, joined);
    }
    const std::string later = R"({"tick":)" + std::to_string(latest_join + 60) + ",";
    const std::string shown = viewers[0].await_line(later);
    CHECK(viewers[1].await_line(later) == shown);
    CHECK_THAT(shown, Contains("digest") && !Contains(R"("count":0,)"));

    server.signal(SIGINT); // Wine makes Ctrl+C of it
    for (Process& viewer : viewers) {
        const Outcome outcome = viewer.finish();
        CAPTURE(outcome.err);
        CHECK(outcome.status == 0);
        const std::vector<std::string> lines = lines_of(outcome.out);
        const auto tick_of = [](const std::string& line) { return line.substr(8, line.find(',') - 8); };
        const std::string ticks = tick_of(lines.front()) + ":" + tick_of(lines.back());
        CHECK(outcome.out == run({"sparkwire", "trace", "demo", "--ticks", ticks, "--summary"}).out);
    }
    const Outcome served = server.finish();
    CHECK(served.status == 0);
    CHECK_THAT(served.err, Contains("stopping on a signal"));
}

} // namespace

TEST_CASE("Viewers on Windows and Linux that join a Linux server late, over a lossy link, agree", "[.wine]") {
    Process server({"sparkwire-server", "--listen=127.0.0.1:0", "--script=demo", "--wait-for-viewers=1"});
    check_late_viewers(server);
}

TEST_CASE("They agree on a Windows server too, whose log is private and whole after Ctrl+C", "[.wine]") {
    const Folder folder;
    const std::string log = folder.path("матч 火.swlog");
    Process server(on_windows({"sparkwire-server", "--listen=127.0.0.1:0", "--script=demo",
                               "--wait-for-viewers=1", "--record", log}));
    check_late_viewers(server);

    using std::filesystem::perms;
    // Wine gives a user's rights to the group as well.
    CHECK((std::filesystem::status(log).permissions() & perms::others_all) == perms::none);
    const Outcome replayed = run({"sparkwire", "trace", log, "--ticks", "100"});
    CHECK(replayed.err.empty());
    CHECK((replayed.out == run({"sparkwire", "trace", "demo", "--ticks", "100"}).out));
}

TEST_CASE("The window on Windows draws, takes keys, reloads a file and closes", "[.wine]") {
    const Folder folder;
    const auto square = [](const std::string& color) {
        return R"({"burst": 1, "lifetime": 500, "size": 1, "color": ")" + color + "\"}";
    };
    folder.write("эффекты/a.json", square("#00ff00"));
    folder.write("эффекты/б.json", square("#ff0000"));
    run({in_source("tests/wine/wine.sh"), "--wait"});
    Desktop desktop({"view", folder.path("эффекты")}, on_windows({"sparkwire"}));
    desktop.await_color(0x00ff00, 2000);
    desktop.act({"key", "Right"});
    desktop.await_color(0xff0000, 2000);
    folder.write("эффекты/б.json", square("#0000ff"));
    desktop.await_color(0x0000ff, 2000);
    CHECK(desktop.close().status == 0);
    run({in_source("tests/wine/wine.sh"), "--wait"});
}

} // namespace sparkwire::test::wine
