#include "shared/builder/command_builder.hpp"

#include "shared/authority/terms_json.hpp"
#include "shared/engine/float_mode.hpp"
#include "shared/json/fields.hpp"
#include "shared/text/limits.hpp"

#include <fmt/core.h>

#include <cmath>

namespace sparkwire {
namespace {

double finite_for(std::string_view field, double number) {
    if (!std::isfinite(number)) {
        throw Error(fmt::format(R"("{}" must be finite, not {})", field, number));
    }
    return number;
}

} // namespace

CommandBuilder& CommandBuilder::json(std::string_view field, std::string_view value) {
    text_.append(",\"").append(field).append("\":").append(value);
    return *this;
}

CommandBuilder& CommandBuilder::name(std::string_view field, const std::optional<std::string>& value) {
    return value ? text(field, *value) : *this;
}

CommandBuilder& CommandBuilder::whole(std::string_view field, std::optional<std::uint64_t> value) {
    return value ? json(field, std::to_string(*value)) : *this;
}

CommandBuilder& CommandBuilder::real(std::string_view field, std::optional<double> value) {
    return value ? json(field, Amount(finite_for(field, *value)).json()) : *this;
}

CommandBuilder& CommandBuilder::vector(std::string_view field, const std::optional<Float3>& value) {
    const auto part = [&](std::size_t axis) { return finite_for(field, (*value)[axis]); };
    return value ? json(field, Amount{part(0), part(1), part(2)}.json()) : *this;
}

CommandBuilder& CommandBuilder::at(const std::optional<Position>& value) {
    if (!value) {
        return *this;
    }
    place_of(*value);
    return json("at", Amount{(*value)[0], (*value)[1], (*value)[2]}.json());
}

CommandBuilder& CommandBuilder::event(const Event& event) {
    at(event.at).whole("entity", event.entity).name("world", event.world).whole("seed", event.seed);
    vector("normal", event.normal).vector("velocity", event.velocity).whole("count", event.count);
    if (!event.params.empty()) {
        json("params", Amount::object(event.params).json());
    }
    if (event.pattern) {
        json("pattern", event.pattern->json());
    }
    if (event.to != Audience()) {
        json("to", audience_json(event.to));
    }
    if (event.key || !event.predicted_by.empty()) {
        whole("key", event.key).text("predicted_by", event.predicted_by);
    }
    if (!event.json.empty() &&
        !parse_command_line(event.json, limits::script_line_bytes, Location::of_file("(json)"))
             .members()
             .empty()) {
        const std::size_t first = event.json.find('{') + 1;
        text_ += "," + event.json.substr(first, event.json.rfind('}') - first);
    }
    return *this;
}

Command CommandBuilder::read() const {
    const Json command = parse_command_line(text_ + "}", limits::script_line_bytes, {});
    Fields fields(command, "this command");
    return read_command(fields, {});
}

AttitudeChange attitude_of(const Pose& pose) {
    finite_for("yaw", pose.yaw.value_or(0));
    finite_for("pitch", pose.pitch.value_or(0));
    finite_for("roll", pose.roll.value_or(0));
    if (const float scale = pose.scale.value_or(1); !(scale >= 0 && scale <= Attitude::largest_scale)) {
        throw Error(fmt::format(R"("scale" must be from 0 to {}, not {})", Attitude::largest_scale, scale));
    }
    return {{pose.yaw, pose.pitch, pose.roll}, pose.scale, pose.sneaking};
}

std::string checked_name(std::string_view field, const std::string& name) {
    return read_name(
        Json::parse(fmt::format(R"({{"{}":{}}})", field, json_string(name)), {}).members().front());
}

DefineCommand define_command(const std::string& name, std::string_view json) {
    const FloatMode mode;
    DefineCommand command{checked_name("effect", name)};
    command.source =
        parse_command_line(json, limits::effect_file_bytes, Location::of_file("(defined) " + name));
    return command;
}

} // namespace sparkwire
