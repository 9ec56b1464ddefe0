#include "shared/simulation/timeline/stored_size.hpp"

#include "shared/simulation/timeline/packed.hpp"

namespace sparkwire {

namespace {

/// A string's length, its end, its padding and the reference to it.
constexpr std::size_t string_overhead = 12;

/// In a log, to each asset.
constexpr std::size_t pointer_bytes = 80;

std::size_t stored_size(const std::string& text) {
    return text.empty() ? 0 : string_overhead + text.size();
}

std::size_t stored_size(const Names& names) {
    std::size_t bytes = 0;
    for (const std::string& name : names) {
        bytes += string_overhead + name.size();
    }
    return bytes;
}

template <class Change>
std::size_t stored_size(const std::vector<Dated<Change>>& changes) {
    std::size_t bytes = 0;
    for (const Dated<Change>& dated : changes) {
        bytes += sparkwire::stored_size(dated.change);
    }
    return bytes;
}

std::size_t stored_size(const EmitterHistory& history) {
    std::size_t bytes = sparkwire::stored_size(history.start) +
                        history.parameter_changes.size() * parameter_change_size +
                        (history.checkpoint ? sparkwire::stored_size(*history.checkpoint) : 0);
    for (const AudienceChange& change : history.audience_changes) {
        bytes += least_stored_size + (change.checkpoint ? sparkwire::stored_size(*change.checkpoint) : 0);
    }
    return bytes;
}

} // namespace

std::size_t stored_size(const Audience& audience) {
    return least_stored_size + stored_size(audience.viewers) + stored_size(audience.groups) +
           stored_size(audience.except);
}

std::size_t stored_size(const Sample& before, const Sample& sample) {
    thread_local Bytes packed;
    packed.clear();
    put_sample(packed, before, sample);
    return std::max(packed.size(), sizeof(Sample) / 4);
}

std::size_t stored_size(const Path& path) {
    std::size_t bytes = 0;
    for (std::size_t i = 0; i < path.size(); ++i) {
        bytes += stored_size(i != 0 ? path[i - 1] : Sample(), path[i]);
    }
    return bytes;
}

std::size_t stored_size(const Checkpoint& checkpoint) {
    std::size_t bytes = 0;
    for (const PartState& state : checkpoint) {
        bytes +=
            least_stored_size + state.row.size() * sizeof(state.row[0]) + pack_deaths(state.deaths).size();
    }
    return bytes;
}

// A start reserves room for its `EmitterHistory` and, for each anchor that it has, the beginning of a path.
std::size_t stored_size(const Start& start) {
    return (start.anchor != 0 ? 224 : 112) + (start.attitude != Attitude() ? 12 : 0) +
           (start.entity ? 12 : 0) + (start.extent ? 40 : 0) + (start.target ? 176 : 0) +
           stored_size(start.world) + start.arguments.size() * sizeof(Argument) +
           (start.prediction ? 12 + stored_size(start.prediction->viewer) : 0);
}

std::size_t stored_size(const SetParameters& change) {
    return least_stored_size + change.arguments.size() * sizeof(Argument);
}

std::size_t stored_size(const Terms& terms) {
    return least_stored_size + stored_size(terms.viewer) + terms.settings.size() * 8 +
           (terms.groups ? stored_size(*terms.groups) : 0);
}

// In a log it comes with a pointer to its texture.
std::size_t stored_size(const BlockType& type) {
    return 4 * least_stored_size + stored_size(type.name) + stored_size(type.medium) +
           type.solids.size() * sizeof(Solid) +
           (type.ambient ? least_stored_size + type.ambient->arguments.size() * sizeof(Argument) : 0);
}

std::size_t stored_size(const Edit& edit) {
    return least_stored_size + (edit.carve ? 24 : 0) + stored_size(edit.world) +
           edit.runs.size() * sizeof(Run);
}

// An attractor's history has a header too, which the state that closes it pays for.
std::size_t stored_size(const Attractor& attractor) {
    return least_stored_size + (attractor.radius == 0 ? 40 : 8) + stored_size(attractor.world);
}

// It pays for the headers of its history and of its moves.
std::size_t stored_size(const Collider& collider) {
    if (!collider.is_open()) {
        return 2 * least_stored_size;
    }
    const ColliderBody& body = *collider.body;
    std::size_t bytes = 5 * least_stored_size + stored_size(body.world) +
                        stored_size(body.surface.value_or("")) + body.pieces.size() * sizeof(PieceReference);
    for (const auto& [material, surface] : body.surfaces) {
        bytes += 4 * string_overhead + material.size() + surface.size();
    }
    return bytes;
}

std::size_t stored_size(const MeshPiece& /*piece*/) {
    return least_stored_size + pointer_bytes;
}

std::size_t stored_size(const Entry& entry) {
    const Cases cases{
        [](const Define& define) {
            return 2 * least_stored_size + stored_size(define.name) +
                   (1 + define.textures.size()) * (sizeof(ContentHash) + pointer_bytes);
        },
        [](const Marker& marker) { return least_stored_size + stored_size(marker.name); },
        [](const Clear& clear) { return least_stored_size + stored_size(clear.world); },
        [](const Preload& preload) { return least_stored_size + stored_size(preload.world.value_or("")); },
        [](const Pin& pin) {
            return least_stored_size + stored_size(pin.viewer) +
                   (pin.location ? stored_size(pin.location->world) : 0);
        },
        [](const ViewerGrant& given) {
            return stored_size(Terms{given.viewer, false, given.grant.settings, given.grant.groups}) +
                   stored_size(given.grant.worlds.value_or(Names()));
        },
        [](const ChunkHistory& history) {
            return least_stored_size + stored_size(history.world) + history.blocks.size() * sizeof(Run) +
                   stored_size(history.edits);
        },
        [](const AttractorHistory& history) { return least_stored_size + stored_size(history.states); },
        [](const ColliderHistory& history) {
            std::size_t bytes = least_stored_size;
            for (std::size_t i = 0; i < history.states.size(); ++i) {
                bytes += stored_size(std::span(history.states), i);
            }
            return bytes;
        },
        []<class Other>(const Other& other) {
            if constexpr (std::is_trivially_copyable_v<Other> || std::is_same_v<Other, Readdress>) {
                return least_stored_size;
            } else {
                return stored_size(other);
            }
        }};
    return std::visit(cases, entry);
}

} // namespace sparkwire
