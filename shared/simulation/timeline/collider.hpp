// The entries that make up colliders.
#pragma once

#include "shared/simulation/timeline/attitude.hpp"
#include "shared/simulation/timeline/geometry.hpp"
#include "shared/simulation/timeline/world.hpp"

namespace sparkwire {

/// Colliders may need this piece of a mesh from now on, so a reader fetches and keeps its asset.
struct MeshPiece {
    ContentHash hash{};
    bool is_forgotten = false; ///< none needs it any more
    AssetHolds holds;
    bool operator==(const MeshPiece&) const = default;
};

struct PieceReference {
    ContentHash hash{};
    ShapeBounds bounds; ///< they tell who needs the piece, without its asset
    bool operator==(const PieceReference&) const = default;
};

/// What stays the same while a collider moves.
struct ColliderBody {
    std::string world;
    RoundedBox solid; ///< unless it has pieces
    std::vector<PieceReference> pieces;
    std::optional<std::string> surface;
    std::map<std::string, std::string> surfaces; ///< by material
    /// Its pose in the axes of what carries it.
    Place offset;
    Attitude attitude;
    /// It converts a file's units, so it is finer than an attitude's. It is 0, or at least `least_scale`.
    float scale = 1;
    static constexpr float least_scale = 1e-9F;

    /// A solid's one material has the empty name.
    [[nodiscard]] const std::string& surface_of(const std::string& material) const;
    bool operator==(const ColliderBody&) const = default;
};

/// A body, or none. It is a value, but copies share their memory.
class SharedBody {
public:
    SharedBody() = default;
    explicit SharedBody(ColliderBody body);

    [[nodiscard]] const ColliderBody* get() const { return body_.get(); }
    const ColliderBody& operator*() const { return *body_; }
    const ColliderBody* operator->() const { return get(); }
    explicit operator bool() const { return body_ != nullptr; }

    /// No part of it is more blocks than this from what carries it, at a scale of 1.
    [[nodiscard]] float radius() const { return body_->radius; }

    bool operator==(const SharedBody& other) const {
        return body_ == other.body_ || (body_ && other.body_ && **this == *other);
    }

private:
    struct Measured : ColliderBody {
        float radius = 0;
    };

    std::shared_ptr<const Measured> body_;
};

/// A collider opens, changes or, with no body, closes.
struct Collider {
    Id id = 0;
    SharedBody body;
    /// Of what carries it: its anchor, or else itself.
    Place place;
    Attitude attitude;
    bool jumps = false; ///< it did not pass through the poses between
    StampedAudience audience;

    [[nodiscard]] bool is_open() const { return static_cast<bool>(body); }
    [[nodiscard]] Collider closed() const { return {id}; }
    /// Of one that is open.
    [[nodiscard]] const std::string& world_name() const { return body->world; }

    /// It sweeps from that state to this one. A new audience never learns where it has come from.
    [[nodiscard]] bool continues(const Collider& before) const {
        return !jumps && is_open() && before.is_open() && audience.scope() == before.audience.scope();
    }
    /// Only the pose of what carries it has changed.
    [[nodiscard]] bool is_move_of(const Collider& before) const {
        return is_open() && body == before.body && audience == before.audience;
    }
    bool operator==(const Collider&) const = default;
};

/// A `Collider` that is a move of the one before.
struct ColliderMove {
    Id id = 0;
    Place place;
    bool jumps = false;
    Attitude attitude;
    bool operator==(const ColliderMove&) const = default;
};

using ColliderHistory = StateHistory<Collider>;

/// Blocks from a collider within which a particle's middle may be as it touches that.
inline constexpr std::int32_t collider_margin = 6;

/// The cells from which particles can touch an open collider, however it is turned.
CellBox extent_of(const Collider& collider);

} // namespace sparkwire
