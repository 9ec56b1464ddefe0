#include "report.hpp"

#include <SFML/Graphics/Texture.hpp>

#include <iostream>

namespace {

/// The red of the window's pixel just ahead of a gun.
int muzzle_brightness(const sf::RenderWindow& window, const Player& player) {
    sf::Texture picture;
    picture.create(window.getSize().x, window.getSize().y);
    picture.update(window);
    const sf::Vector2u pixel(window.mapCoordsToPixel(player.at + heading(player.aim) * (gun_length + 0.2F)));
    return picture.copyToImage().getPixel(pixel.x, pixel.y).r;
}

} // namespace

void report(const sf::RenderWindow& window, sparkwire::Viewer& viewer, const Players& players,
            std::uint32_t own, const Tally& tally, bool has_fired) {
    // The effects' files tag these with "material".
    std::map<std::string, std::vector<Vector>> seen;
    const sparkwire::DrawList& list = viewer.draw_list({.nearest = -100, .height = 100}, 1);
    for (const sparkwire::Sprite& sprite : list.sprites()) {
        seen[list.materials()[sprite.material].tag].emplace_back(sprite.position[0], -sprite.position[1]);
    }
    std::size_t torches_in_hand = 0;
    for (const auto& entry : players) {
        torches_in_hand += std::ranges::count_if(seen["torch"], [&](Vector torch) {
            return length(torch - entry.second.at - torch_offset) < 0.02F;
        });
    }
    std::cout << viewer.tick().value_or(0) << ' ' << tally.shots << ' ' << tally.cancelled << ' '
              << (has_fired ? muzzle_brightness(window, players.at(own)) : -1) << ' ' << seen["casing"].size()
              << ' ' << seen["spark"].size() << ' ' << players.size() << ' ' << seen["torch"].size() << ' '
              << torches_in_hand << std::endl;
}
