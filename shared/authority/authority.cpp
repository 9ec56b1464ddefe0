#include "shared/authority/authority.hpp"

#include "shared/engine/float_mode.hpp"
#include "shared/simulation/definitions.hpp"
#include "shared/text/limits.hpp"
#include "shared/text/wording.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace sparkwire {
namespace {

/// Only a few names are compared, so that a stream of wrong ones cannot hold up the tick.
template <class Map>
std::string suggest_from(const std::string& name, const Map& map) {
    std::vector<std::string_view> names;
    for (auto entry = map.begin(); entry != map.end() && map.size() <= 64; ++entry) {
        names.emplace_back(entry->first);
    }
    std::ranges::sort(names);
    return suggestion(name, names);
}

const EmitCommand* emitter_in(const Command& command) {
    const auto* start = std::get_if<StartCommand>(&command);
    return start != nullptr ? &start->emitter : std::get_if<EmitCommand>(&command);
}

/// A dumped log restores all that was in the air at once, however much that is.
bool takes_room(const Command& command) {
    const EmitCommand* emitter = emitter_in(command);
    return (emitter == nullptr || !emitter->past) && !std::holds_alternative<RestoreCommand>(command) &&
           !ends_something(command);
}

[[noreturn]] void refuse_full_tick(Tick tick) {
    throw Overloaded(
        fmt::format("tick {} already has {} commands, which is the limit", tick, limits::commands_per_tick));
}

} // namespace

Authority::Authority(Catalogue& catalogue, Assets& assets, std::uint64_t seed)
    : catalogue_(catalogue), assets_(assets), seed_(fold_seed(seed)) {}

Warnings Authority::apply(const Command& command, Owner owner) {
    const FloatMode mode;
    // The other half has room to end every handle. Only "remove" can be repeated without end.
    if (frame_.entries.size() > limits::entries_per_frame / 2 &&
        (!ends_something(command) || std::holds_alternative<RemoveCommand>(command))) {
        throw Overloaded("this tick is full");
    }
    const bool counts = takes_room(command);
    if (counts && commands_ == limits::commands_per_tick) {
        refuse_full_tick(frame_.tick);
    }
    Warnings warnings;
    owner_ = owner;
    std::visit([&](const auto& content) { run(content, warnings); }, command);
    commands_ += counts ? 1 : 0;
    return warnings;
}

void Authority::schedule(Tick tick, Command command, Owner owner) {
    const FloatMode mode;
    if (const EmitCommand* emitter = emitter_in(command)) {
        place_of(emitter->at);
        repertoire_.effect(emitter->effect, emitter->act);
    }
    if (auto* event = std::get_if<EmitCommand>(&command)) {
        tick += ticks_of_delay(*event);
        event->delay = 0;
    }
    // Those that end something have as much room again, which is enough for one to each emitter.
    if (scheduled_.size() >= limits::scheduled_commands * (ends_something(command) ? 2 : 1)) {
        throw Overloaded(
            fmt::format("{} commands are waiting for later ticks, which is the limit", scheduled_.size()));
    }
    if (takes_room(command)) {
        if (commands_in(tick) == limits::commands_per_tick) {
            refuse_full_tick(tick);
        }
        ++reserved_[tick];
    }
    scheduled_.emplace(tick, Scheduled{std::move(command), owner});
}

Tick Authority::ticks_of_delay(const EmitCommand& command) const {
    return static_cast<Tick>(std::lround(command.delay * static_cast<float>(catalogue_.tick_rate())));
}

std::size_t Authority::commands_in(Tick tick) const {
    const auto found = reserved_.find(tick);
    return tick <= frame_.tick ? commands_ : found != reserved_.end() ? found->second : 0;
}

std::optional<unsigned> Authority::priority_of(const Command& command) {
    const FloatMode mode;
    const EmitCommand* emitter = emitter_in(command);
    if (const auto* burst = std::get_if<BurstCommand>(&command);
        burst != nullptr && running_.contains(burst->id)) {
        emitter = &running_.at(burst->id).command;
    }
    return emitter != nullptr ? std::optional<unsigned>(repertoire_.standing(*emitter).priority)
                              : std::nullopt;
}

Handles Authority::handles(Owner owner) const {
    Handles handles{.attractors = landscape_->attractors_of(owner)};
    for (const auto& [id, running] : running_) {
        if (running.owner == owner) {
            (running.command.act ? handles.models : handles.emitters).push_back(id);
        }
    }
    for (const auto& [id, anchor] : anchors_) {
        if (anchor.owner == owner && !anchor.implied) {
            handles.anchors.push_back(id);
        }
    }
    for (std::vector<std::string>* ids : {&handles.emitters, &handles.models, &handles.anchors}) {
        std::ranges::sort(*ids);
    }
    return handles;
}

std::size_t Authority::dismiss(Owner owner) {
    const FloatMode mode;
    std::erase_if(scheduled_, [&](const auto& waiting) {
        const auto& [tick, scheduled] = waiting;
        const bool goes = scheduled.owner == owner && !std::holds_alternative<EmitCommand>(scheduled.command);
        if (goes && takes_room(scheduled.command)) {
            --reserved_[tick];
        }
        return goes;
    });
    const Handles owned = handles(owner);
    for (const std::vector<std::string>* ids : {&owned.emitters, &owned.models}) {
        std::ranges::for_each(*ids, [this](const std::string& id) { stop(id); });
    }
    std::ranges::for_each(owned.attractors, [this](const std::string& id) { landscape_->close(id); });
    std::ranges::for_each(owned.anchors, [this](const std::string& id) { apply(ReleaseCommand{id}); });
    return owned.size();
}

Frame Authority::close_tick() {
    const FloatMode mode;
    Frame closed = std::exchange(frame_, {frame_.tick + 1});
    commands_ = 0;
    retold_.clear();
    landscape_->begin_tick(closed.memory);
    while (!lingering_until_.empty() && lingering_until_.begin()->first < frame_.tick) {
        lingering_.erase(lingering_until_.extract(lingering_until_.begin()).mapped());
    }
    // Scheduled commands come before any other, so the room that was kept for them is there.
    reserved_.erase(reserved_.begin(), reserved_.upper_bound(frame_.tick));
    while (!scheduled_.empty() && scheduled_.begin()->first <= frame_.tick) {
        try {
            const auto due = scheduled_.extract(scheduled_.begin());
            apply(due.mapped().command, due.mapped().owner);
        } catch (const Error& error) {
            failures_.push_back(fmt::format("a command for tick {} failed: {}", frame_.tick, error.what()));
        }
    }
    return closed;
}

void Authority::skip_to(Tick tick) {
    if (tick > frame_.tick) {
        frame_.tick = tick - 1;
        close_tick();
    }
}

Authority::Running& Authority::running_named(const std::string& id) {
    const auto found = running_.find(id);
    if (found == running_.end()) {
        throw Error("no emitter " + quote(id) + " is running" + suggest_from(id, running_));
    }
    return found->second;
}

Authority::Anchor& Authority::anchor_named(const std::string& id) {
    const auto found = anchors_.find(id);
    if (found == anchors_.end()) {
        const std::string meant = suggest_from(id, anchors_);
        throw Error("there is no anchor " + quote(id) + (meant.empty() ? "; \"move\" makes one" : meant));
    }
    if (found->second.implied) {
        throw Error(quote(id) + " is an emitter, not an anchor");
    }
    return found->second;
}

void Authority::require_room_for_anchor() const {
    if (anchors_.size() == limits::anchors) {
        throw Error(
            fmt::format("there are already {} anchors; \"release\" or \"stop\" those that are done with",
                        limits::anchors));
    }
}

Authority::Running Authority::describe(const EmitCommand& command, Warnings& warnings) {
    const Id id = command.number.value_or(last_emitter_ + 1);
    if (command.past ? retold_.contains(id) : id <= last_emitter_) {
        throw Error(fmt::format("the number {} has been used", id));
    }
    Start start{.id = id,
                .seed = seed_of(command, seed_, id),
                .place = place_of(command.at),
                .world = command.world.value_or(""),
                .audience = command.audience,
                .attitude = command.attitude.applied_to({}),
                .entity = command.entity,
                .prediction = command.prediction};
    if (command.anchor) {
        const Anchor& anchor = anchor_named(*command.anchor);
        start.anchor = anchor.id;
        start.attitude = anchor.attitude;
        start.entity = command.entity ? command.entity : anchor.entity;
        start.offset = start.place;
        start.place = anchor.place + start.offset;
        start.world = command.world.value_or(anchor.world);
    }
    Casting casting = repertoire_.cast(command, frame_, warnings);
    start.effect = casting.number;
    start.arguments = std::move(casting.arguments);
    if (command.past) {
        validate(*command.past, *casting.effect, frame_.tick);
    }
    return {std::move(start), command.anchor.value_or(""), {}, std::move(casting.effect), owner_};
}

void Authority::begin(const Start& start, const EmitCommand& command) {
    last_emitter_ = std::max(last_emitter_, start.id);
    if (!command.past) {
        frame_.entries.emplace_back(start);
        return;
    }
    Start& resumed = std::get<Story>(frame_.entries.emplace_back(*command.past)).start;
    resumed.id = start.id;
    resumed.effect = start.effect;
    resumed.anchor = start.anchor;
    retold_.insert(start.id);
}

void Authority::run(const EmitCommand& command, Warnings& warnings) {
    if (command.act) {
        throw Error("a model runs until it is stopped, so it needs an id");
    }
    Running event = describe(command, warnings);
    if (ticks_of_delay(command) != 0) {
        schedule(frame_.tick, command);
        return;
    }
    event.start.once = true;
    begin(event.start, command);
    if (command.anchor && !command.past) {
        let_linger(*command.anchor, event, event.effect->span());
    }
}

void Authority::run(const BurstCommand& command, Warnings& warnings) {
    const Running& running = running_named(command.id);
    if (running.command.act) {
        throw Error(quote(command.id) + R"( is a model; "play" it again instead)");
    }
    EmitCommand burst = running.command;
    burst.anchor.reset();
    burst.seed = command.seed;
    burst.prediction.reset();
    burst.treatment.trail.reset();
    burst.treatment.count = command.count ? command.count : burst.treatment.count;
    Running event = describe(burst, warnings);
    const Start& own = running.start;
    event.start = {event.start.id,
                   event.start.effect,
                   event.start.seed,
                   anchors_.at(running.anchor).place + own.offset,
                   true,
                   own.anchor,
                   own.offset,
                   own.world,
                   event.start.arguments,
                   own.audience,
                   anchors_.at(running.anchor).attitude,
                   own.entity};
    begin(event.start, burst);
    for (const std::string& name : std::set{command.id, running.anchor}) {
        let_linger(name, event, event.effect->span());
    }
}

void Authority::run(const StartCommand& command, Warnings& warnings) {
    const bool replaces = running_.contains(command.id);
    if (!replaces && running_.size() == limits::named_emitters) {
        throw Error(fmt::format("{} emitters have been started and not stopped, which is the limit",
                                limits::named_emitters));
    }
    const auto namesake = anchors_.find(command.id);
    const bool names_anchor = namesake != anchors_.end() && !namesake->second.implied;
    if (!command.emitter.anchor && names_anchor) {
        throw Error(quote(command.id) + R"( is an anchor; to follow it, give it as "anchor")");
    }
    if (!command.emitter.anchor && namesake == anchors_.end()) {
        require_room_for_anchor();
    }
    Running running = describe(command.emitter, warnings);
    running.anchor = command.emitter.anchor.value_or(command.id);
    running.command = command.emitter;
    running.command.number.reset();
    running.command.past.reset();

    if (replaces) {
        stop(command.id);
    }
    if (!command.emitter.anchor) {
        running.start.anchor = ++last_anchor_;
        anchors_[command.id] = {.id = last_anchor_,
                                .place = running.start.place,
                                .world = running.start.world,
                                .implied = true,
                                .attitude = running.start.attitude};
    }

    anchors_.at(running.anchor).followers.insert(command.id);
    begin(running.start, command.emitter);
    running_.emplace(command.id, std::move(running));
}

void Authority::run(const StopCommand& command, Warnings& /*warnings*/) {
    stop(command.id);
}

std::set<std::string> Authority::running_under(const std::string& name) const {
    const auto anchor = anchors_.find(name);
    std::set<std::string> ids = anchor != anchors_.end() ? anchor->second.followers : std::set<std::string>();
    if (running_.contains(name)) {
        ids.insert(name);
    }
    if (ids.empty() && anchor == anchors_.end() && !lingering_.contains(name)) {
        throw Error("no emitter " + quote(name) + " is running or has particles" +
                    suggest_from(name, running_));
    }
    return ids;
}

void Authority::run(const RemoveCommand& command, Warnings& /*warnings*/) {
    const auto* name = std::get_if<std::string>(&command.target);
    if (name == nullptr) {
        frame_.entries.emplace_back(Drop{std::get<Id>(command.target)});
        return;
    }
    for (const std::string& id : running_under(*name)) {
        stop(id);
    }
    const auto [first, last] = lingering_.equal_range(*name);
    std::for_each(first, last,
                  [this](const auto& entry) { frame_.entries.emplace_back(Drop{entry.second.id}); });
}

void Authority::run(const AudienceCommand& command, Warnings& /*warnings*/) {
    const auto* name = std::get_if<std::string>(&command.target);
    if (name == nullptr) {
        frame_.entries.emplace_back(Readdress{std::get<Id>(command.target), command.audience});
        return;
    }
    const auto readdress = [&](const Lingering& emitter, const std::string& anchor) {
        frame_.entries.emplace_back(Readdress{emitter.id, command.audience});
        // A trail's next stretch would show those who are let in where it was before.
        if (const auto found = anchors_.find(anchor);
            emitter.trails && found != anchors_.end() && found->second.id == emitter.anchor) {
            frame_.entries.emplace_back(
                Move{emitter.anchor, found->second.place, true, found->second.attitude});
        }
    };
    for (const std::string& id : running_under(*name)) {
        Running& running = running_.at(id);
        running.start.audience = command.audience;
        readdress({running.start.id, running.start.anchor, running.effect->trails}, running.anchor);
    }
    const auto [first, last] = lingering_.equal_range(*name);
    std::for_each(first, last, [&](const auto& entry) { readdress(entry.second, *name); });
}

void Authority::run(const Terms& command, Warnings& /*warnings*/) {
    if (command.reset && command.settings.empty() && !command.groups) {
        viewers_with_terms_.erase(command.viewer);
    } else if (viewers_with_terms_.size() < limits::viewers_with_terms ||
               viewers_with_terms_.contains(command.viewer)) {
        viewers_with_terms_.insert(command.viewer);
    } else {
        throw Error(fmt::format(R"({} viewers have terms of their own; "reset" those who have left)",
                                limits::viewers_with_terms));
    }
    frame_.entries.emplace_back(command);
}

void Authority::run(const PinCommand& command, Warnings& /*warnings*/) {
    const Anchor* anchor = command.anchor ? &anchor_named(*command.anchor) : nullptr;
    const Vantage vantage = anchor != nullptr ? Vantage{anchor->world, anchor->place}
                                              : Vantage{command.world, place_of(command.at)};
    frame_.entries.emplace_back(pins_.pin(command.viewer, vantage, command.anchor));
}

void Authority::run(const UnpinCommand& command, Warnings& /*warnings*/) {
    frame_.entries.emplace_back(pins_.unpin(command.viewer));
}

void Authority::run(const MoveCommand& command, Warnings& /*warnings*/) {
    const Place place = place_of(command.at);
    if (!anchors_.contains(command.id)) {
        if (const auto found = running_.find(command.id); found != running_.end()) {
            throw Error(quote(command.id) + " follows the anchor " + quote(found->second.anchor) +
                        "; move that");
        }
        require_room_for_anchor();
        anchors_[command.id] = {.id = ++last_anchor_, .place = place, .owner = owner_};
    }
    Anchor& anchor = anchors_.at(command.id);
    anchor.attitude = command.attitude.applied_to(anchor.attitude);
    anchor.entity = command.entity ? command.entity : anchor.entity;
    if (command.world && *command.world != anchor.world) {
        change_world(anchor, *command.world, place);
    }
    anchor.place = place;
    frame_.entries.emplace_back(Move{anchor.id, place, command.jumps, anchor.attitude});
    landscape_->follow(command.id, Whereabouts{anchor.world, place});
    pins_.follow(command.id, {anchor.world, place}, frame_);
}

// An emitter belongs to one world for life, so each follower stops, and one that would have gone on for ever
// begins afresh. The anchor's new id leaves whatever is still in the air behind.
void Authority::change_world(Anchor& anchor, const std::string& world, const Place& place) {
    anchor.id = ++last_anchor_;
    anchor.place = place;
    anchor.world = world;
    for (const std::string& id : anchor.followers) {
        Running& running = running_.at(id);
        Start& start = running.start;
        frame_.entries.emplace_back(Stop{start.id});
        if (running.effect->endless) {
            for (const std::string& name : std::set{id, running.anchor}) {
                let_linger(name, running, 0);
            }
            start.id = ++last_emitter_;
        }
        start.anchor = anchor.id;
        start.place = place + start.offset;
        start.world = world;
        start.prediction.reset();
        start.attitude = anchor.attitude;
        if (running.effect->endless) {
            frame_.entries.emplace_back(start);
        }
    }
}

void Authority::run(const ReleaseCommand& command, Warnings& /*warnings*/) {
    for (const std::string& follower : std::set(anchor_named(command.id).followers)) {
        stop(follower);
    }
    landscape_->follow(command.id, std::nullopt);
    anchors_.erase(command.id);
}

void Authority::stop(const std::string& id) {
    const Running running = std::move(running_named(id));
    running_.erase(id);
    frame_.entries.emplace_back(Stop{running.start.id});
    for (const std::string& name : std::set{id, running.anchor}) {
        let_linger(name, running, 0);
    }
    Anchor& anchor = anchors_.at(running.anchor);
    anchor.followers.erase(id);
    if (anchor.implied) {
        anchors_.erase(running.anchor);
    }
}

void Authority::let_linger(const std::string& name, const Running& emitter, Tick ticks) {
    const Lingering lingering{emitter.start.id, emitter.start.anchor,
                              emitter.start.once && emitter.effect->trails};
    lingering_until_.emplace(frame_.tick + ticks + emitter.effect->horizon(),
                             lingering_.emplace(name, lingering));
}

void Authority::run(const CarveCommand& command, Warnings& warnings) {
    const std::string world = command.debris.world.value_or("");
    const Ball ball{place_of(command.debris.at),
                    static_cast<std::uint32_t>(command.radius * Place::steps_per_block)};
    if (const std::size_t pieces =
            command.most == 0
                ? 0
                : std::min<std::size_t>(landscape_->surface_of(world, ball, command.removes), command.most);
        pieces != 0) {
        EmitCommand debris = command.debris;
        debris.treatment.pattern = {Pattern::Kind::rubble, static_cast<float>(pieces), command.radius,
                                    command.speed};
        run(debris, warnings);
    }
    if (command.removes) {
        landscape_->add(Edit{.world = world, .box = ball.box(), .carve = ball});
    }
}

void Authority::run(const BreakCommand& command, Warnings& warnings) {
    const std::string world = command.shards.world.value_or("");
    const Cell cell = cell_of(place_of(command.shards.at));
    const BlockType& type = landscape_->block_at(world, cell);
    EmitCommand shards = command.shards;
    if (type.number == air && !shards.params.contains("variable.block")) {
        return;
    }
    shards.params.try_emplace("variable.block", Json::parse(json_string(type.name), {}));
    shards.at = {cell[0] + 0.5, cell[1] + 0.5, cell[2] + 0.5};
    shards.treatment.pattern = {Pattern::Kind::grid, 4.0F, 0.5F, 2.5F};
    run(shards, warnings);
    if (command.removes) {
        landscape_->add(Edit{world, {cell, cell}});
    }
}

void Authority::run(const AttractorCommand& command, Warnings& /*warnings*/) {
    const Anchor* anchor = command.anchor ? &anchor_named(*command.anchor) : nullptr;
    landscape_->attract(
        command, command.at ? std::optional(place_of(*command.at)) : std::nullopt,
        anchor != nullptr ? std::optional(Whereabouts{anchor->world, anchor->place}) : std::nullopt, owner_);
}

void Authority::run(const GapCommand& command, Warnings& /*warnings*/) {
    if (command.until < frame_.tick) {
        throw Error("a gap cannot end before it begins");
    }
    frame_ = {.tick = command.until, .fresh = true};
    repertoire_.forget_numbers();
    blocks_.forget_numbers();
    landscape_.emplace(catalogue_, blocks_, repertoire_, assets_, frame_);
    anchors_.clear();
    running_.clear();
    lingering_until_.clear();
    lingering_.clear();
    retold_.clear();
    viewers_with_terms_.clear();
    pins_ = {};
}

} // namespace sparkwire
