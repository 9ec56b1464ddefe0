// What a game holds of the things that it has made on a server.
//
// A handle ends its thing when it is destroyed. It is stale once it has been moved from or ended, or its
// anchor has been released, its world cleared or its server stopped. Using it then throws an Error, and
// changes nothing. Handles may outlive their server, and no call on one waits for it.
#pragma once

#include "sparkwire/event.hpp"
#include "sparkwire/geometry.hpp"

#include <map>
#include <memory>
#include <string_view>

namespace sparkwire {

class Registry;
struct KnownEffect;

/// An effect that one server has loaded. It can be copied, and follows its name if that is defined again.
class EffectHandle {
    friend class Registry;

    std::uint64_t server_ = 0;
    const KnownEffect* effect_ = nullptr;
};

/// An effect, by its handle or its name. The first use of a name waits for the server to load it.
class EffectRef {
public:
    EffectRef(const EffectHandle& handle) : handle_(handle) {}
    EffectRef(std::string_view name) : name_(name) {}
    EffectRef(const std::string& name) : name_(name) {}
    EffectRef(const char* name);

private:
    friend class Server;

    EffectHandle handle_;
    std::optional<std::string_view> name_;
};

class Handle {
public:
    Handle(Handle&& other) noexcept;
    Handle& operator=(Handle&& other) noexcept;

    /// False if it is stale.
    explicit operator bool() const;

    /// Its "id" in a command for `Server::submit`.
    [[nodiscard]] std::string id() const;

    /// Ends it now. An emitter makes no more particles, and those in the air live on. An anchor takes with it
    /// all that follows it.
    void release();

protected:
    Handle() = default;
    ~Handle();

    /// Throws an Error if it is empty.
    [[nodiscard]] Registry& registry() const;
    [[nodiscard]] std::uint64_t number() const { return number_; }

private:
    friend class Registry;
    friend struct AnchorRef;

    std::shared_ptr<Registry> registry_;
    std::uint64_t number_ = 0;
};

/// Something that has a place and an audience.
class PlacedHandle : public Handle {
public:
    /// Not for what follows an anchor. False if the tick was too full to take it.
    bool move(const Pose& pose);

    /// The same, but it leaves no trail on the way, and may change world.
    bool teleport(const Pose& pose, const std::optional<std::string>& world = std::nullopt);

    /// Changes whom it is addressed to; for an anchor, all that is on it now.
    void address(const Audience& to);

protected:
    PlacedHandle() = default;
};

/// A moving place, which emitters, trails, attractors, colliders and models can follow.
class AnchorHandle : public PlacedHandle {
public:
    AnchorHandle() = default;
};

/// An emitter or a model.
class PlayingHandle : public PlacedHandle {
public:
    /// Changes these parameters, such as `{{"size", 2}}`, and keeps the others. False if the tick was too
    /// full to take it. If the effect refuses a value, `ServerSettings::on_failure` is told.
    bool set(const Amount::Members& params);

    /// The same, from an object such as `R"({"size": 2})"`.
    bool set_json(std::string_view params);

protected:
    PlayingHandle() = default;
};

/// An emitter or a trail.
class EmitterHandle : public PlayingHandle {
public:
    EmitterHandle() = default;

    /// Plays its effect once more, as an event. False if the server is too busy.
    bool burst(std::optional<std::uint32_t> count = std::nullopt);

    /// Ends it, and takes its particles away at once.
    void remove();
};

class ModelHandle : public PlayingHandle {
public:
    ModelHandle() = default;

    /// Changes to this animation, from its start. It waits for the server to load one that is new to it.
    void play(const std::string& animation);
};

/// docs/reference/world.md describes the fields. Of an open attractor, those that are left out stay as they
/// were.
struct AttractorSettings {
    std::optional<Position> at; ///< from the anchor, if there is one
    AnchorRef anchor;
    std::optional<std::string> world;
    std::optional<float> radius;        ///< blocks; a new one needs it
    std::optional<float> strength;      ///< blocks a second squared, negative to repel; a new one needs it
    std::optional<std::string> falloff; ///< "constant", "linear" or "inverse_square"
    std::optional<float> max_acceleration;
    std::optional<std::uint32_t> channels;
    std::optional<Audience> to; ///< unless that is everyone, only emitters with the same `to` feel it
};

class AttractorHandle : public Handle {
public:
    AttractorHandle() = default;

    void change(const AttractorSettings& settings);
};

/// docs/reference/colliders.md describes the fields. Of an open collider, those that are left out stay as
/// they were.
struct ColliderSettings {
    std::optional<ColliderGeometry> shape; ///< a new one needs it
    std::optional<Position> at;            ///< in the anchor's axes, if there is one
    std::optional<float> yaw;              ///< the angles are as in a `Pose`
    std::optional<float> pitch;
    std::optional<float> roll;
    std::optional<float> scale;
    AnchorRef anchor;
    std::optional<std::string> world;
    std::optional<std::string> surface;
    std::optional<std::map<std::string, std::string>> surfaces; ///< by material
    std::optional<Audience> to; ///< unless that is everyone, only emitters with the same `to` meet it
};

class ColliderHandle : public Handle {
public:
    ColliderHandle() = default;

    /// It reads and cuts a new mesh as `Server::collider` does, and waits for the server to find a file.
    void change(const ColliderSettings& settings);
};

} // namespace sparkwire
