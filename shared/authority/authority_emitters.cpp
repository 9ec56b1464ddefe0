// The commands that begin, change and end emitters, and move the anchors that they follow.
#include "shared/authority/authority.hpp"
#include "shared/text/limits.hpp"
#include "shared/text/wording.hpp"

#include <fmt/core.h>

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

} // namespace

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
    return {std::move(start), command.anchor.value_or(""), {}, std::move(casting.effect), origin_.owner};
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
        schedule(frame_.tick, command, {no_owner, origin_.text});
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
    running.text = origin_.text;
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
    note_anchor(running.anchor);
    running_.emplace(command.id, std::move(running));
    note_emitter(command.id);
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
        note_emitter(id);
        readdress({running.start.id, running.start.anchor, running.effect->trails}, running.anchor);
    }
    const auto [first, last] = lingering_.equal_range(*name);
    std::for_each(first, last, [&](const auto& entry) { readdress(entry.second, *name); });
}

void Authority::run(const MoveCommand& command, Warnings& /*warnings*/) {
    const Place place = place_of(command.at);
    if (!anchors_.contains(command.id)) {
        if (const auto found = running_.find(command.id); found != running_.end()) {
            throw Error(quote(command.id) + " follows the anchor " + quote(found->second.anchor) +
                        "; move that");
        }
        require_room_for_anchor();
        anchors_[command.id] = {.id = ++last_anchor_, .place = place, .owner = origin_.owner};
    }
    Anchor& anchor = anchors_.at(command.id);
    anchor.attitude = command.attitude.applied_to(anchor.attitude);
    anchor.entity = command.entity ? command.entity : anchor.entity;
    if (command.world && *command.world != anchor.world) {
        change_world(anchor, *command.world, place);
    }
    anchor.place = place;
    frame_.entries.emplace_back(Move{anchor.id, place, command.jumps, anchor.attitude});
    note_anchor(command.id);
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
        note_emitter(id);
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
    note_anchor(command.id);
}

void Authority::stop(const std::string& id) {
    const Running running = std::move(running_named(id));
    running_.erase(id);
    note_emitter(id);
    frame_.entries.emplace_back(Stop{running.start.id});
    for (const std::string& name : std::set{id, running.anchor}) {
        let_linger(name, running, 0);
    }
    Anchor& anchor = anchors_.at(running.anchor);
    anchor.followers.erase(id);
    if (anchor.implied) {
        anchors_.erase(running.anchor);
        note_anchor(running.anchor);
    }
}

void Authority::let_linger(const std::string& name, const Running& emitter, Tick ticks) {
    const Lingering lingering{emitter.start.id, emitter.start.anchor,
                              emitter.start.once && emitter.effect->trails};
    const Tick until = frame_.tick + ticks + emitter.effect->horizon();
    keep_lingering(name, lingering, until);
    if (notebook_.is_open()) {
        notebook_.write("lingering", in_order(lingering.id) + name, [&] {
            return fmt::format(R"("name":{},"id":{},"anchor":{},"trails":{},"until":{})", json_string(name),
                               lingering.id, lingering.anchor, lingering.trails, until);
        });
    }
}

void Authority::keep_lingering(const std::string& name, const Lingering& lingering, Tick until) {
    lingering_until_.emplace(until, lingering_.emplace(name, lingering));
}

} // namespace sparkwire
