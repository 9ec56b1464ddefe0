// Draws all that is not a particle.
#pragma once

#include "rules.hpp"

#include <SFML/Graphics.hpp>

class Scenery {
public:
    Scenery();

    /// In blocks, with the arena in the middle.
    static sf::View view() { return {{0, 0}, {2 * half_width + 2, 2 * half_height + 2}}; }

    void draw(sf::RenderTarget& target, const Players& players) const;

private:
    void draw_ball(sf::RenderTarget& target, Vector at, float radius, sf::Color color) const;
    void draw_player(sf::RenderTarget& target, const Player& player, sf::Color color) const;

    sf::Texture floor_;
    sf::Texture ball_;
};
