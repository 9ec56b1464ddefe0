#include "tests/support/desktop.hpp"

#include "sparkwire/error.hpp"

#include <fmt/core.h>

#include <csignal>
#include <cstdio>
#include <cstring>

namespace sparkwire::test {
namespace {

const std::string desktop_size = fmt::format("{}x{}", Desktop::width, Desktop::height);

} // namespace

Desktop::Desktop(std::vector<std::string> arguments, const std::vector<std::string>& command)
    : server_({"Xvfb", "-displayfd", "1", "-screen", "0", desktop_size + "x24", "-fbdir", ".", "-nolisten",
               "tcp", "-noreset", "-nocursor", "-r"}), // or a key whose release is late would repeat
      number_(server_.await_line("")) {
    arguments.insert(arguments.begin(), command.begin(), command.end());
    arguments.insert(arguments.end(), {"--size", desktop_size});
    program_.emplace(arguments, process_options());
    const auto is_open = [this] {
        window_ = run({"xdotool", "search", "--onlyvisible", "--name", "^Sparkwire."}, process_options()).out;
        return !window_.empty();
    };
    await(is_open, [this] { return "no window opened: " + program_->folder().read(".err"); });
    window_.pop_back();
    act({"windowmove", window_, "0", "0", "windowfocus", "--sync", window_});
}

Desktop::~Desktop() {
    program_.reset();
    try {
        server_.signal(SIGTERM); // so that it removes its socket
        server_.finish();
    } catch (...) {
        std::fputs("the X server did not stop when asked\n", stderr);
    }
}

/// Mesa's driver leaks, and is unloaded with the window before a suppression could name it.
ProcessOptions Desktop::process_options() const {
    return {{"DISPLAY=:" + number_, "ASAN_OPTIONS=detect_leaks=0"}};
}

void Desktop::act(std::vector<std::string> words) const {
    words.insert(words.begin(), "xdotool");
    if (const Outcome outcome = run(words, process_options()); outcome.status != 0) {
        throw Error("xdotool failed: " + outcome.err);
    }
}

std::string Desktop::await_title(const std::string& text) const {
    std::string title;
    const auto has_text = [&] {
        title = run({"xdotool", "getwindowname", window_}, process_options()).out;
        return title.find(text) != std::string::npos;
    };
    await(has_text, [&] { return fmt::format("the title never had \"{}\" in it: {}", text, title); });
    return title.substr(title.find(text) + text.size());
}

ColorRegion Desktop::region_of(std::uint32_t color, int from) const {
    const std::string dump = server_.folder().read("Xvfb_screen0");
    const char* pixels = dump.data() + dump.size() - std::size_t{4} * width * height; // after its header
    ColorRegion region;
    std::array<std::size_t, 2> sums{};
    for (int y = 0; y < height; ++y) {
        for (int x = from; x < width; ++x) {
            std::uint32_t pixel = 0;
            std::memcpy(&pixel, pixels + 4 * (y * width + x), sizeof pixel);
            if ((pixel & 0xffffff) == color) {
                region = region.pixels == 0 ? ColorRegion{0, x, y} : region;
                ++region.pixels;
                sums = {sums[0] + x, sums[1] + y};
            }
        }
    }
    region.x = static_cast<int>(sums[0] / std::max<std::size_t>(region.pixels, 1));
    region.y = static_cast<int>(sums[1] / std::max<std::size_t>(region.pixels, 1));
    return region;
}

ColorRegion Desktop::await_color(std::uint32_t color, std::size_t least, int from) const {
    ColorRegion region;
    await([&] { return (region = region_of(color, from)).pixels > least; },
          [&] { return fmt::format("only {} pixels became #{:06x}", region.pixels, color); });
    return region;
}

void Desktop::await_no_color(std::uint32_t color, std::size_t most) const {
    await([&] { return region_of(color, 0).pixels <= most; },
          [&] { return fmt::format("#{:06x} never went", color); });
}

Outcome Desktop::close() {
    act({"key", "Escape"});
    return program_->finish();
}

} // namespace sparkwire::test
