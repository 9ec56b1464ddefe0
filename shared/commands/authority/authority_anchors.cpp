// The commands that move and release anchors, and what those do to the emitters that follow the anchors.
#include "shared/commands/authority/authority.hpp"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/text/wording.hpp"
#include "shared/simulation/timeline/stored_size.hpp"

#include <fmt/core.h>

namespace sparkwire {

void Authority::require_room_for_anchor() const {
    if (anchors_.size() == limits::anchors) {
        throw Error(
            fmt::format("there are already {} anchors; \"release\" or \"stop\" those that are done with",
                        limits::anchors));
    }
}

Load Authority::load_of_move(const std::string& name, const Anchor& anchor, const Sample& sample) const {
    const std::size_t followers = anchor.followers.size() + lingering_->count(name);
    const bool is_target = anchor.is_target(sample.tick);
    if ((followers == 0 && !is_target) ||
        (sample.place == anchor.place && sample.attitude == anchor.attitude)) {
        return {};
    }
    const bool replaces = anchor.before.tick + 1 == sample.tick; // this tick's sample
    const Sample before =
        replaces ? anchor.before : Sample{sample.tick - 1, anchor.place, false, anchor.attitude};
    Load load = followers != 0 ? load_of_sample(before, sample, followers) : Load();
    load += is_target ? load_of_sample(before, sample, 0) : Load(); // a target's path is another
    return replaces ? Load{load.bytes - std::min(load.bytes, anchor.sample_bytes)} : load;
}

void Authority::run(const MoveCommand& command, Warnings& warnings) {
    if (!anchors_.contains(command.id) && objects_->is_free_collider(command.id)) {
        run(ColliderCommand{.id = command.id,
                            .at = command.at,
                            .attitude = command.attitude,
                            .world = command.world,
                            .jumps = command.jumps},
            warnings);
        return;
    }
    const Place place = place_of(command.at);
    if (!anchors_.contains(command.id)) {
        if (const auto found = running_.find(command.id); found != running_.end()) {
            throw Error(quote(command.id) + " follows the anchor " + quote(found->second.anchor) +
                        "; move that");
        }
        require_room_for_anchor();
        budget_.purpose = is_due_ ? budget_.purpose : StateBudget::Purpose::growth;
        budget_.require();
        lingering_->clear(command.id); // they are on an earlier anchor of this name
        anchors_[command.id] = {.id = ++last_anchor_, .place = place, .owner = origin_.owner};
    }
    Anchor& anchor = anchors_.at(command.id);
    const WorldLocation location{command.world.value_or(anchor.world), place};
    const Sample sample{frame_.tick, place, command.jumps, command.attitude.applied_to(anchor.attitude)};
    const Load sampled = load_of_move(command.id, anchor, sample);
    const Names pinned = pins_->left_behind(command.id, location);
    std::set<std::string> restarted;
    if (location.world != anchor.world) {
        restarted = anchor.followers;
        restarted.insert(anchor.aimers.begin(), anchor.aimers.end());
    }
    Load load = sampled;
    load += location.world != anchor.world ? objects_->load_of_restating(command.id) : Load();
    for (const std::string& viewer : pinned) {
        load.bytes += stored_size(Pin{viewer, location});
    }
    for (const std::string& id : restarted) {
        const Running& running = running_.at(id);
        load += running.live->load.of(running.start);
        load.bytes += (failover_state_.is_open() ? 4 * (limits::name_bytes + least_stored_size) : 0) +
                      3 * location.world.size();
    }
    budget_.require(load, pinned.size() + 2 * restarted.size());

    if (sampled.bytes != 0) {
        budget_.reserve_until(frame_.tick + anchor.path_ticks, sampled);
        if (anchor.before.tick + 1 != frame_.tick) {
            anchor.before = {frame_.tick - 1, anchor.place, false, anchor.attitude};
            anchor.sample_bytes = 0;
        }
        anchor.sample_bytes += sampled.bytes;
        anchor.samples.add(sampled.bytes, frame_.tick, anchor.path_ticks);
    } else if (anchor.followers.empty() && !anchor.is_target(frame_.tick) && !lingering_->knows(command.id)) {
        anchor.path_ticks = 0;
    }
    anchor.attitude = sample.attitude;
    anchor.entity = command.entity ? command.entity : anchor.entity;
    if (location.world != anchor.world) {
        for (const Schedule::iterator waiting : delayed_on(command.id)) {
            if (const auto& event = std::get<EmitCommand>(waiting->second.command);
                !event.world && event.options->target && !event.options->target->anchor) {
                unlist(waiting); // it aims at a place in the world that is left
            }
        }
        change_world(anchor, location.world, place);
    }
    anchor.place = place;
    frame_.entries.emplace_back(Move{anchor.id, place, command.jumps, anchor.attitude});
    note_anchor(command.id);
    objects_->follow(command.id, AnchorPose{location, anchor.attitude, command.jumps});
    for (const std::string& viewer : pinned) {
        pins_->pin(viewer, location, command.id);
    }
}

// An emitter belongs to one world for life, so each follower stops, and one that would have gone on for ever
// begins afresh. The anchor's new id leaves whatever is still in the air behind.
void Authority::change_world(Anchor& anchor, const std::string& world, const Place& place) {
    anchor.id = ++last_anchor_;
    anchor.place = place;
    anchor.world = world;
    for (const std::string& id : anchor.followers) {
        running_.at(id).start.world = world;
        restart(id);
    }
    for (const std::string& id : anchor.aimers) {
        if (!anchor.followers.contains(id)) {
            restart(id);
        }
    }
}

void Authority::restart(const std::string& id) {
    Running& running = running_.at(id);
    Start& start = running.start;
    frame_.entries.emplace_back(Stop{start.id});
    const Anchor& anchor = anchors_.at(running.anchor);
    start.anchor = anchor.id;
    start.place = anchor.place + start.offset;
    start.attitude = anchor.attitude;
    start.prediction.reset();
    if (const Anchor* target = target_of(running)) {
        start.target.edit().anchor = target->id;
        start.target.edit().place = target->place + start.target->offset;
    }
    const std::shared_ptr<const EffectVersion> version = running.live->effect;
    running.is_left_behind = !version->effect->endless || has_lost_target(running);
    if (!running.is_left_behind) {
        let_linger({id, running.anchor}, running.live, 0);
        start.id = ++last_emitter_;
        running.live = make_live(start, version, running.live->audience);
        frame_.entries.emplace_back(start);
    }
    note_emitter(id);
}

void Authority::run(const ReleaseCommand& command, Warnings& /*warnings*/) {
    for (const std::string& follower : std::set(anchor_named(command.id).followers)) {
        stop(follower);
    }
    release_aimers(command.id);
    for (auto event = delayed_.lower_bound({command.id, 0});
         event != delayed_.end() && event->first.first == command.id;
         event = delayed_.lower_bound({command.id, 0})) {
        unlist(event->second); // it is on the anchor, or aims at it
    }
    objects_->follow(command.id, std::nullopt);
    pins_->release(command.id);
    anchors_.erase(command.id);
    note_anchor(command.id);
}

} // namespace sparkwire
