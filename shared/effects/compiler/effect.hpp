// The one model of an effect. Every importer produces it, and only the compiler reads it.
// Units are blocks, seconds and degrees.
#pragma once

#include "shared/effects/compiler/rig.hpp"
#include "shared/effects/expression/bounds.hpp"
#include "shared/simulation/timeline/compiled_effect.hpp"
#include "sparkwire/error.hpp"
#include "sparkwire/material.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace sparkwire {

using ColorExpression = std::array<Expression, 4>;

/// Particles evenly spaced along the emitter's path.
struct Trail {
    Expression spacing = 0.25F;
    Expression inherit;      ///< the fraction of the emitter's velocity that they get
    Expression most = 64.0F; ///< in a tick; the last stretch is the one that is drawn
};

/// When particles are born.
struct Emission {
    Expression on_start;
    Expression on_tick;
    std::optional<Expression> duration; ///< of a cycle, worked out as it begins; none is endless
    Expression delay;                   ///< before each cycle
    bool loops = false;
    Expression pause;         ///< between cycles
    Expression active = 1.0F; ///< nothing is born while this is 0
    Expression ends;          ///< the emitter finishes when this is not 0
    Expression burst;         ///< at the start of a cycle, and on becoming active
    Expression rate;          ///< a second
    std::optional<Trail> trail;
    std::optional<Expression> cap; ///< most alive at once, by the lifetime that each drew
};

/// Where particles are born, uniformly.
struct Shape {
    enum class Kind : std::uint8_t { point, sphere, disc, box, ring, cone, mesh };
    Kind kind = Kind::point;
    VectorExpression offset;
    Expression radius = 1.0F;
    VectorExpression normal{0.0F, 1.0F, 0.0F}; ///< or a cone's axis, from its tip
    VectorExpression half_size{0.5F, 0.5F, 0.5F};
    bool surface = false;
    Expression inner = 1.0F;                             ///< of a ring, as a fraction of its radius
    Expression arc = 360.0F;                             ///< of a ring, about -z
    Expression height = 1.0F;                            ///< of a cone
    Expression scale = 1.0F;                             ///< of a mesh
    std::shared_ptr<const std::vector<LookupRow>> table; ///< a mesh's `surface_table` or `volume_table`
    float extent = 0;                                    ///< from a mesh's origin to its furthest corner
};

/// A part of the velocity at birth.
struct Thrust {
    enum class Aim : std::uint8_t { outwards, anywhere, along, planar };
    Aim aim = Aim::outwards;
    VectorExpression direction; ///< for `along`; normalised, and may be zero
    std::optional<Expression>
        angle; ///< for `along`: anywhere within this of the direction; for `planar`: from x towards y
    Expression speed;
};

/// Copies of the whole emission, each with an offset and a velocity of its own.
struct Pattern {
    enum class Kind : std::uint8_t {
        burst,  ///< at random from `low` to `high`, with a velocity from `slowest` to `fastest`
        circle, ///< evenly round `axis`, at `radius`
        sphere, ///< evenly over a shell of `radius`
        line,   ///< evenly from the emitter to `high`
        cone,   ///< at the emitter, aimed at random within `angle` of `axis`
        grid,   ///< in a cube of half-side `radius`, with `count` to a side
        rubble, ///< at the surface blocks within `radius`, as they were before the carve, in their colours
    };
    Kind kind = Kind::burst;
    Expression count = 1.0F;
    Expression radius = 1.0F;
    Expression speed; ///< outwards
    Expression angle = 15.0F;
    VectorExpression axis{0.0F, 1.0F, 0.0F};
    VectorExpression low;
    VectorExpression high;
    VectorExpression slowest;
    VectorExpression fastest;
};

/// Points from the emitter to its target, which are born anew in each tick. They take the place of the
/// emission's births, and `Birth::lifetime` is the whole beam's.
struct Beam {
    static constexpr std::uint32_t branch_segments = 4;

    std::uint32_t segments = 16;
    Expression sag;               ///< of its middle
    Expression noise;             ///< the most that a point strays sideways
    Expression wavelength = 1.0F; ///< from one bend of that to the next
    Expression speed = 4.0F;      ///< times a second that the noise and the branches change
    std::uint32_t branches = 0;
    Expression branch_length = 1.5F;
    Expression branch_angle = 45.0F;

    [[nodiscard]] std::uint32_t points() const { return segments + 1 + branches * (branch_segments + 1); }
};

struct Birth {
    Expression lifetime = 1.0F;
    std::optional<float> longest_life; ///< in place of the limit, to leave time for its descendants
    Expression rotation;
    Expression spin;
    Shape shape;
    VectorExpression velocity; ///< to which the thrusts are added
    std::vector<Thrust> thrusts;
    /// Of a surface. The shape and the velocity are turned so that y lies along it, and flat particles lie on
    /// it.
    std::optional<VectorExpression> normal;
    VectorExpression push; ///< added to the velocity after that
    bool inherits = false; ///< and so is the emitter's own velocity
    std::optional<Pattern> pattern;
    Expression toward_target; ///< the share of the way to the target that is added to its place
};

struct Collision {
    enum class Response : std::uint8_t { remove, stop, bounce };
    Response response = Response::bounce;
    Expression radius;
    Expression restitution = 0.5F;
    Expression friction; ///< drag along the ground, while on it
    Expression braking;  ///< blocks a second squared, against sliding along any face
    Expression enabled = 1.0F;
};

/// A flow that swirls, and neither gathers particles nor spreads them.
struct Turbulence {
    Expression strength = 1.0F; ///< its usual speed
    Expression scale = 2.0F;    ///< blocks across an eddy
    Expression speed = 0.5F;    ///< times a second that the eddies change
};

/// What happens to a particle each tick.
struct Motion {
    std::vector<Expression> on_step;
    Expression ends; ///< the particle dies when this is not 0
    bool moves = true;
    VectorExpression acceleration;
    VectorExpression drag; ///< dv/dt = acceleration - drag * v
    /// Solve that exactly, and give expressions the particle's motion as variables. Otherwise follow the
    /// curve of Snowstorm's steps.
    bool exact = false;
    std::optional<Turbulence> turbulence;
    std::optional<Collision> collision;
    std::uint32_t channels = 0; ///< of the attractors that it feels
    std::optional<std::array<VectorExpression, 2>>
        box;                              ///< it dies outside these corners, measured from the emitter
    std::vector<std::string> media;       ///< or blocks: it dies outside them, if there are any
    std::vector<std::string> fatal_media; ///< it dies inside them
    std::vector<Expression> phase_ends;   ///< each moves it on to the next phase when it is not 0
    Expression added_spin;                ///< to the one that it was born with
    Expression spin_acceleration;
    Expression spin_drag;
    std::optional<VectorExpression> path; ///< the position from the emitter, in place of moving
    std::optional<Expression> angle;      ///< the rotation, in place of spinning
    /// a, b, c, d: it dies on crossing ax + by + cz + d = 0, measured from the emitter.
    std::optional<std::array<Expression, 4>> kill_plane;
    bool follows_emitter = false;
    bool turns_with_emitter = false; ///< as well; the emitter needs a mount
};

/// How a particle turns on three axes, within its facing. Its single rotation and spin come after these.
struct Orientation {
    VectorExpression rotation;    ///< about x, y and z, as an anchor's pitch, yaw and roll; fixed at birth
    VectorExpression angles;      ///< added to those, and worked out in each tick
    VectorExpression spin;        ///< about its own axes
    bool has_axes = false;        ///< one of those three is given
    bool tumbles = false;         ///< its single rotation is about an axis that it picks at random
    bool follows_surface = false; ///< it lies on the surface that it was born on, or has last touched
    bool settles = false;         ///< while it rests on a surface it stops spinning, and lies down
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

/// The texture as a grid of cells, numbered in rows from the top left.
struct Sheet {
    float columns = 1;
    float rows = 1;
    Expression frame;
    std::optional<Expression> patch; ///< show only a random square of this fraction of the cell's side
    /// To blend between cells, as `Particle::flipbook`.
    std::optional<std::array<Expression, 3>> blended;
};

/// A ribbon behind each particle.
struct TailLook {
    float seconds = 0.3F;
    std::uint32_t segments = 8; ///< at most
    Tail tail;                  ///< but for its timing and its places
};

struct Look {
    std::optional<Expression> width; ///< none is the height times `aspect`
    Expression height = 0.2F;
    Expression aspect = 1.0F;
    std::optional<Expression> depth; ///< of a mesh or a decal; none is its width
    Gradient color;
    Expression alpha = 1.0F;                 ///< multiplies the colour's
    VectorExpression tint{1.0F, 1.0F, 1.0F}; ///< multiplies the colour too
    Expression brightness = 1.0F;            ///< and so does this
    Expression glow = 1.0F;
    Expression light;
    Expression occlusion; ///< the share of a line of sight through its middle that it stops
    Expression stretch;   ///< seconds of its travel that are added to its width
    Expression emissive;
    Expression dissolve;
    std::array<Expression, 4> custom;
    std::array<Expression, 2> uv_offset;
    SpriteCell sprite;
    std::optional<Sheet> sheet;                ///< in place of `sprite`
    std::optional<VectorExpression> direction; ///< for facings that use one; none follows the motion
    float least_speed = 0.01F;                 ///< below which the last direction of motion is kept
    std::optional<Asset> texture;
    Material material;           ///< but for its texture
    float model_scale = 1;       ///< by which its model has been shrunk to fit a cube of side 1
    Float3 model_sides{1, 1, 1}; ///< of the box round its model
    std::optional<TailLook> tail;
    std::vector<Asset> maps; ///< the other textures that those two name
};

struct Effect;

/// An effect that particles or their emitter play, as an event, where they are.
struct Offspring {
    std::shared_ptr<const Effect> effect;
    Expression inherit;   ///< the fraction of the particle's velocity that its particles get
    bool aligned = false; ///< to the face that the particle has touched
    bool bound = false;   ///< it moves with the anchor or the locator that its parent is on
    std::map<std::string, Expression> params;
    bool reads_model = false; ///< it is also passed the variables of the model that its parent is on
};

/// Each part that is given is done, in this order.
struct Action {
    Expression statement;
    std::optional<std::size_t> offspring; ///< among the effect's
    std::string sound;
    std::vector<Action> sequence;
    std::vector<Action> choices; ///< one is done, at random by weight
    float weight = 1;
};

/// Surfaces of colliders, and names of blocks.
struct SurfaceFilter {
    std::vector<std::string> names;
    bool excludes = false; ///< it is every surface but those
};

struct Reaction {
    enum class Moment : std::uint8_t {
        // Of a particle.
        birth,
        tick,
        contact, ///< at a speed of `at` or more
        death,
        particle_age, ///< of `at`
        // Of the emitter.
        cycle, ///< as each begins, after its delay
        start,
        finish,
        emitter_age,   ///< of `at`, in each cycle
        distance,      ///< when it has travelled `at`
        each_distance, ///< and again after each further `at`
    };
    Moment moment = Moment::death;
    std::shared_ptr<const Action> action;
    float at = 0;
    Expression chance = 1.0F;
    std::optional<Expression> rate;        ///< for `tick`: times a second, in place of the chance in each
    std::optional<SurfaceFilter> surfaces; ///< the particle must be touching one of these

    [[nodiscard]] bool is_of_emitter() const { return moment >= Moment::cycle; }
};

/// A parameter of adjustable effects that sense the world: the blocks from their emitters that particles are
/// held within. It keeps them to their emitter's reach, which is less than the effect's.
inline const std::string leash_parameter = "variable.event.leash";

/// A vector from the emitter. It is a parameter like any other, unless the emitter `has_target`.
inline const std::string target_variable = "variable.target";

/// Variables go by their full names.
struct Effect {
    std::string name;                      ///< if it is a part of another
    std::map<std::string, float> defaults; ///< of variables that an event can set
    std::map<std::string, Bounds> ranges;  ///< that an event must keep those within
    std::set<std::string> wholes;          ///< those that must be whole numbers
    std::set<std::string> adjustable;      ///< those that can be set again while it runs
    /// A parameter that names a type of block, and its default. Particles take that block's texture or
    /// colour.
    std::optional<std::pair<std::string, std::string>> block;
    std::map<std::string, Expression> curves; ///< read as variables
    Emission emission;
    std::optional<Beam> beam;
    bool has_target = false; ///< the simulation says where that is
    Birth birth;
    Motion motion;
    Orientation orientation;
    Look look;
    std::optional<std::uint32_t> reach; ///< in place of the one that the compiler works out
    bool essential = false;             ///< and so is any effect that it is a part of
    std::vector<Offspring> offspring;
    std::vector<Reaction> reactions;
    std::optional<Mount> mount;
    std::shared_ptr<const Rig> rig; ///< makes it the first emitter of a model; it needs a mount
    std::vector<Effect>
        companions; ///< emitters that play along with this one, and have no companions themselves
    Location where; ///< in its file, for reports

    /// Visits this and its companions.
    template <class Visit>
    void each_emitter(Visit visit) {
        visit(*this);
        std::ranges::for_each(companions, visit);
    }
    template <class Visit>
    void each_emitter(Visit visit) const {
        visit(*this);
        std::ranges::for_each(companions, visit);
    }
};

/// Both in turn.
inline Expression then(Expression first, Expression second) {
    return Expression(
        {.kind = Expression::Kind::sequence, .operands = {std::move(first), std::move(second)}});
}

inline VectorExpression vector_variable(const std::string& name) {
    return {Expression::variable(name + ".x"), Expression::variable(name + ".y"),
            Expression::variable(name + ".z")};
}

} // namespace sparkwire
