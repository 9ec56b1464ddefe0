#include "shared/authority/command.hpp"

#include "shared/asset/content.hpp"
#include "shared/expression/parser.hpp"
#include "shared/json/fields.hpp"
#include "shared/text/limits.hpp"
#include "shared/text/number.hpp"
#include "shared/timeline/record.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace sparkwire {
namespace {

/// Games number their entities, so a number serves as a name.
std::string read_name(const Json& json) {
    std::string name =
        json.is(Json::Kind::number) ? std::to_string(static_cast<std::int64_t>(json.bits())) : json.text();
    if (name.size() > limits::name_bytes || name.find('\0') != std::string::npos) {
        json.expected(fmt::format("a name of at most {} bytes, none of them NUL", limits::name_bytes));
    }
    return name;
}

/// A list of names, or one by itself.
Names read_names(const Json& json) {
    Names names;
    for (const Json& name :
         json.is(Json::Kind::list) ? json.items(0, limits::audience_names) : std::span(&json, 1)) {
        if (names.emplace_back(read_name(name)).empty()) {
            name.expected("a name that is not empty");
        }
    }
    std::ranges::sort(names);
    return names;
}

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

Bytes read_base64(const Json& json) {
    std::optional<Bytes> bytes = from_base64(json.text());
    if (!bytes || bytes->size() > limits::asset_bytes) {
        json.expected(fmt::format("base64 of at most {} MiB", limits::asset_bytes / limits::mebibyte));
    }
    return std::move(*bytes);
}

Id read_number(const Json& json) {
    if (json.bits() == 0 || json.bits() > INT64_MAX) {
        json.expected("a whole number above 0");
    }
    return json.bits();
}

Story read_past(const Json& json) {
    RecordReader records;
    records.feed(read_base64(json));
    try {
        const std::optional<Record> record = records.next();
        const Frame* frame = record ? std::get_if<Frame>(&*record) : nullptr;
        if (frame == nullptr || frame->entries.size() != 1 ||
            !std::holds_alternative<Story>(frame->entries[0])) {
            throw Error("it holds no story");
        }
        return std::get<Story>(frame->entries[0]);
    } catch (const Error& error) {
        json.fail(std::string(R"("past" is not as "sparkwire log dump" wrote it: )") + error.what());
    }
}

Position read_position(const Json& json) {
    Position position;
    std::ranges::transform(json.items(3, 3), position.begin(), &Json::number);
    return position;
}

/// {"color": {"r": 1}} sets variable.color.r.
void read_params(const Json& json, const std::string& prefix, std::map<std::string, float>& params) {
    for (const Json& member : json.members()) {
        const std::string name = prefix + member.key();
        if (name.size() > limits::name_bytes) {
            throw Error(member.key_where(),
                        fmt::format("a name can be {} bytes long at most", limits::name_bytes));
        }
        if (member.is(Json::Kind::object)) {
            read_params(member, name + ".", params);
        } else if (member.is(Json::Kind::boolean)) {
            params[full_variable_name(name)] = member.boolean() ? 1 : 0;
        } else if (member.is(Json::Kind::number)) {
            params[full_variable_name(name)] = member.real();
        } else {
            member.expected(R"(a number, or an object of numbers such as {"x": 1, "y": 0})");
        }
    }
}

EmitCommand read_emitter(Fields& fields) {
    EmitCommand emitter{.effect = read_name(fields.need("effect"))};
    fields.read("at", emitter.at, read_position);
    fields.read("anchor", emitter.anchor, read_name);
    fields.read("seed", emitter.seed, &Json::bits);
    fields.read("world", emitter.world, read_name);
    // Here null is refused, and not taken for absent: a slip in a game must not make a private effect public.
    if (const Json* audience = fields.find_even_null("to")) {
        emitter.audience = read_audience(*audience);
    }
    fields.read("number", emitter.number, read_number);
    fields.read("past", emitter.past, read_past);
    if (const Json* params = fields.find("params")) {
        read_params(*params, "", emitter.params);
    }
    return emitter;
}

Command read_emit(Fields& fields) {
    return read_emitter(fields);
}

Command read_start(Fields& fields) {
    return StartCommand{read_name(fields.need("id")), read_emitter(fields)};
}

Command read_stop(Fields& fields) {
    fields.find("world"); // an id means the same in every world
    return StopCommand{read_name(fields.need("id"))};
}

Command read_move(Fields& fields) {
    MoveCommand move{read_name(fields.need("id")), read_position(fields.need("at"))};
    fields.read("world", move.world, read_name);
    return move;
}

Command read_release(Fields& fields) {
    fields.find("world");
    return ReleaseCommand{read_name(fields.need("id"))};
}

Command read_remove(Fields& fields) {
    const Json* number = fields.find("number");
    return number != nullptr ? RemoveCommand{read_number(*number)}
                             : RemoveCommand{read_name(fields.need("id"))};
}

Command read_audience_change(Fields& fields) {
    return AudienceCommand{read_name(fields.need("id")), read_audience(fields.need("to"))};
}

Command read_define(Fields& fields) {
    DefineCommand define{read_name(fields.need("effect")), StandingChange::read(fields)};
    if (const Json* source = fields.find("as")) {
        define.source = *source;
        return define;
    }
    fields.read("compiled", define.compiled, read_base64);
    if (const Json* textures = define.compiled ? fields.find("textures") : nullptr) {
        std::ranges::transform(textures->items(0, 1), std::back_inserter(define.textures), read_base64);
    }
    return define;
}

std::uint32_t read_cap(const Json& json, std::uint32_t least) {
    return json.is(Json::Kind::text) && json.text() == "none" ? no_cap : json.whole(least, no_cap);
}

Command read_terms(Fields& fields) {
    Terms terms;
    if (const Json* id = fields.find_even_null("id")) {
        terms.viewer = read_name(*id);
        if (terms.viewer.empty()) {
            id->expected("a viewer's name, or left out for every viewer");
        }
        fields.read("groups", terms.groups, read_names);
    }
    fields.read("reset", terms.reset, &Json::boolean);
    const auto read = [&](std::string_view key, Setting setting, auto convert) {
        if (const Json* json = fields.find(key)) {
            terms.settings[setting] = static_cast<std::uint32_t>(std::invoke(convert, *json));
        }
    };
    const auto count = [](const Json& json) { return read_cap(json, 0); };
    read("budget", Setting::budget, count);
    read("emitter_budget", Setting::emitter_budget, count);
    read("byte_rate", Setting::byte_rate,
         [](const Json& json) { return read_cap(json, limits::least_byte_rate); });
    read("off", Setting::off, &Json::boolean);
    read("film", Setting::film, &Json::boolean);
    read("policy", Setting::policy, [](const Json& json) {
        return choose<int>(json, {{policy_names[0], 0}, {policy_names[1], 1}, {policy_names[2], 2}});
    });
    for (std::size_t layer = 0; layer < layer_count; ++layer) {
        read("layer_budget", layer_setting(layer), count);
    }
    if (const Json* budgets = fields.find("layer_budgets")) {
        for (const Json& budget : budgets->members()) {
            const std::size_t layer = parse_number<std::size_t>(budget.key()).value_or(layer_count);
            if (layer >= layer_count) {
                throw Error(budget.key_where(),
                            fmt::format("a layer is a number from 0 to {}", layer_count - 1));
            }
            terms.settings[layer_setting(layer)] = count(budget);
        }
    }
    return terms;
}

Command read_marker(Fields& fields) {
    return Marker{read_name(fields.need("name"))};
}

} // namespace

Json parse_command_line(std::string_view line, std::size_t limit, const Location& where) {
    if (line.size() > limit) {
        throw Error(where, fmt::format("the line is over {} bytes long", limit));
    }
    return Json::parse(line, where);
}

Command read_command(const Json& json) {
    Fields fields(json, "this command");
    fields.find("tick");
    const auto read = choose<Command (*)(Fields&)>(fields.need("op"), {{"emit", read_emit},
                                                                       {"start", read_start},
                                                                       {"stop", read_stop},
                                                                       {"move", read_move},
                                                                       {"release", read_release},
                                                                       {"remove", read_remove},
                                                                       {"audience", read_audience_change},
                                                                       {"define", read_define},
                                                                       {"viewer", read_terms},
                                                                       {"marker", read_marker}});
    Command command = read(fields);
    fields.refuse_unknown();
    return command;
}

} // namespace sparkwire
