// The one model of an effect. Every importer produces it, and only the compiler reads it.
// Units are blocks, seconds and degrees.
#pragma once

#include "shared/expression/expression.hpp"
#include "shared/timeline/material.hpp"

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace sparkwire {

using VectorExpression = std::array<Expression, 3>;
using ColorExpression = std::array<Expression, 4>;

/// When particles are born.
struct Emission {
    Expression on_start;
    Expression on_tick;
    std::optional<Expression> duration; ///< of a cycle, worked out as it begins; none is endless
    bool loops = false;
    Expression pause;              ///< between cycles
    Expression active = 1.0F;      ///< nothing is born while this is 0
    Expression ends;               ///< the emitter finishes when this is not 0
    Expression burst;              ///< at the start of a cycle, and on becoming active
    Expression rate;               ///< a second
    std::optional<Expression> cap; ///< most alive at once, by the lifetime that each drew
    bool staggered = false; ///< spread a tick's particles along their first step, so a jet has no rings
};

/// Where particles are born, uniformly.
struct Shape {
    enum class Kind : std::uint8_t { point, sphere, disc, box };
    Kind kind = Kind::point;
    VectorExpression offset;
    Expression radius = 1.0F;
    VectorExpression normal{0.0F, 1.0F, 0.0F};
    VectorExpression half_size{0.5F, 0.5F, 0.5F};
    bool surface = false;
};

/// A part of the velocity at birth.
struct Thrust {
    enum class Aim : std::uint8_t { outwards, anywhere, along };
    Aim aim = Aim::outwards;
    VectorExpression direction;      ///< for `along`; normalised, and may be zero
    std::optional<Expression> angle; ///< for `along`: anywhere within this of the direction
    Expression speed;
};

struct Birth {
    Expression lifetime = 1.0F;
    Expression rotation;
    Expression spin;
    Shape shape;
    VectorExpression velocity; ///< to which the thrusts are added
    std::vector<Thrust> thrusts;
};

/// What happens to a particle each tick.
struct Motion {
    std::vector<Expression> on_step;
    Expression ends; ///< the particle dies when this is not 0
    bool moves = true;
    VectorExpression acceleration;
    Expression drag; ///< dv/dt = acceleration - drag * v
    Expression spin_acceleration;
    Expression spin_drag;
    std::optional<VectorExpression> path; ///< the position from the emitter, in place of moving
    std::optional<Expression> angle;      ///< the rotation, in place of spinning
    /// a, b, c, d: it dies on crossing ax + by + cz + d = 0, measured from the emitter.
    std::optional<std::array<Expression, 4>> kill_plane;
    bool follows_emitter = false;
};

struct Gradient {
    struct Stop {
        float at = 0;
        ColorExpression color{1.0F, 1.0F, 1.0F, 1.0F};
    };
    Expression input;
    std::vector<Stop> stops{Stop{}}; ///< at least one, in order
};

struct Flipbook {
    std::array<Expression, 2> step; ///< from one frame to the next, in texels
    Expression frames_per_second;
    std::optional<Expression> frames;
    bool loops = false;
    bool stretched = false; ///< plays once over the particle's life
};

/// The part of the texture that is drawn.
struct SpriteCell {
    std::array<float, 2> texels{1, 1}; ///< the texture's size in the units below
    std::array<Expression, 2> corner;  ///< top left
    std::array<Expression, 2> size{1.0F, 1.0F};
    std::optional<Flipbook> flipbook;
};

struct Look {
    std::optional<Expression> width; ///< none is the height times `aspect`
    Expression height = 0.2F;
    Expression aspect = 1.0F;
    Gradient color;
    Expression alpha = 1.0F; ///< multiplies the colour's
    SpriteCell sprite;
    std::optional<VectorExpression> direction; ///< for facings that use one; none follows the motion
    float least_speed = 0.01F;                 ///< below which the last direction of motion is kept
    Material material;
};

struct Effect {
    std::map<std::string, float> defaults;    ///< of variables that an event can set, by full name
    std::map<std::string, Expression> curves; ///< read as variables, by full name
    Emission emission;
    Birth birth;
    Motion motion;
    Look look;
    std::optional<std::uint32_t> reach; ///< in place of the one that the compiler works out
};

} // namespace sparkwire
