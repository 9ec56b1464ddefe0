#include "shared/authority/command.hpp"

#include "shared/expression/parser.hpp"
#include "shared/json/fields.hpp"
#include "shared/text/limits.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace sparkwire {
namespace {

/// Games number their entities, so a number serves as a name.
std::string read_name(const Json& json) {
    return json.is(Json::Kind::number) ? std::to_string(static_cast<std::int64_t>(json.bits())) : json.text();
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
    EmitCommand emitter{.effect = fields.need("effect").text()};
    fields.read("at", emitter.at, read_position);
    fields.read("anchor", emitter.anchor, read_name);
    fields.read("seed", emitter.seed, &Json::bits);
    fields.read("world", emitter.world, read_name);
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

} // namespace

Json parse_command_line(std::string_view line, const Location& where) {
    if (line.size() > limits::command_bytes) {
        throw Error(where, fmt::format("the line is over {} bytes long", limits::command_bytes));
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
                                                                       {"release", read_release}});
    Command command = read(fields);
    fields.refuse_unknown();
    return command;
}

} // namespace sparkwire
