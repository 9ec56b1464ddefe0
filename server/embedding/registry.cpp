#include "server/embedding/registry.hpp"

#include "server/service.hpp"

#include <fmt/core.h>

namespace sparkwire {

std::uint64_t Registry::new_number() {
    static std::atomic<std::uint64_t> last = 0;
    return ++last;
}

void Registry::refuse_stale(std::string_view what) {
    throw Error(
        fmt::format("{} is stale: it is empty or has been ended, or its anchor, world or server has", what));
}

EffectHandle Registry::effect_named(std::string_view name) {
    std::unique_lock lock(mutex_);
    if (const auto found = effects_.find(name); found != effects_.end()) {
        EffectHandle handle;
        handle.server_ = number_;
        handle.effect_ = &found->second;
        return handle;
    }
    lock.unlock();
    const EmitCommand command{checked_name("effect", std::string(name))};
    return inbox.ask(
        [&](Service& service) { return note_effect(command.effect, service.priority_of(command)); });
}

EffectHandle Registry::note_effect(const std::string& name, unsigned priority) {
    const std::lock_guard lock(mutex_);
    const auto [known, is_new] = effects_.try_emplace(name);
    if (is_new) {
        known->second.name = name;
    }
    known->second.priority = priority;
    EffectHandle handle;
    handle.server_ = number_;
    handle.effect_ = &known->second;
    return handle;
}

const KnownEffect& Registry::effect(const EffectHandle& handle) const {
    if (handle.server_ != number_) {
        throw Error("this effect's handle is empty, or is another server's");
    }
    return *handle.effect_;
}

void Registry::require_model(const std::string& model, const Act& act) {
    std::unique_lock lock(mutex_);
    if (!acts_.contains({model, act})) {
        lock.unlock();
        inbox.ask([&](Service& service) { service.priority_of({.effect = model, .act = act}); });
        lock.lock();
        acts_.emplace(model, act);
    }
}

Registry::Thing& Registry::thing(std::uint64_t number, std::string_view what) {
    const auto found = things_.find(number);
    if (found == things_.end() || inbox.ended()) {
        refuse_stale(what);
    }
    return found->second;
}

void Registry::require(const AnchorRef& anchor) {
    if (anchor.number && thing(*anchor.number, "the anchor").kind != Kind::anchor) {
        throw Error("that handle is not an anchor's");
    }
}

bool Registry::has(std::uint64_t number) const {
    const std::lock_guard lock(mutex_);
    return things_.contains(number) && !inbox.ended();
}

AnchorRef Registry::anchor_of(const Event& event) const {
    if (event.anchor.number || !event.entity) {
        return event.anchor;
    }
    const std::lock_guard lock(mutex_);
    const auto after = entities_.upper_bound({*event.entity, UINT64_MAX});
    if (after == entities_.begin() || std::prev(after)->first != *event.entity) {
        throw Error(fmt::format("no anchor stands for entity {}", *event.entity));
    }
    AnchorRef newest;
    newest.number = std::prev(after)->second;
    return newest;
}

bool Registry::offer(Inbox::Task&& task, const AnchorRef& anchor, unsigned priority) {
    std::unique_lock lock(mutex_, std::defer_lock);
    if (anchor.number) {
        lock.lock();
        require(anchor);
    }
    return inbox.offer(std::move(task), {.priority = priority});
}

void Registry::make(Handle& handle, Kind kind, CommandBuilder builder, const AnchorRef& anchor) {
    const std::uint64_t number = new_number();
    builder.text("id", id_of_handle(number));
    if (anchor.number) {
        builder.text("anchor", id_of_handle(*anchor.number));
    }
    const Command command = builder.read();
    const auto* start = std::get_if<StartCommand>(&command);
    if (start != nullptr && start->emitter.act) {
        require_model(start->emitter.effect, *start->emitter.act);
    }
    const auto work = [this, number, command](Service& service) {
        if (!service.follow(command)) {
            const std::lock_guard lock(mutex_);
            forget(number);
        }
    };
    const std::lock_guard lock(mutex_);
    require(anchor);
    if (!inbox.offer(work, {})) {
        inbox.refuse_for_now();
    }
    note(number, things_[number] = {kind}, command, anchor);
    handle.registry_ = shared_from_this();
    handle.number_ = number;
}

bool Registry::change(std::uint64_t number, Command command, const AnchorRef& anchor) {
    const std::lock_guard lock(mutex_);
    Thing& changed = thing(number);
    require(anchor);
    if (changed.anchor && std::holds_alternative<MoveCommand>(command)) {
        throw Error("it follows an anchor; move that");
    }
    const auto shared = std::make_shared<const Command>(std::move(command));
    if (!inbox.offer(
            [shared](Service& service) { service.follow(*shared); },
            {.priority = std::holds_alternative<BurstCommand>(*shared) ? changed.priority : std::nullopt})) {
        return false;
    }
    note(number, changed, *shared, anchor);
    return true;
}

void Registry::note(std::uint64_t number, Thing& changed, const Command& command, const AnchorRef& anchor) {
    if (anchor.number) {
        if (changed.anchor) {
            things_.at(*changed.anchor).followers.erase(number);
        }
        Thing& followed = things_.at(*anchor.number);
        followed.followers.insert(number);
        changed.anchor = anchor.number;
        changed.world = followed.world;
    }
    const auto on_move = [&](const MoveCommand& move) {
        if (move.entity) {
            changed.entity = move.entity;
            entities_.emplace(*move.entity, number);
        }
        changed.at = move.at;
        changed.attitude = move.attitude.applied_to(changed.attitude);
        if (move.world && *move.world != changed.world) {
            changed.world = *move.world;
            std::ranges::for_each(changed.followers,
                                  [&](std::uint64_t n) { things_.at(n).world = *move.world; });
        }
    };
    const auto on_start = [&](const StartCommand& start) {
        const EmitCommand& emitter = start.emitter;
        changed.at = emitter.at;
        changed.attitude = emitter.attitude.applied_to({});
        changed.world = emitter.world.value_or(changed.world);
        if (emitter.act) {
            changed.model = std::make_shared<const StartCommand>(start);
        } else {
            changed.priority = effects_.at(emitter.effect).priority;
        }
    };
    const auto on_audience = [&](const AudienceCommand& change) {
        for (const std::uint64_t n : changed.kind == Kind::anchor ? changed.followers : std::set{number}) {
            if (std::shared_ptr<const StartCommand>& model = things_.at(n).model) {
                StartCommand readdressed = *model;
                readdressed.emitter.audience = change.audience;
                model = std::make_shared<const StartCommand>(std::move(readdressed));
            }
        }
    };
    std::visit(Cases{on_move, on_start, on_audience,
                     [&](const AttractorCommand& attractor) {
                         changed.world =
                             changed.anchor ? changed.world : attractor.world.value_or(changed.world);
                     },
                     [](const auto& /*other*/) {}},
               command);
}

StartCommand Registry::start_of(std::uint64_t number) const {
    const std::lock_guard lock(mutex_);
    const auto found = things_.find(number);
    if (found == things_.end() || !found->second.model) {
        refuse_stale();
    }
    const Thing& model = found->second;
    StartCommand start = *model.model;
    start.emitter.at = model.at;
    start.emitter.world = model.world;
    start.emitter.prediction.reset();
    const Attitude& stance = model.attitude;
    start.emitter.attitude = {
        {stance.degrees(0), stance.degrees(1), stance.degrees(2)}, stance.scale(), stance.sneaking};
    return start;
}

bool Registry::end(std::uint64_t number, bool with_particles) {
    const std::lock_guard lock(mutex_);
    const auto found = things_.find(number);
    if (found == things_.end() || inbox.ended()) {
        return false;
    }
    end(number, found->second, with_particles);
    return true;
}

void Registry::end(std::uint64_t number, const Thing& ended, bool with_particles) {
    const std::string id = id_of_handle(number);
    const Command command = ended.kind == Kind::anchor      ? Command(ReleaseCommand{id})
                            : ended.kind == Kind::attractor ? Command(CloseCommand{id})
                            : with_particles                ? Command(RemoveCommand{id})
                                                            : Command(StopCommand{id});
    inbox.post([command](Service& service) { service.end_thing(command); });
    forget(number);
}

std::size_t Registry::end_world(const std::string& world) {
    const std::lock_guard lock(mutex_);
    std::set<std::uint64_t> numbers;
    for (const auto& [number, each] : things_) {
        if (each.world == world) {
            numbers.insert(number);
        }
    }
    const std::size_t before = things_.size();
    for (const std::uint64_t number : numbers) {
        if (const auto found = things_.find(number); found != things_.end()) {
            end(number, found->second, false);
        }
    }
    return before - things_.size();
}

void Registry::forget(std::uint64_t number) {
    const auto forgotten = things_.extract(number);
    if (forgotten.empty()) {
        return;
    }
    if (const std::optional<std::uint64_t>& entity = forgotten.mapped().entity) {
        entities_.erase({*entity, number});
    }
    for (const std::uint64_t follower : forgotten.mapped().followers) {
        things_.erase(follower);
    }
    if (const std::optional<std::uint64_t>& anchor = forgotten.mapped().anchor) {
        things_.at(*anchor).followers.erase(number);
    }
}

} // namespace sparkwire
