// What commands leave behind under an id, until another command ends it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <string>
#include <vector>

namespace sparkwire {

/// Whoever gave the command that made a handle.
using Owner = std::uint64_t;
inline constexpr Owner no_owner = 0;

/// The process that the server is in. Its handles are objects, which no successor could have.
inline constexpr Owner host_owner = ~Owner{0};

/// Where a command comes from.
struct Provenance {
    Provenance(Owner whose = no_owner, std::string_view json = {}) : owner(whose), text(json) {}

    Owner owner;
    /// The command as JSON, if a successor may have to read it again.
    std::string_view text;
};

/// Each list is in order.
struct Handles {
    std::vector<std::string> emitters;
    std::vector<std::string> models;
    std::vector<std::string> anchors;
    std::vector<std::string> attractors;
    std::vector<std::string> colliders;

    [[nodiscard]] std::size_t size() const {
        return emitters.size() + models.size() + anchors.size() + attractors.size() + colliders.size();
    }

    /// The ids that `later` lacks.
    [[nodiscard]] std::vector<std::string> ended_by(const Handles& later) const {
        std::vector<std::string> ids;
        for (const auto kind : {&Handles::emitters, &Handles::models, &Handles::attractors,
                                &Handles::colliders, &Handles::anchors}) {
            std::ranges::set_difference(this->*kind, later.*kind, std::back_inserter(ids));
        }
        return ids;
    }
};

} // namespace sparkwire
