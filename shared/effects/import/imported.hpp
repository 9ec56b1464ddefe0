// What the importers make of a JSON file, and the values that both formats spell alike.
#pragma once

#include "shared/effects/compiler/effect.hpp"
#include "shared/effects/json/fields.hpp"
#include "shared/effects/meshes/particle_mesh.hpp"
#include "shared/simulation/timeline/entry.hpp"

namespace sparkwire {

/// Finds what an effect names. Each function throws an Error that names the place of `name` if it cannot.
class Library {
public:
    virtual ~Library() = default;

    /// Another effect's file, of either format. It must last as long as the library.
    virtual const Json& effect(const Json& name) = 0;
    virtual const Json& color(const Json& name) = 0;
    virtual Asset texture(const Json& name) = 0;
    /// As its file has it, with at least one face.
    virtual ParticleMesh mesh(const Json& name) = 0;

    /// For a Bedrock effect, which the Blockbench model at `model` may be playing.
    virtual Asset pack_texture(const Json& name, const Location& model) = 0;

    /// The file of the Bedrock effect with this identifier. Its Error gives only a cause.
    virtual const Json& pack_effect(const Json& identifier) = 0;
};

struct Imported {
    Effect effect;
    CullingSettings culling;
    Warnings warnings;
    std::set<std::string> entity_variables; ///< that a Bedrock effect reads, and whatever fires it passes on
};

/// The parts of a `CullingSettings` that are given.
struct CullingChange {
    std::optional<std::uint8_t> priority;
    std::optional<std::uint8_t> layer;
    std::optional<std::uint32_t> view_distance;
    std::optional<std::uint32_t> range;
    std::optional<bool> essential;

    static CullingChange read(Fields& fields);

    [[nodiscard]] CullingSettings applied_to(const CullingSettings& culling) const {
        return {priority.value_or(culling.priority), layer.value_or(culling.layer),
                view_distance.value_or(culling.view_distance), range || view_distance ? range : culling.range,
                essential.value_or(culling.essential)};
    }
};

/// The items of a list that may be absent.
inline std::span<const Json> items_of(const Json* list) {
    return list != nullptr && !list->is(Json::Kind::null) ? list->items() : std::span<const Json>();
}

/// Keeps the first of each, in order.
void drop_repeats(Warnings& warnings);

/// As `drop_repeats`. Of the warnings that say the same about one texture, it keeps the first, with a count.
Warnings summarised(Warnings warnings);

/// Editors and people write some numbers as text, and some flags as numbers.
float read_loose_real(const Json& json);
bool read_loose_flag(const Json& json);

/// Games number their entities, so a number serves as a name.
std::string read_name(const Json& json);

/// What a parameter must be, if `value` is not that; else nothing.
std::string unfit(float value, const Bounds& range, bool whole);

/// A number, true or false, Molang in a string, or {"expression": "...", "version": 12}.
Expression read_expression(const Json& json, Warnings& warnings);

/// The Molang of any of those, for writing out again.
std::string expression_text(const Json& json);

enum class AlphaDigits : std::uint8_t { first, last };

/// "#rrggbb", or eight digits with alpha at one end.
ColorExpression read_hex_color(const Json& json, AlphaDigits alpha);

/// A key of a curve or gradient, as its position and its value.
struct JsonKey {
    float at = 0;
    const Json* value = nullptr;
};

/// A list's items spread evenly from 0 to 1, or an object's members at the numbers that name them, in order.
std::vector<JsonKey> read_keys(const Json& json);

/// How far a particle is through its life, from 0 to 1.
Expression fraction_of_life();

} // namespace sparkwire
