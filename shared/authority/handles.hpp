// What commands leave behind under an id, until another command ends it.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sparkwire {

/// Whoever gave the command that made a handle.
using Owner = std::uint64_t;
inline constexpr Owner no_owner = 0;

/// Each list is in order.
struct Handles {
    std::vector<std::string> emitters;
    std::vector<std::string> models;
    std::vector<std::string> anchors;
    std::vector<std::string> attractors;

    [[nodiscard]] std::size_t size() const {
        return emitters.size() + models.size() + anchors.size() + attractors.size();
    }
};

} // namespace sparkwire
