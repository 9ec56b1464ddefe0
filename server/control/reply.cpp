#include "server/control/reply.hpp"

#include "shared/json/json.hpp"

namespace sparkwire {

Reply Reply::refusal(std::string_view code, std::string_view cause) {
    return Reply{.ok = false}.add("error", json_string(cause)).add("code", json_string(code));
}

Reply& Reply::add(std::string_view key, std::string_view value) {
    members.append(members.empty() ? "\"" : ", \"").append(key).append("\": ").append(value);
    return *this;
}

std::string Reply::json() const {
    return std::string(ok ? R"({"ok": true)" : R"({"ok": false)")
        .append(members.empty() ? "" : ", ")
        .append(members)
        .append("}");
}

} // namespace sparkwire
