// The server's log of what happens to it. Anything that a peer can cause goes through here.
#pragma once

#include <spdlog/common.h>

#include <initializer_list>
#include <string_view>

namespace sparkwire {

struct Fact {
    std::string_view key;
    std::string_view value;
};

/// `event` names the kind of happening, and is a constant. Safe from any thread.
void journal(spdlog::level::level_enum level, std::string_view event, std::string_view message,
             std::initializer_list<Fact> facts = {});

} // namespace sparkwire
