#include "server/api/registry.hpp"

#include <utility>

namespace sparkwire {

AnchorRef::AnchorRef(const AnchorHandle& anchor) : number(anchor.number_) {}

EffectRef::EffectRef(const char* name)
    : name_(name != nullptr ? name : throw Error("an effect's name cannot be a null pointer")) {}

Handle::Handle(Handle&& other) noexcept
    : registry_(std::move(other.registry_)), number_(std::exchange(other.number_, 0)) {}

Handle& Handle::operator=(Handle&& other) noexcept {
    Handle old(std::move(other));
    registry_.swap(old.registry_);
    std::swap(number_, old.number_);
    return *this;
}

Handle::~Handle() {
    if (registry_) {
        registry_->end(number_, false);
    }
}

Handle::operator bool() const {
    return registry_ && registry_->has(number_);
}

std::string Handle::id() const {
    return id_of_handle(number_);
}

Registry& Handle::registry() const {
    if (!registry_) {
        Registry::refuse_stale();
    }
    return *registry_;
}

// NOLINTBEGIN(readability-make-member-function-const): each changes what the handle stands for

void Handle::release() {
    if (!registry().end(number_, false)) {
        Registry::refuse_stale();
    }
}

bool PlacedHandle::move(const Pose& pose) {
    return registry().move(number(),
                           {id(), checked_position(pose.at), std::nullopt, false, AttitudeChange::of(pose)});
}

bool PlacedHandle::teleport(const Pose& pose, const std::optional<std::string>& world) {
    return registry().move(number(),
                           {id(), checked_position(pose.at), world, true, AttitudeChange::of(pose)});
}

void PlacedHandle::address(const Audience& to) {
    registry().change(number(), AudienceCommand{id(), normalised(to)});
}

bool PlayingHandle::set(const Amount::Members& params) {
    return registry().set(number(), SetCommand{id(), parameters_from(params)});
}

bool PlayingHandle::set_json(std::string_view params) {
    return registry().set(number(), SetCommand{id(), parameters_in_json(params)});
}

bool EmitterHandle::burst(std::optional<std::uint32_t> count) {
    BurstCommand command{id()};
    if (count) {
        command.count = static_cast<float>(*count);
    }
    return registry().burst(number(), command);
}

void EmitterHandle::remove() {
    if (!registry().end(number(), true)) {
        Registry::refuse_stale();
    }
}

void ModelHandle::play(const std::string& animation) {
    registry().change(number(), AnimateCommand{id(), animation});
}

void AttractorHandle::change(const AttractorSettings& settings) {
    AttractorCommand command = attractor_command(settings);
    command.id = id();
    command.anchor = id_of_anchor(settings.anchor);
    registry().change(number(), command, settings.anchor);
}

void ColliderHandle::change(const ColliderSettings& settings) {
    ColliderCommand command = collider_command(settings);
    command.id = id();
    command.anchor = id_of_anchor(settings.anchor);
    registry().change(number(), registry().with_mesh_read(command), settings.anchor);
}

// NOLINTEND(readability-make-member-function-const)

} // namespace sparkwire
