// An effect as a whole: what it extends, its parameters, and the emitters that it is made of.
#include "shared/effects/import/native.hpp"

#include "shared/effects/expression/parser.hpp"
#include "shared/effects/import/formats.hpp"
#include "shared/effects/import/native_values.hpp"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/text/number.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

enum class ParamType : std::uint8_t { number, integer, boolean, vector, color, block };

ParamType type_like(const Json& value, const std::string& name, const Effect& effect) {
    if (effect.block && effect.block->first == name) {
        return ParamType::block;
    }
    // A colour may leave out its "#", so "112233" is one.
    const bool is_quoted_number = value.is(Json::Kind::text) && parse_number<float>(value.text()) &&
                                  value.text().size() != 6 && value.text().size() != 8;
    if ((value.is(Json::Kind::text) && !is_quoted_number) || effect.defaults.contains(name + ".r")) {
        return ParamType::color;
    }
    return value.is(Json::Kind::list)      ? ParamType::vector
           : value.is(Json::Kind::boolean) ? ParamType::boolean
                                           : ParamType::number;
}

/// A declaration, or just a default. Over an earlier declaration, that changes only the default.
void read_param(const Json& json, const NativeValues& values, Effect& effect) {
    const std::string name = full_variable_name(json.key());
    std::optional<Fields> declaration;
    if (json.is(Json::Kind::object)) {
        declaration.emplace(json, "a parameter");
    }
    const Json& given = declaration ? declaration->need("default") : json;
    ParamType type = type_like(given, name, effect);
    if (declaration) {
        declaration->read("type", type, [](const Json& word) {
            return choose<ParamType>(word, {{"number", ParamType::number},
                                            {"integer", ParamType::integer},
                                            {"boolean", ParamType::boolean},
                                            {"vector", ParamType::vector},
                                            {"color", ParamType::color},
                                            {"block", ParamType::block}});
        });
        if (type == ParamType::number || type == ParamType::integer) {
            declaration->read("min", effect.ranges[name].low, &Json::real);
            declaration->read("max", effect.ranges[name].high, &Json::real);
        }
        declaration->refuse_unknown();
    }
    const auto set_parts = [&](std::span<const Expression> parts, std::string_view letters) {
        for (std::size_t i = 0; i < parts.size(); ++i) {
            if (parts[i]->kind != Expression::Kind::number) {
                given.expected("made of plain numbers");
            }
            effect.defaults[name + "." + letters[i]] = parts[i]->number;
        }
    };
    if (type == ParamType::block) {
        effect.block = {name, read_name(given)};
    } else if (type == ParamType::color) {
        set_parts(values.color(given), "rgba");
    } else if (type == ParamType::vector) {
        set_parts(values.vector(given), "xyz");
    } else {
        const float number = effect.defaults[name] =
            type == ParamType::boolean ? (given.boolean() ? 1.0F : 0.0F) : given.real();
        if (type != ParamType::number) {
            effect.wholes.insert(name);
        }
        const Bounds range = effect.ranges[name] =
            type == ParamType::boolean ? Bounds{0, 1} : effect.ranges[name];
        if (const std::string fault = unfit(number, range, effect.wholes.contains(name)); !fault.empty()) {
            given.expected(fault);
        }
    }
}

class NativeImporter {
public:
    explicit NativeImporter(Library& library) : library_(library) {}

    Imported import(const Json& json) {
        open_.push_back(&json);
        result_.effect = read(json, &result_.culling);
        uses_.warn_of_unset(result_.effect, result_.warnings);
        return std::move(result_);
    }

private:
    /// The file that `name` names, which is then open until the caller is done.
    const Json& open(const Json& name) {
        const Json& file = library_.effect(name);
        if (std::ranges::find(open_, &file) != open_.end()) {
            name.fail(quote(name.text()) + " leads back to itself, through \"extends\", \"emitters\" or "
                                           "\"sub_emitters\", and so would never end");
        }
        if (open_.size() > limits::extensions) {
            name.fail(fmt::format("effects can name each other {} deep at most", limits::extensions));
        }
        open_.push_back(&file);
        return file;
    }

    /// By its name, or written out.
    Effect member(const Json& json) {
        if (++members_ > 2 * limits::parts) {
            json.fail(fmt::format("an effect can have {} emitters at most", limits::parts));
        }
        if (!json.is(Json::Kind::text)) {
            return read(json, nullptr);
        }
        const Json& file = open(json);
        Effect effect;
        if (const FileFormat& format = effect_format(file); format.read_effect != import_native) {
            Imported imported = format.read_effect(file, library_, {});
            std::ranges::move(imported.warnings, std::back_inserter(result_.warnings));
            effect = std::move(imported.effect);
        } else {
            effect = read(file, nullptr);
        }
        open_.pop_back();
        effect.each_emitter(
            [&](Effect& emitter) { emitter.name = emitter.name.empty() ? read_name(json) : emitter.name; });
        return effect;
    }

    Effect read(const Json& json, CullingSettings* culling) {
        const std::size_t open_before = open_.size();
        std::vector layers{&json};
        while (const Json* base = layers.back()->find("extends")) {
            const FileFormat& format = effect_format(*layers.emplace_back(&open(*base)));
            if (format.read_effect != import_native) {
                base->fail(fmt::format(R"(a {} effect cannot be extended; list it under "emitters" instead)",
                                       format.title));
            }
        }
        const auto emits = [&](const Json* layer) {
            return layer->find("burst") != nullptr || layer->find("rate") != nullptr ||
                   layer->find("trail") != nullptr || layer->find("beam") != nullptr;
        };
        const bool is_group =
            std::ranges::none_of(layers, emits) && Fields(layers, "an effect").find("emitters") != nullptr;
        Fields fields(layers, is_group ? "an effect that only lists emitters" : "an effect");
        for (const std::string_view key : {"$schema", "name", "extends", "params"}) {
            fields.find(key);
        }
        const CullingChange change = CullingChange::read(fields);
        if (culling != nullptr) {
            *culling = change.applied_to({});
        }

        std::vector<Effect> emitters;
        if (!is_group) {
            read_emitter(fields, emitters.emplace_back());
            emitters.back().where = json.where();
        }
        if (const Json* list = fields.find("emitters")) {
            for (const Json& item : list->items(1, limits::parts)) {
                Effect listed = member(item);
                std::vector<Effect> companions = std::exchange(listed.companions, {});
                emitters.push_back(std::move(listed));
                std::ranges::move(companions, std::back_inserter(emitters));
            }
        }
        // A group has no cycles of its own.
        if (const Json* sound = fields.find("sound")) {
            emitters.front().reactions.push_back(
                {is_group ? Reaction::Moment::start : Reaction::Moment::cycle,
                 std::make_shared<const Action>(Action{.sound = read_sound(*sound)})});
        }
        for (Effect& emitter : emitters) {
            emitter.essential = emitter.essential || change.essential.value_or(false);
            fields.read("reach", emitter.reach,
                        [](const Json& reach) { return reach.whole(0, limits::reach); });
            std::for_each(layers.rbegin(), layers.rend(),
                          [&](const Json* layer) { read_params(*layer, emitter); });
            uses_.declare_query_arguments(emitter);
        }
        fields.refuse_unknown();
        if (!is_group && std::ranges::none_of(layers, emits)) {
            json.fail(R"(an effect needs "burst", "rate", "trail", "beam" or "emitters")");
        }
        open_.resize(open_before);
        Effect effect = std::move(emitters.front());
        effect.companions.assign(std::make_move_iterator(emitters.begin() + 1),
                                 std::make_move_iterator(emitters.end()));
        return effect;
    }

    void read_params(const Json& layer, Effect& emitter) {
        const Json* params = layer.find("params");
        for (const Json& param : params != nullptr ? params->members() : std::span<const Json>()) {
            read_param(param, {When::once, result_.warnings, &library_}, emitter);
        }
    }

    void read_emitter(Fields& fields, Effect& effect) {
        const NativeReader reader{fields, library_, result_.warnings, uses_, work_, effect};
        read_native_birth(reader);
        read_native_beam(reader);
        read_native_life(reader);
        if (const Json* list = fields.find("sub_emitters")) {
            for (const Json& item : list->items(0, limits::parts)) {
                read_sub_emitter(item, reader);
            }
        }
    }

    void read_sub_emitter(const Json& json, const NativeReader& reader) {
        Fields fields(json, "this sub-emitter");
        Reaction reaction = read_trigger(fields, reader);
        Action action;
        fields.read("sound", action.sound, read_sound);
        if (const Json* effect = fields.find("effect")) {
            action.offspring = reader.effect.offspring.size();
            reader.effect.offspring.push_back(read_offspring(*effect, fields, reader.each_tick));
        }
        fields.refuse_unknown();
        if (!action.offspring && action.sound.empty()) {
            json.fail(R"(a sub-emitter needs an "effect", a "sound" or both)");
        }
        reaction.action = std::make_shared<const Action>(std::move(action));
        reader.effect.reactions.push_back(std::move(reaction));
    }

    Offspring read_offspring(const Json& effect, Fields& fields, const NativeValues& values) {
        Offspring offspring{std::make_shared<const Effect>(member(effect))};
        values.read(fields, "inherit", offspring.inherit);
        fields.read("align", offspring.aligned, &Json::boolean);
        const Json* params = fields.find("params");
        for (const Json& param : params != nullptr ? params->members() : std::span<const Json>()) {
            const std::string name = full_variable_name(param.key());
            const auto pass = [&](std::span<const Expression> parts, std::string_view letters) {
                for (std::size_t i = 0; i < parts.size(); ++i) {
                    offspring.params[name + "." + letters[i]] = parts[i];
                }
            };
            if (offspring.effect->defaults.contains(name + ".r")) {
                pass(values.color(param), "rgba");
            } else if (offspring.effect->defaults.contains(name + ".x")) {
                pass(values.vector(param), "xyz");
            } else {
                offspring.params[name] = values.value(param);
            }
        }
        return offspring;
    }

    Library& library_;
    Imported result_;
    VariableUses uses_;
    ImportWork work_;
    std::vector<const Json*> open_; ///< the files that lead to the one being read
    std::size_t members_ = 0;
};

} // namespace

bool is_native_effect(const Json& json) {
    return are_native_keys([&](std::string_view key) { return json.find(key) != nullptr; });
}

bool are_native_keys(const std::function<bool(std::string_view key)>& has) {
    constexpr std::array foreign_keys{"namespace", "compilerOptions"}; // of a pack's UI, and of its scripts
    constexpr std::array native_only_keys{"burst", "rate", "trail", "beam", "emitters", "extends"};
    constexpr std::array typical_keys{"lifetime", "velocity", "gravity", "drag", "blend", "shape", "spin"};
    return std::ranges::none_of(foreign_keys, has) &&
           (std::ranges::any_of(native_only_keys, has) || std::ranges::count_if(typical_keys, has) >= 2);
}

std::string native_name(const Json& json) {
    const Json* name = json.find("name");
    return name != nullptr ? read_name(*name) : "";
}

Imported import_native(const Json& json, Library& library, const Location& /*model*/) {
    return NativeImporter(library).import(json);
}

} // namespace sparkwire
