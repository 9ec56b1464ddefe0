// What --report prints of each frame, for check.sh. A game needs none of it.
#pragma once

#include "rules.hpp"

#include <sparkwire/viewer.hpp>

#include <SFML/Graphics/RenderWindow.hpp>

struct Tally {
    std::size_t shots = 0;
    std::size_t cancelled = 0;
};

/// Call it once the frame is drawn. check.awk names the columns.
void report(const sf::RenderWindow& window, sparkwire::Viewer& viewer, const Players& players,
            std::uint32_t own, const Tally& tally, bool has_fired);
