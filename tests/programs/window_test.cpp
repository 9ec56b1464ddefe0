// Real windows, on a virtual display.
#include "shared/asset/file.hpp"
#include "shared/asset/image.hpp"
#include "tests/support/process.hpp"

#include <catch2/catch.hpp>

#include <csignal>
#include <thread>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;

namespace {

class Display {
public:
    ~Display() {
        server_.signal(SIGTERM); // so that it removes its socket
        server_.finish();
    }

    /// Mesa's driver leaks, and is unloaded with the window before a suppression could name it.
    [[nodiscard]] Surroundings surroundings() const {
        return {{"DISPLAY=:" + number_, "ASAN_OPTIONS=detect_leaks=0"}};
    }

    /// Waits until more than `least` pixels of the screen are pure green, and says whether they became so.
    [[nodiscard]] bool shows_green(std::size_t least) const {
        for (int attempt = 0; attempt < 600; ++attempt) {
            const std::string screen = server_.folder().read("Xvfb_screen0");
            std::size_t green = 0;
            for (std::size_t at = 0;
                 (at = screen.find(std::string_view("\0\xff\0", 3), at + 1)) != std::string::npos;) {
                ++green;
            }
            if (green > least) {
                return true;
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
        }
        return false;
    }

    /// Presses Escape in the window with this title.
    void dismiss(const std::string& title) const {
        run({"xdotool", "search", "--sync", "--onlyvisible", "--name", title, "windowfocus", "--sync", "key",
             "Escape"},
            surroundings());
    }

private:
    Process server_{{"Xvfb", "-displayfd", "1", "-screen", "0", "640x480x24", "-fbdir", ".", "-nolisten",
                     "tcp", "-noreset"}};
    std::string number_ = server_.await_line("");
};

} // namespace

TEST_CASE("A window shows a server's particles, and closes on Escape", "[window]") {
    const Display display;
    const Folder folder;
    folder.write("leaf.json", R"({"rate": 20, "size": 2, "color": "#00ff00"})");
    const Process server({"sparkwire-server", "--listen", "127.0.0.1:0", "--effects", folder.path(),
                          "--script",
                          folder.write("a.jsonl", R"({"tick":0,"op":"start","id":"a","effect":"leaf"})")});
    Process viewer({"sparkwire", "view", server.await_line("listening on "), "--size", "640x480"},
                   display.surroundings());
    CHECK(display.shows_green(5000));
    display.dismiss("Sparkwire");
    const Outcome outcome = viewer.finish();
    CAPTURE(outcome.err);
    CHECK(outcome.status == 0);
}

TEST_CASE("With no display the demo writes a picture, and its viewers agree", "[window]") {
    Process demo({"sparkwire", "demo", "--size", "320x180"});
    const Outcome outcome = demo.finish();
    CAPTURE(outcome.err);
    CHECK(outcome.status == 0);
    CHECK_THAT(outcome.out, Contains("agree in all 105 ticks") && Contains("sparkwire-demo.png"));
    CHECK(decode_png(as_bytes(demo.folder().read("sparkwire-demo.png"))).width == 320);
}
