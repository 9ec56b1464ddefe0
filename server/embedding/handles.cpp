#include "server/embedding/attractor_command.hpp"
#include "server/embedding/registry.hpp"
#include "shared/authority/terms_json.hpp"

#include <utility>

namespace sparkwire {
namespace {

MoveCommand move_command(std::string id, const Pose& pose) {
    place_of(pose.at);
    return {.id = std::move(id), .at = pose.at, .attitude = attitude_of(pose)};
}

void insist_on_change(Registry& registry, std::uint64_t number, Command command,
                      const AnchorRef& anchor = {}) {
    if (!registry.change(number, std::move(command), anchor)) {
        registry.inbox.refuse_for_now();
    }
}

} // namespace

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
    return registry().change(number(), move_command(id(), pose));
}

bool PlacedHandle::teleport(const Pose& pose, const std::optional<std::string>& world) {
    MoveCommand command = move_command(id(), pose);
    command.jumps = true;
    command.world = world ? std::optional(checked_name("world", *world)) : std::nullopt;
    return registry().change(number(), std::move(command));
}

void PlacedHandle::address(const Audience& to) {
    insist_on_change(registry(), number(),
                     CommandBuilder("audience").text("id", id()).json("to", audience_json(to)).read());
}

bool EmitterHandle::burst(std::optional<std::uint32_t> count) {
    return registry().change(number(), CommandBuilder("burst").text("id", id()).whole("count", count).read());
}

void EmitterHandle::remove() {
    if (!registry().end(number(), true)) {
        Registry::refuse_stale();
    }
}

void ModelHandle::play(const std::string& animation) {
    StartCommand start = registry().start_of(number());
    Act& act = start.emitter.act.value();
    act.animation = checked_name("animation", animation);
    registry().require_model(start.emitter.effect, act);
    insist_on_change(registry(), number(), std::move(start));
}

void AttractorHandle::change(const AttractorSettings& settings) {
    CommandBuilder command = attractor_command(settings).text("id", id());
    if (settings.anchor.number) {
        command.text("anchor", id_of_handle(*settings.anchor.number));
    }
    insist_on_change(registry(), number(), command.read(), settings.anchor);
}

// NOLINTEND(readability-make-member-function-const)

} // namespace sparkwire
