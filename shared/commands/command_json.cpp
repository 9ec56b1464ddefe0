#include "shared/commands/command_fields.hpp"
#include "shared/commands/command_validation.hpp"
#include "shared/commands/terms_json.hpp"
#include "shared/effects/import/native_values.hpp"
#include "shared/platform/content.hpp"
#include "shared/simulation/engine/float_mode.hpp"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/timeline/record.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace sparkwire {
namespace {

/// Half of all ids are left for the emitters that come after a dumped one.
constexpr Id largest_number = derived_id_bit / 2;

Id read_number(const Json& json) {
    if (json.bits() == 0 || json.bits() > largest_number) {
        json.expected(fmt::format("a whole number from 1 to {}", largest_number));
    }
    return json.bits();
}

EmitterHistory read_past(const Json& json) {
    const Frame frame = read_dumped(json);
    if (frame.entries.size() != 1 || !std::holds_alternative<EmitterHistory>(frame.entries[0])) {
        json.fail(R"("past" holds no emitter history)");
    }
    return std::get<EmitterHistory>(frame.entries[0]);
}

EmitterExtent read_extent(const Json& json) {
    const std::span<const Json> parts = json.items(2, 2);
    return {parts[0].whole(1, limits::horizon_seconds * limits::tick_rate), parts[1].whole(0, limits::reach)};
}

Float3 read_triple(const Json& json) {
    const std::span<const Json> parts = json.items(3, 3);
    return {parts[0].real(), parts[1].real(), parts[2].real()};
}

AttitudeChange read_attitude(Fields& fields) {
    AttitudeChange change = read_angles_and_scale(fields);
    fields.read("sneaking", change.sneaking, &Json::boolean);
    return change;
}

GivenTarget read_target(const Json& json) {
    if (json.is(Json::Kind::list)) {
        return {read_position(json)};
    }
    if (!json.is(Json::Kind::object)) {
        return {.anchor = read_name(json)};
    }
    Fields fields(json, "a target");
    GivenTarget target;
    fields.read("at", target.at, read_position);
    fields.read("anchor", target.anchor, read_name);
    fields.read("entity", target.entity, &Json::bits);
    fields.refuse_unknown();
    if (fields.find("at") == nullptr && !target.anchor && !target.entity) {
        json.fail(R"(a target needs "anchor" or "at")");
    }
    return target;
}

void read_model_fields(Fields& fields, AnimationChoice& animation_choice) {
    fields.read("animation", animation_choice.animation, read_name);
    fields.read("loop", animation_choice.loops, &Json::boolean);
    fields.read("hand", animation_choice.hand, [](const Json& json) {
        return choose<AnimationChoice::Hand>(
            json, {{"right", AnimationChoice::Hand::right}, {"left", AnimationChoice::Hand::left}});
    });
}

void read_effect_fields(Fields& fields, EmitOptions& options) {
    fields.read("target", options.target, read_target);
    fields.read("number", options.number, read_number);
    fields.read("past", options.past, read_past);
    fields.read("scope", options.scope, read_number);
    fields.read("extent", options.extent, read_extent);
    EffectOverrides& overrides = options.overrides;
    overrides.turns = options.attitude.degrees != AttitudeChange().degrees;
    fields.read("turn", overrides.turns, &Json::boolean);
    fields.read("count", overrides.count, &Json::real);
    Warnings unused; // only an expression has any, and a command cannot take one
    fields.read("pattern", overrides.pattern, [&](const Json& json) {
        return read_pattern(json, {When::once, unused});
    });
    fields.read("trail", overrides.trail, [&](const Json& json) {
        return read_trail(json, {When::once, unused});
    });
}

/// All but the name of its effect or its model.
EmitCommand read_emitter(Fields& fields, EmitCommand emitter, bool once) {
    EmitOptions& options = emitter.options.edit();
    options.attitude = read_attitude(fields);
    fields.read("at", emitter.at, read_position);
    fields.read("anchor", emitter.anchor, read_name);
    fields.read("world", emitter.world, read_name);
    fields.read("entity", emitter.entity, &Json::bits);
    if (fields.find("key") != nullptr || fields.find("predicted_by") != nullptr) {
        emitter.prediction = {fields.need("key").bits(), read_name(fields.need("predicted_by"))};
    }
    read_play_options(fields, emitter);
    options.animation_choice ? read_model_fields(fields, *options.animation_choice)
                             : read_effect_fields(fields, options);
    if (once) {
        fields.read("delay", options.delay, &Json::real);
    }
    return emitter;
}

EmitterSelector read_selector(Fields& fields) {
    const Json* number = fields.find("number");
    return number != nullptr ? EmitterSelector(read_number(*number))
                             : EmitterSelector(read_name(fields.need("id")));
}

Command read_burst(Fields& fields) {
    BurstCommand burst{read_name(fields.need("id"))};
    fields.read("count", burst.count, &Json::real);
    fields.read("seed", burst.seed, &Json::bits);
    return burst;
}

Command read_set(Fields& fields) {
    SetCommand change{read_name(fields.need("id")), read_params(fields.need("params"))};
    fields.read("extent", change.extent, read_extent);
    return change;
}

Command read_gap(Fields& fields) {
    return GapCommand{fields.need("until").whole(0, limits::last_tick)};
}

Command read_emit(Fields& fields) {
    return read_emitter(fields, {read_name(fields.need("effect"))}, true);
}

Command read_start(Fields& fields) {
    return StartCommand{read_name(fields.need("id")),
                        read_emitter(fields, {read_name(fields.need("effect"))}, false)};
}

Command read_play(Fields& fields) {
    return StartCommand{read_name(fields.need("id")),
                        read_emitter(fields,
                                     {.effect = read_name(fields.need("model")),
                                      .options = EmitOptions{.animation_choice = AnimationChoice()}},
                                     false)};
}

Command read_stop(Fields& fields) {
    fields.find("world"); // an id means the same in every world
    return StopCommand{read_name(fields.need("id"))};
}

Command read_move(Fields& fields) {
    MoveCommand move{read_name(fields.need("id")), read_position(fields.need("at"))};
    fields.read("world", move.world, read_name);
    fields.read("teleport", move.jumps, &Json::boolean);
    fields.read("entity", move.entity, &Json::bits);
    move.attitude = read_attitude(fields);
    return move;
}

Command read_release(Fields& fields) {
    fields.find("world");
    return ReleaseCommand{read_name(fields.need("id"))};
}

Command read_remove(Fields& fields) {
    return RemoveCommand{read_selector(fields)};
}

Command read_clear(Fields& fields) {
    ClearCommand clear;
    // Here null is refused, and not taken for absent: a slip in a game must not empty the default world.
    if (const Json* world = fields.find_even_null("world")) {
        clear.world = read_name(*world);
    }
    fields.read("keep_level", clear.keeps_level, &Json::boolean);
    fields.read("keeps_blocks", clear.keeps_blocks, &Json::boolean);
    return clear;
}

Command read_audience_change(Fields& fields) {
    AudienceCommand change{read_selector(fields), read_audience(fields.need("to"))};
    fields.read("scope", change.scope, read_number);
    fields.read("breaks_trail", change.breaks_trail, &Json::boolean);
    return change;
}

Command read_define(Fields& fields) {
    DefineCommand define{read_name(fields.need("effect")), CullingChange::read(fields)};
    fields.read("preload", define.preload, &Json::boolean);
    fields.read("range", define.culling.range,
                [](const Json& json) { return json.whole(0, limits::view_distance); });
    if (const Json* source = fields.find("as")) {
        define.source = *source;
        return define;
    }
    fields.read("compiled", define.compiled, read_base64);
    fields.read("shown_as", define.shown_as, read_name);
    if (const Json* textures = define.compiled ? fields.find("textures") : nullptr) {
        std::ranges::transform(textures->items(0, limits::textures), std::back_inserter(define.textures),
                               read_base64);
    }
    return define;
}

/// Empty for every viewer.
std::string read_viewer(Fields& fields) {
    const Json* id = fields.find_even_null("id");
    std::string viewer = id != nullptr ? read_name(*id) : "";
    if (id != nullptr && viewer.empty()) {
        id->expected("a viewer's name, or left out for every viewer");
    }
    return viewer;
}

Command read_pin(Fields& fields) {
    PinCommand pin{read_viewer(fields)};
    fields.read("anchor", pin.anchor, read_name);
    if (!pin.anchor) {
        pin.at = read_position(fields.need("at"));
        fields.read("world", pin.world, read_name);
    }
    return pin;
}

Command read_unpin(Fields& fields) {
    return UnpinCommand{read_viewer(fields)};
}

Command read_terms(Fields& fields) {
    Terms terms{read_viewer(fields)};
    if (!terms.viewer.empty()) {
        fields.read("groups", terms.groups, read_names);
    } else if (const Json* groups = fields.find("groups")) {
        groups->fail(R"("groups" needs the "id" of a viewer)");
    }
    fields.read("reset", terms.reset, &Json::boolean);
    terms.settings = read_settings(fields);
    return terms;
}

Command read_marker(Fields& fields) {
    return Marker{read_name(fields.need("name"))};
}

Command read_any_command(Fields& fields, std::span<const std::string_view> other_ops) {
    const FloatMode mode;
    static const std::map<std::string_view, Command (*)(Fields&)> readers({{"emit", read_emit},
                                                                           {"start", read_start},
                                                                           {"play", read_play},
                                                                           {"set", read_set},
                                                                           {"stop", read_stop},
                                                                           {"move", read_move},
                                                                           {"release", read_release},
                                                                           {"remove", read_remove},
                                                                           {"clear", read_clear},
                                                                           {"audience", read_audience_change},
                                                                           {"define", read_define},
                                                                           {"viewer", read_terms},
                                                                           {"marker", read_marker},
                                                                           {"burst", read_burst},
                                                                           {"block", read_block},
                                                                           {"item", read_item},
                                                                           {"blocks", read_blocks},
                                                                           {"chunk", read_chunk},
                                                                           {"unload", read_unload},
                                                                           {"place", read_place},
                                                                           {"carve", read_carve},
                                                                           {"break", read_break},
                                                                           {"attractor", read_attractor},
                                                                           {"collider", read_collider},
                                                                           {"close", read_close},
                                                                           {"restore", read_restore},
                                                                           {"gap", read_gap},
                                                                           {"pin", read_pin},
                                                                           {"unpin", read_unpin}});
    const Json& op = fields.need("op");
    const auto reader = readers.find(op.text());
    if (op.text() == "sight") {
        op.fail(
            R"("sight" is a question and not a command, so ask it on a line of its own on the control port, )"
            "or through the C++ or C API");
    }
    if (reader == readers.end()) {
        std::vector<std::string_view> ops;
        std::ranges::transform(readers, std::back_inserter(ops),
                               [](const auto& entry) { return entry.first; });
        ops.insert(ops.end(), other_ops.begin(), other_ops.end());
        op.fail(R"("op" cannot be )" + quote(op.text()) + suggestion_or_choices(op.text(), ops));
    }
    Command command = reader->second(fields);
    fields.refuse_unknown();
    try {
        validate(command);
    } catch (const FieldError& error) {
        const Json* field = fields.peek(error.field());
        (field != nullptr ? *field : op).fail(error.what());
    }
    return command;
}

constexpr std::string_view only_for_dumps = R"( is only for scripts that "sparkwire log dump" has written)";

void refuse_dumped_fields(const Fields& fields) {
    for (const char* name : {"number", "past", "scope", "extent", "breaks_trail", "compiled", "textures",
                             "shown_as", "keeps_blocks"}) {
        if (const Json* field = fields.peek(name)) {
            throw Error(field->key_where(), quote(name).append(only_for_dumps));
        }
    }
}

} // namespace

Audience read_audience(const Json& json) {
    if (!json.is(Json::Kind::object)) {
        if (!json.is(Json::Kind::text) || json.text() != "everyone") {
            json.expected(R"("everyone", or an object such as {"viewers": ["ana"]})");
        }
        return {};
    }
    Fields fields(json, "an audience");
    Audience audience{.listed = json.find("viewers") != nullptr || json.find("groups") != nullptr};
    fields.read("viewers", audience.viewers, read_names);
    fields.read("groups", audience.groups, read_names);
    fields.read("except", audience.except, read_names);
    fields.refuse_unknown();
    if (!audience.listed && fields.find("except") == nullptr) {
        json.fail(R"(an audience needs "viewers", "groups" or "except")");
    }
    return audience;
}

AttitudeChange read_angles_and_scale(Fields& fields) {
    AttitudeChange change;
    fields.read("yaw", change.degrees[0], &Json::real);
    fields.read("pitch", change.degrees[1], &Json::real);
    fields.read("roll", change.degrees[2], &Json::real);
    fields.read("scale", change.scale, &Json::real);
    return change;
}

Bytes read_base64(const Json& json) {
    std::optional<Bytes> bytes = from_base64(json.text());
    if (!bytes || bytes->size() > limits::asset_bytes) {
        json.expected(fmt::format("base64 of at most {} MiB", limits::asset_bytes / limits::mebibyte));
    }
    return std::move(*bytes);
}

Frame read_dumped(const Json& json) {
    RecordReader records;
    records.feed(read_base64(json));
    try {
        std::optional<Record> record = records.next();
        if (!record || !std::holds_alternative<Frame>(*record)) {
            throw Error("it holds no frame");
        }
        return std::get<Frame>(std::move(*record));
    } catch (const Error& error) {
        json.fail(std::string(R"("past" is not as "sparkwire log dump" wrote it: )") + error.what());
    }
}

Position read_position(const Json& json) {
    Position position;
    std::ranges::transform(json.items(3, 3), position.begin(), &Json::number);
    return position;
}

float read_real(const Json& json, float least, float most) {
    if (json.real() < least || json.real() > most) {
        json.expected(fmt::format("from {} to {}", least, most));
    }
    return json.real() + 0.0F; // which turns -0 into the 0 that a reader would decode
}

Parameters read_params(const Json& json) {
    Parameters params;
    for (const Json& member : json.members()) {
        params.emplace_back(member.key(), member);
    }
    return params;
}

void read_play_options(Fields& fields, EmitCommand& emitter) {
    fields.read("seed", emitter.seed, &Json::bits);
    // Here null is refused, and not taken for absent: a slip in a game must not make a private effect public.
    if (const Json* audience = fields.find_even_null("to")) {
        emitter.options.edit().audience = read_audience(*audience);
    }
    fields.read("params", emitter.params, read_params);
    fields.read("velocity", emitter.options.edit().overrides.velocity,
                [](const Json& json) { return constant_expression(read_triple(json)); });
    fields.read("normal", emitter.normal, read_triple);
    fields.read("rotation", emitter.options.edit().overrides.rotation, &Json::real);
}

Json parse_command_line(std::string_view line, std::size_t limit, const Location& where) {
    if (line.size() > limit) {
        throw Error(where, fmt::format("the line is over {} bytes long", limit));
    }
    return Json::parse(line, where);
}

Command read_command(const Json& json) {
    Fields fields(json, "this command");
    fields.find("tick");
    return read_command(fields, {});
}

Command read_script_command(Fields& fields) {
    fields.find("tick");
    return read_any_command(fields, {});
}

Command read_command(Fields& fields, std::span<const std::string_view> other_ops) {
    if (const Json& op = fields.need("op"); op.text() == "restore" || op.text() == "gap") {
        op.fail(quote(op.text()).append(only_for_dumps));
    }
    refuse_dumped_fields(fields);
    return read_any_command(fields, other_ops);
}

void read_more_fields(const Json& json, EmitCommand& emitter, bool once) {
    Fields fields(json, "this command");
    refuse_dumped_fields(fields);
    emitter = read_emitter(fields, std::move(emitter), once);
    fields.refuse_unknown();
}

} // namespace sparkwire
