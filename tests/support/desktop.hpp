// A virtual display, with a hand and an eye to use the one window on it.
#pragma once

#include "tests/support/process.hpp"

#include <functional>
#include <optional>

namespace sparkwire::test {

/// Where the pixels of one colour are.
struct ColorRegion {
    std::size_t pixels = 0;
    int left = 0; ///< this and the next are of the first, in reading order
    int top = 0;
    int x = 0; ///< this and the next are of their middle
    int y = 0;
};

/// Whatever waits throws an Error if it has to wait for very long.
class Desktop {
public:
    static constexpr int width = 880;
    static constexpr int height = 480;

    /// Runs `sparkwire` with these arguments in a window that fills the screen, and gives that the keyboard.
    explicit Desktop(std::vector<std::string> arguments,
                     const std::vector<std::string>& command = {"sparkwire"});
    ~Desktop();

    /// Has xdotool do this.
    void act(std::vector<std::string> words) const;
    void click(int x, int y) const { act({"mousemove", std::to_string(x), std::to_string(y), "click", "1"}); }

    /// Waits until the window's title has `text` in it, and returns the rest of the title.
    std::string await_title(const std::string& text) const;

    /// Waits until there are more than `least` pixels of a colour, 0xRRGGBB, from the column `from` on.
    ColorRegion await_color(std::uint32_t color, std::size_t least = 50, int from = 0) const;

    /// Waits until there are no more than `most`.
    void await_no_color(std::uint32_t color, std::size_t most = 0) const;

    /// Presses Escape, and waits for the program to exit.
    Outcome close();

private:
    [[nodiscard]] ProcessOptions process_options() const;
    [[nodiscard]] ColorRegion region_of(std::uint32_t color, int from) const;

    Process server_;
    std::string number_;
    std::optional<Process> program_;
    std::string window_;
};

} // namespace sparkwire::test
