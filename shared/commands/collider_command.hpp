// The command that places a collider.
#pragma once

#include "shared/effects/json/json.hpp"
#include "shared/effects/meshes/encoded_mesh.hpp"
#include "shared/simulation/timeline/attitude_change.hpp"
#include "sparkwire/audience.hpp"
#include "sparkwire/geometry.hpp"

#include <map>

namespace sparkwire {

/// The JSON is the name of a mesh's file, which the catalogue finds.
using ColliderShape = std::variant<RoundedBox, EncodedMesh, Json>;

/// Rounds a shape, and cuts any arrays into pieces. Throws an Error that names the cause, but no place.
ColliderShape collider_shape(const ColliderGeometry& geometry);

/// Opens a collider, or changes what is given of one that is open.
struct ColliderCommand {
    std::string id;
    std::optional<ColliderShape> shape;
    std::optional<Position> at; ///< in the anchor's axes, if there is one
    AttitudeChange attitude;    ///< the same
    std::optional<std::string> anchor;
    std::optional<std::string> world;
    std::optional<std::string> surface;
    /// By material. One that is not listed has `surface`, or without that its own name.
    std::optional<std::map<std::string, std::string>> surfaces;
    std::optional<Audience> audience;
    bool jumps = false; ///< it pushes nothing on its way to a new pose
};

} // namespace sparkwire
