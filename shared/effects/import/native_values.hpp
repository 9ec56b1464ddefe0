// The forms that a number, a vector or a colour can take in our own format.
#pragma once

#include "shared/effects/import/imported.hpp"
#include "shared/effects/import/variable_uses.hpp"

#include <map>

namespace sparkwire {

/// When a field is worked out. Only one that is worked out every tick can follow a particle's life.
enum class When : std::uint8_t { once, every_tick };

/// Each `read` leaves `target` alone if the field is absent.
class NativeValues {
public:
    /// Without a library, no colour can be from the palette.
    NativeValues(When when, Warnings& warnings, Library* library = nullptr, VariableUses* uses = nullptr)
        : when_(when), warnings_(warnings), library_(library), uses_(uses) {}

    [[nodiscard]] Expression value(const Json& json) const;

    /// Any plain number in it must be from `least` to `most`.
    [[nodiscard]] Expression within(const Json& json, float least, float most) const;

    /// A size of time or space, or a count.
    [[nodiscard]] Expression amount(const Json& json) const { return within(json, 0, Bounds{}.high); }

    /// A rate of decay, which may also be given as the part that is kept in some time.
    [[nodiscard]] Expression decay(const Json& json) const;

    [[nodiscard]] VectorExpression vector(const Json& json) const;
    [[nodiscard]] ColorExpression color(const Json& json) const;

    template <class Target, class Result>
    void read(Fields& fields, std::string_view key, Target& target,
              Result (NativeValues::*form)(const Json&) const) const {
        fields.read(key, target, [&](const Json& json) { return (this->*form)(json); });
    }
    void read(Fields& fields, std::string_view key, Expression& target) const {
        read(fields, key, target, &NativeValues::value);
    }
    void read(Fields& fields, std::string_view key, VectorExpression& target) const {
        read(fields, key, target, &NativeValues::vector);
    }
    template <class Target>
    void read_amount(Fields& fields, std::string_view key, Target& target) const {
        read(fields, key, target, &NativeValues::amount);
    }
    /// One value for all three axes, or a list with one for each.
    void read_axes(Fields& fields, std::string_view key, VectorExpression& target,
                   Expression (NativeValues::*form)(const Json&) const) const;
    void read_fraction(Fields& fields, std::string_view key, Expression& target) const {
        fields.read(key, target, [this](const Json& json) { return within(json, 0, 1); });
    }

private:
    struct Key {
        float at = 0;
        const Json* value = nullptr; ///< null for 0
        const Easing* easing = nullptr;
    };
    struct Keyed {
        Expression input;
        std::vector<Key> keys;
    };

    [[nodiscard]] Keyed curve(const Json& json) const;
    void note(const Expression& expression, const Json& json) const;

    When when_;
    Warnings& warnings_;
    Library* library_;
    VariableUses* uses_;
};

/// A list of three. A list of two is a range.
inline bool is_for_each_axis(const Json& json) {
    return json.is(Json::Kind::list) && json.items().size() > 2;
}

/// All three are copies of one expression.
inline bool is_one_value(const VectorExpression& vector) {
    return vector[1].is(vector[0]) && vector[2].is(vector[0]);
}

inline Expression operate(std::string_view function, Expression a, Expression b) {
    return Expression::call(function, {std::move(a), std::move(b)});
}

/// What keeps the work for one effect small, however many emitters it has.
struct ImportWork {
    std::size_t crossing_tests = 0;             ///< so far, to fill its meshes
    std::map<ContentHash, Tint> average_colors; ///< by texture
};

/// What the parts of the importer share while they read one emitter.
struct NativeReader {
    Fields& fields;
    Library& library;
    Warnings& warnings;
    VariableUses& uses;
    ImportWork& work;
    Effect& effect;
    NativeValues once{When::once, warnings, &library, &uses};
    NativeValues each_tick{When::every_tick, warnings, &library, &uses};
};

/// Fields that commands have too.
Pattern read_pattern(const Json& json, const NativeValues& values);
Trail read_trail(const Json& json, const NativeValues& values);

/// When a sub-emitter plays. The result has no action.
Reaction read_trigger(Fields& fields, const NativeReader& reader);
std::string read_sound(const Json& json);

/// The mesh that particles are born on or in.
void read_birth_mesh(const Json& json, const NativeReader& reader, Shape& shape);

void read_native_birth(const NativeReader& reader);
void read_native_model(const NativeReader& reader);
/// After the model, the decal and the motion.
void read_native_orientation(const NativeReader& reader);
/// It sets defaults for the next.
void read_native_beam(const NativeReader& reader);
void read_native_life(const NativeReader& reader);

/// As `Material::decal_angle`.
float read_decal_angle(const Json& json);

/// Call once the emitter's shape and its values are known.
void read_native_material(const NativeReader& reader);

} // namespace sparkwire
