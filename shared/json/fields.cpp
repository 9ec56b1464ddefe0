#include "shared/json/fields.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace sparkwire {

Fields::Fields(const Json& object, std::string_view what) : object_(object), what_(what) {
    if (!object.is(Json::Kind::object)) {
        object.expected("an object in { }");
    }
}

const Json* Fields::find_even_null(std::string_view key) {
    known_.push_back(key);
    return object_.find(key);
}

const Json* Fields::find(std::string_view key) {
    const Json* field = find_even_null(key);
    return field == nullptr || field->is(Json::Kind::null) ? nullptr : field;
}

const Json& Fields::need(std::string_view key) {
    if (const Json* field = find(key)) {
        return *field;
    }
    for (const Json& member : object_.members()) {
        const std::string meant = suggestion(member.key(), std::array{key});
        if (!meant.empty() && std::ranges::find(known_, member.key()) == known_.end()) {
            throw Error(member.key_where(),
                        fmt::format("{} is not a field of {}{}", quote(member.key()), what_, meant));
        }
    }
    object_.fail(fmt::format("{} needs {}", what_, quote(key)));
}

Warnings Fields::unknown() const {
    Warnings messages;
    for (const Json& member : object_.members()) {
        if (std::ranges::find(known_, member.key()) == known_.end()) {
            messages.push_back(member.key_where().describe(fmt::format(
                "{} is not a field of {}{}", quote(member.key()), what_, suggestion(member.key(), known_))));
        }
    }
    return messages;
}

void Fields::refuse_unknown() const {
    if (const Warnings messages = unknown(); !messages.empty()) {
        throw Error(messages.front());
    }
}

} // namespace sparkwire
