// An answer on the control port.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace sparkwire {

struct Reply {
    bool ok = true;
    /// Those besides "ok", as JSON without the braces.
    std::string members;

    /// `code` is for programs, and `cause` for people.
    static Reply refusal(std::string_view code, std::string_view cause);

    /// Adds a member, whose `value` is JSON.
    Reply& add(std::string_view key, std::string_view value);
    Reply& add(std::string_view key, std::uint64_t value) { return add(key, std::to_string(value)); }

    [[nodiscard]] std::string json() const;
};

} // namespace sparkwire
