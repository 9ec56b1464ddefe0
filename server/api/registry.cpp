#include "server/api/registry.hpp"

#include "server/service/service.hpp"
#include "shared/commands/authority/preparation.hpp"

#include <fmt/core.h>

#include <charconv>

namespace sparkwire {
namespace {

constexpr std::size_t handle_prefix = 7;

Inbox::Work work_for(const Command& command) {
    return [command](Service& service) { apply_host_command(service, command); };
}

} // namespace

std::string id_of_handle(std::uint64_t number) {
    std::array<char, 32> text{"handle "};
    return {text.data(), std::to_chars(text.data() + handle_prefix, text.data() + text.size(), number).ptr};
}

std::optional<std::string> id_of_anchor(const AnchorRef& anchor) {
    return anchor.number ? std::optional(id_of_handle(*anchor.number)) : std::nullopt;
}

std::uint64_t Registry::new_number() {
    static std::atomic<std::uint64_t> last = 0;
    return ++last;
}

void Registry::refuse_stale(std::string_view what) {
    throw Error(
        fmt::format("{} is stale: it is empty or has been ended, or its anchor, world or server has", what));
}

EffectHandle Registry::handle_of(const KnownEffect& effect) const {
    EffectHandle handle;
    handle.server_ = number_;
    handle.effect_ = &effect;
    return handle;
}

EffectHandle Registry::effect_named(std::string_view name) {
    std::unique_lock lock(loaded_mutex_);
    if (const auto found = effects_.find(name); found != effects_.end()) {
        return handle_of(found->second);
    }
    lock.unlock();
    return inbox.ask(
        [&](Service& service) { return note_effect(service, checked_name("effect", std::string(name))); });
}

EffectHandle Registry::note_effect(Service& service, const std::string& name) {
    const unsigned priority = service.priority_of({name});
    const std::lock_guard lock(loaded_mutex_);
    const auto [known, is_new] = effects_.try_emplace(name);
    if (is_new) {
        known->second.name = name;
    }
    known->second.priority = priority;
    return handle_of(known->second);
}

const KnownEffect& Registry::effect(const EffectHandle& handle) const {
    if (handle.server_ != number_) {
        throw Error("this effect's handle is empty, or is another server's");
    }
    return *handle.effect_;
}

void Registry::prepare(const Command& command) {
    if (const auto preparation =
            inbox.ask([&](Service& service) { return service.preparation_for(command); })) {
        preparation->run();
        inbox.ask([&](Service& service) { service.take(*preparation); });
    }
}

Command Registry::with_mesh_read(Command command) {
    if (const Json* file = mesh_file_in(command)) {
        prepare(command);
        std::get<ColliderCommand>(command).shape =
            inbox.ask([&](Service& service) { return service.collider_mesh(*file); });
    }
    return command;
}

void Registry::require_model(const std::pair<std::string, AnimationChoice>& model, const Command& command) {
    std::unique_lock lock(loaded_mutex_);
    if (!models_.contains(model)) {
        lock.unlock();
        prepare(command);
        inbox.ask([&](Service& service) {
            service.priority_of(
                {.effect = model.first, .options = EmitOptions{.animation_choice = model.second}});
        });
        lock.lock();
        models_.insert(model);
    }
}

Registry::HandleState& Registry::state_of(std::uint64_t number, std::string_view what) {
    const auto found = handles_.find(number);
    if (found == handles_.end() || inbox.ended()) {
        refuse_stale(what);
    }
    return found->second;
}

void Registry::require(const AnchorRef& anchor) {
    if (anchor.number && state_of(*anchor.number, "the anchor").kind != Kind::anchor) {
        throw Error("that handle is not an anchor's");
    }
}

bool Registry::has(std::uint64_t number) const {
    const Inbox::Lock lock = inbox.lock();
    return handles_.contains(number) && !inbox.ended();
}

AnchorRef Registry::anchor_of(const AnchorRef& given, const std::optional<std::uint64_t>& entity) const {
    if (given.number || !entity) {
        return given;
    }
    const Inbox::Lock lock = inbox.lock();
    const auto after = entities_.upper_bound({*entity, UINT64_MAX});
    if (after == entities_.begin() || std::prev(after)->first != *entity) {
        throw Error(fmt::format("no anchor stands for entity {}", *entity));
    }
    AnchorRef newest;
    newest.number = std::prev(after)->second;
    return newest;
}

std::optional<std::string> Registry::id_of_target(const EventTarget& target) {
    const AnchorRef anchor = anchor_of(target.anchor, target.entity);
    const Inbox::Lock lock = inbox.lock();
    require(anchor);
    return id_of_anchor(anchor);
}

bool Registry::emit(EmitCommand&& command, const AnchorRef& anchor, unsigned priority) {
    const Inbox::Lock lock = inbox.lock();
    require(anchor);
    return inbox.try_push(lock, std::move(command), {.priority = priority});
}

bool Registry::move(std::uint64_t number, MoveCommand&& command) {
    validate(command);
    const Inbox::Lock lock = inbox.lock();
    HandleState& moved = state_of(number);
    if (moved.anchor) {
        throw Error("it follows an anchor; move that");
    }
    std::optional<std::string> world = command.world;
    if (!inbox.try_push(lock, std::move(command), {})) {
        return false;
    }
    if (world && *world != moved.world.value_or("")) {
        moved.world = std::move(world);
        std::ranges::for_each(moved.followers,
                              [this](std::uint64_t follower) { handles_.at(follower).world.reset(); });
    }
    return true;
}

bool Registry::set(std::uint64_t number, const Command& command) {
    validate(command);
    Inbox::Work work = work_for(command);
    const Inbox::Lock lock = inbox.lock();
    state_of(number);
    return inbox.try_push(lock, std::move(work), {});
}

bool Registry::burst(std::uint64_t number, const BurstCommand& command) {
    validate(command);
    const Inbox::Lock lock = inbox.lock();
    return inbox.try_push(lock, work_for(command), {.priority = state_of(number).priority});
}

void Registry::make(Handle& handle, Command command, const AnchorRef& anchor,
                    std::optional<unsigned> priority) {
    validate(command);
    const std::uint64_t number = new_number();
    HandleState made;
    if (auto* move = std::get_if<MoveCommand>(&command)) {
        move->id = id_of_handle(number);
        made = {.kind = Kind::anchor, .world = move->world, .entity = move->entity};
    } else if (auto* attractor = std::get_if<AttractorCommand>(&command)) {
        attractor->id = id_of_handle(number);
        made = {.kind = Kind::attractor_or_collider,
                .world = anchor.number ? std::nullopt : attractor->world};
    } else if (auto* collider = std::get_if<ColliderCommand>(&command)) {
        collider->id = id_of_handle(number);
        made = {.kind = Kind::attractor_or_collider, .world = anchor.number ? std::nullopt : collider->world};
    } else {
        auto& start = std::get<StartCommand>(command);
        start.id = id_of_handle(number);
        made = {.kind = Kind::emitter, .world = start.emitter.world, .priority = priority};
        if (const std::optional<AnimationChoice>& animation_choice =
                start.emitter.options->animation_choice) {
            made.model = {start.emitter.effect, *animation_choice};
            require_model(made.model, command);
        }
    }
    Inbox::Work work = [this, number, command = std::move(command)](Service& service) {
        if (!apply_host_command(service, command)) {
            const Inbox::Lock lock = inbox.lock();
            forget(number);
        }
    };

    const Inbox::Lock lock = inbox.lock();
    require(anchor);
    inbox.push_or_throw(lock, std::move(work), {});
    if (made.entity) {
        entities_.emplace(*made.entity, number);
    }
    handles_[number] = std::move(made);
    attach(number, anchor);
    handle.registry_ = shared_from_this();
    handle.number_ = number;
}

void Registry::change(std::uint64_t number, const Command& command, const AnchorRef& anchor) {
    validate(command);
    if (const auto* animate = std::get_if<AnimateCommand>(&command)) {
        std::pair<std::string, AnimationChoice> model = [&] {
            const Inbox::Lock lock = inbox.lock();
            return state_of(number).model;
        }();
        model.second.animation = animate->animation;
        require_model(model, command);
    }
    const Inbox::Lock lock = inbox.lock();
    HandleState& changed = state_of(number);
    require(anchor);
    inbox.push_or_throw(lock, work_for(command), {});
    attach(number, anchor);
    const auto note_world = [&](const auto* placed) {
        if (placed != nullptr && (changed.anchor || placed->world)) {
            changed.world = changed.anchor ? std::nullopt : placed->world;
        }
    };
    note_world(std::get_if<AttractorCommand>(&command));
    note_world(std::get_if<ColliderCommand>(&command));
}

void Registry::attach(std::uint64_t number, const AnchorRef& anchor) {
    if (anchor.number) {
        if (const std::optional<std::uint64_t> before =
                std::exchange(handles_.at(number).anchor, anchor.number)) {
            handles_.at(*before).followers.erase(number);
        }
        handles_.at(*anchor.number).followers.insert(number);
    }
}

bool Registry::end(std::uint64_t number, bool with_particles) {
    const Inbox::Lock lock = inbox.lock();
    if (!handles_.contains(number) || inbox.ended()) {
        return false;
    }
    end(lock, number, with_particles);
    return true;
}

void Registry::end(const Inbox::Lock& lock, std::uint64_t number, bool with_particles) {
    const std::string id = id_of_handle(number);
    const Kind kind = handles_.at(number).kind;
    inbox.post(lock, work_for(kind == Kind::anchor                  ? Command(ReleaseCommand{id})
                              : kind == Kind::attractor_or_collider ? Command(CloseCommand{id})
                              : with_particles                      ? Command(RemoveCommand{id})
                                                                    : Command(StopCommand{id})));
    forget(number);
}

void Registry::end(std::string_view id) {
    std::uint64_t number = 0;
    std::from_chars(id.data() + std::min(handle_prefix, id.size()), id.data() + id.size(), number);
    end(number, false);
}

std::size_t Registry::end_world(const std::string& world) {
    const ClearCommand clear{checked_name("world", world), true};
    const Inbox::Lock lock = inbox.lock();
    std::set<std::uint64_t> numbers;
    for (const auto& [number, each] : handles_) {
        if ((each.world || !each.anchor ? each : handles_.at(*each.anchor)).world.value_or("") == world) {
            numbers.insert(number);
        }
    }
    const std::size_t before = handles_.size();
    for (const std::uint64_t number : numbers) {
        if (handles_.contains(number)) { // unless its anchor has taken it
            end(lock, number, false);
        }
    }
    inbox.post(lock, work_for(clear));
    return before - handles_.size();
}

void Registry::forget(std::uint64_t number) {
    const auto forgotten = handles_.extract(number);
    if (forgotten.empty()) {
        return;
    }
    if (const std::optional<std::uint64_t>& entity = forgotten.mapped().entity) {
        entities_.erase({*entity, number});
    }
    for (const std::uint64_t follower : forgotten.mapped().followers) {
        handles_.erase(follower);
    }
    if (const std::optional<std::uint64_t>& anchor = forgotten.mapped().anchor) {
        handles_.at(*anchor).followers.erase(number);
    }
}

} // namespace sparkwire
