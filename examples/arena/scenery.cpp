#include "scenery.hpp"

namespace {

const sf::Color shadow(0, 0, 0, 110);
const sf::Color unlit(52, 56, 70);
const sf::Color brass(240, 200, 110);

sf::Color shade(const std::array<float, 3>& color, float light, float alpha = 1) {
    const auto byte = [](float part) { return static_cast<sf::Uint8>(std::clamp(part, 0.0F, 1.0F) * 255); };
    return {byte(color[0] * light), byte(color[1] * light), byte(color[2] * light), byte(alpha)};
}

/// `color_at` takes a point from (-1, -1) to (1, 1).
void paint(sf::Texture& texture, unsigned width, unsigned height, const auto& color_at) {
    const auto middle = [](unsigned i, unsigned of) {
        return static_cast<float>(2 * i + 1) / static_cast<float>(of) - 1;
    };
    sf::Image image;
    image.create(width, height);
    for (unsigned y = 0; y < height; ++y) {
        for (unsigned x = 0; x < width; ++x) {
            image.setPixel(x, y, color_at(Vector(middle(x, width), middle(y, height))));
        }
    }
    texture.loadFromImage(image);
}

/// Flagstones within a wall.
sf::Color floor_at(Vector point) {
    const Vector at(point.x * (half_width + 1), point.y * (half_height + 1));
    const float inside = std::min(half_width - std::abs(at.x), half_height - std::abs(at.y));
    if (inside < 0) {
        return shade({0.26F, 0.28F, 0.36F}, inside > -0.12F ? 1.3F : 0.8F + 0.45F * inside);
    }
    const float row = std::floor(at.y / 1.5F);
    const float along = at.x / 2 + row / 2;
    const float stone = std::sin(std::floor(along) * 12.9F + row * 78.2F);
    const bool is_joint = along - std::floor(along) < 0.03F || at.y / 1.5F - row < 0.04F;
    const float light = (is_joint ? 0.6F : 1 + 0.09F * stone) * std::min(0.55F + inside / 2, 1.0F);
    return shade({0.115F, 0.125F, 0.17F}, light * (1.1F - 0.25F * dot(point, point)));
}

/// Lit from the top left.
sf::Color ball_at(Vector point) {
    const float height = std::sqrt(std::max(1 - dot(point, point), 0.0F));
    return shade({1, 1, 1}, 0.45F + 0.45F * height - 0.2F * (point.x + point.y), (1 - length(point)) * 24);
}

void draw_bar(sf::RenderTarget& target, Vector from, Vector size, float degrees, sf::Color color) {
    sf::RectangleShape bar(size);
    bar.setOrigin(0, size.y / 2);
    bar.setPosition(from);
    bar.setRotation(degrees);
    bar.setFillColor(color);
    target.draw(bar);
}

void draw_stretched(sf::RenderTarget& target, const sf::Texture& texture, Vector middle, Vector size,
                    sf::Color color) {
    sf::RectangleShape shape(size);
    shape.setPosition(middle - size / 2.0F);
    shape.setTexture(&texture);
    shape.setFillColor(color);
    target.draw(shape);
}

} // namespace

Scenery::Scenery() {
    paint(floor_, 960, 600, floor_at);
    paint(ball_, 96, 96, ball_at);
    ball_.setSmooth(true);
    ball_.generateMipmap();
}

void Scenery::draw(sf::RenderTarget& target, const Players& players) const {
    draw_stretched(target, floor_, {}, view().getSize(), sf::Color::White);
    for (const Vector pillar : pillars) {
        draw_ball(target, pillar + Vector(0.25F, 0.3F), pillar_radius * 1.05F, shadow);
        draw_ball(target, pillar, pillar_radius, {96, 104, 130});
    }
    Vector scoreboard(0.5F - half_width, -0.55F - half_height);
    for (const auto& [id, player] : players) {
        const sf::Color color = shade(color_of(id), 1);
        draw_player(target, player, color);
        for (int point = 0; point < 10; ++point) {
            draw_ball(target, scoreboard + Vector(0.42F * static_cast<float>(point), 0), 0.17F,
                      point < player.score ? color : shade(color_of(id), 0.3F));
        }
        scoreboard.x += 2 * half_width / most_players;
    }
}

void Scenery::draw_ball(sf::RenderTarget& target, Vector at, float radius, sf::Color color) const {
    draw_stretched(target, ball_, at, {2 * radius, 2 * radius}, color);
}

void Scenery::draw_player(sf::RenderTarget& target, const Player& player, sf::Color color) const {
    draw_ball(target, player.at + Vector(0.12F, 0.18F), player_radius * 1.05F, shadow);
    draw_bar(target, player.at + torch_offset, {0.9F, 0.13F}, 80, {130, 90, 55});
    draw_bar(target, player.at, {gun_length, 0.24F}, player.aim, {150, 158, 176});
    draw_ball(target, player.at, player_radius, color);
    draw_ball(target, player.at + heading(player.aim) * 0.3F, 0.2F, {24, 26, 36});

    const Vector gauge = player.at + Vector(-0.7F, 0.95F);
    draw_bar(target, gauge, {1.4F, 0.1F}, 0, unlit);
    draw_bar(target, gauge, {1.4F * static_cast<float>(player.health) / full_health, 0.1F}, 0, color);
    for (int round = 0; round < magazine; ++round) {
        draw_ball(target, gauge + Vector(0.1F + 0.24F * static_cast<float>(round), 0.25F), 0.09F,
                  round < player.rounds ? brass : unlit);
    }
}
