// What the server decides by, and a client predicts by. Lengths are in blocks, and y is down as in SFML.
#pragma once

#include <sparkwire/event.hpp>

#include <SFML/System/Vector2.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

using Vector = sf::Vector2f;

constexpr int tick_rate = 60;
constexpr std::size_t most_players = 6;
constexpr float half_width = 15;
constexpr float half_height = 9;
constexpr float player_radius = 0.6F;
constexpr float pillar_radius = 1.2F;
constexpr float gun_length = 1.1F;
constexpr float speed = 7; ///< blocks a second
constexpr int magazine = 6;
constexpr int full_health = 8;
constexpr unsigned ticks_between_shots = 8;
constexpr unsigned ticks_to_reload = 90;

inline const std::array<Vector, 4> pillars{{{-8, -4}, {8, -4}, {-8, 4}, {8, 4}}};
inline const Vector torch_offset(-0.55F, -0.85F);

/// What a player does in one tick.
struct Input {
    std::uint32_t number = 0; ///< from 1; it is also the key of the shot's prediction
    std::int8_t right = 0;
    std::int8_t down = 0;
    std::int16_t aim = 0; ///< degrees clockwise from the right
    bool fires = false;
};

struct Player {
    Vector at;
    std::int16_t aim = 0;
    std::uint8_t rounds = magazine;
    std::uint8_t health = full_health;
    std::uint16_t score = 0;
};

/// By their ids, from 1, which are also Sparkwire's entities.
using Players = std::map<std::uint32_t, Player>;

/// Red, green and blue, from 0 to 1.
inline std::array<float, 3> color_of(std::uint32_t id) {
    constexpr std::array<std::array<float, 3>, most_players> colors{{{1, 0.5F, 0.15F},
                                                                     {0.2F, 0.6F, 1},
                                                                     {0.3F, 1, 0.35F},
                                                                     {1, 0.25F, 0.6F},
                                                                     {0.6F, 0.4F, 1},
                                                                     {1, 0.9F, 0.2F}}};
    return colors[(id - 1) % most_players];
}

inline float dot(Vector a, Vector b) {
    return a.x * b.x + a.y * b.y;
}

inline float length(Vector vector) {
    return std::hypot(vector.x, vector.y);
}

inline Vector heading(std::int16_t degrees) {
    const float radians = static_cast<float>(degrees) * std::numbers::pi_v<float> / 180;
    return {std::cos(radians), std::sin(radians)};
}

/// Sparkwire's y is up.
inline sparkwire::Position in_world(Vector at) {
    return {at.x, -at.y, 0};
}

inline void walk(Player& player, const Input& input) {
    const Vector way(input.right, input.down);
    Vector at = player.at + way * (speed / tick_rate / std::max(length(way), 1.0F));
    for (const Vector pillar : pillars) {
        if (const float apart = length(at - pillar); apart < pillar_radius + player_radius) {
            at = pillar + (at - pillar) * ((pillar_radius + player_radius) / apart);
        }
    }
    player.at = {std::clamp(at.x, player_radius - half_width, half_width - player_radius),
                 std::clamp(at.y, player_radius - half_height, half_height - player_radius)};
    player.aim = input.aim;
}

struct Hit {
    float range = 0;          ///< from the shooter's middle
    std::uint32_t victim = 0; ///< 0 for a wall or a pillar
};

inline Hit trace(const Players& players, std::uint32_t shooter) {
    const Vector from = players.at(shooter).at;
    const Vector way = heading(players.at(shooter).aim);
    Hit hit{std::min((std::copysign(half_width, way.x) - from.x) / way.x,
                     (std::copysign(half_height, way.y) - from.y) / way.y)};
    const auto test = [&](Vector middle, float radius, std::uint32_t id) {
        const float along = dot(middle - from, way);
        const float aside = length(middle - from - way * along);
        if (along > 0 && aside < radius) {
            const float range = along - std::sqrt(radius * radius - aside * aside);
            hit = range < hit.range ? Hit{range, id} : hit;
        }
    };
    for (const Vector pillar : pillars) {
        test(pillar, pillar_radius, 0);
    }
    for (const auto& [id, other] : players) {
        test(other.at, player_radius, id); // the shooter is not ahead of itself
    }
    return hit;
}

/// A shot's "flash", as its client predicts it and the server confirms it. The same key gives the same seed.
inline sparkwire::Event flash_of(std::uint32_t shooter, const Input& input, const Hit& hit) {
    const Vector way = heading(input.aim);
    return {.at = in_world(way * gun_length),
            .entity = shooter,
            .normal = sparkwire::Float3{way.x, -way.y, 0},
            .params = {{"range", std::max(hit.range - gun_length, 0.0F)}},
            .key = input.number};
}
