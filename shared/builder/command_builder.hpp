// Writes a command as JSON and reads that, so that a call in C++ is checked exactly as a line of a script is.
#pragma once

#include "shared/authority/command.hpp"
#include "sparkwire/event.hpp"

namespace sparkwire {

/// Every function throws an Error that names the field and the cause.
class CommandBuilder {
public:
    explicit CommandBuilder(std::string_view op) : text_(R"({"op":)" + json_string(op)) {}

    CommandBuilder& text(std::string_view field, std::string_view value) {
        return json(field, json_string(value));
    }
    CommandBuilder& json(std::string_view field, std::string_view value);

    // Each of these leaves the field out if there is no value.
    CommandBuilder& name(std::string_view field, const std::optional<std::string>& value);
    CommandBuilder& whole(std::string_view field, std::optional<std::uint64_t> value);
    CommandBuilder& real(std::string_view field, std::optional<double> value);
    CommandBuilder& vector(std::string_view field, const std::optional<Float3>& value);
    CommandBuilder& at(const std::optional<Position>& value);

    /// All but its anchor.
    CommandBuilder& event(const Event& event);

    [[nodiscard]] Command read() const;

private:
    std::string text_;
};

/// Each throws an Error as above.
AttitudeChange attitude_of(const Pose& pose);
std::string checked_name(std::string_view field, const std::string& name);
DefineCommand define_command(const std::string& name, std::string_view json);

} // namespace sparkwire
