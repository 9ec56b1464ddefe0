// Commands for later ticks, and events that wait out a delay.
#include "shared/commands/authority/authority.hpp"
#include "shared/commands/authority/confinement.hpp"
#include "shared/effects/json/dump.hpp"
#include "shared/simulation/engine/float_mode.hpp"
#include "shared/simulation/timeline/stored_size.hpp"

#include <fmt/format.h>

#include <cmath>

namespace sparkwire {

namespace {

/// Roughly what a command that waits takes, counting only the fields that can be long.
std::size_t waiting_bytes(const Command& command) {
    const auto of_params = [](const Parameters& params) {
        std::size_t bytes = 0;
        for (const auto& [name, value] : params) {
            bytes += least_stored_size + name.size() + json_text(value).size();
        }
        return bytes;
    };
    const auto of_emitter = [&](const EmitCommand& emitter) {
        return stored_size(emitter.options->audience) + of_params(emitter.params);
    };
    const auto of_collider = [](const ColliderCommand& collider) {
        std::size_t bytes = collider.audience ? stored_size(*collider.audience) : 0;
        bytes += collider.surfaces ? collider.surfaces->size() * 2 * least_stored_size : 0;
        if (const auto* mesh = collider.shape ? std::get_if<EncodedMesh>(&*collider.shape) : nullptr) {
            for (const EncodedPiece& piece : **mesh) {
                bytes += piece.asset.bytes->size();
            }
        }
        return bytes;
    };
    const Cases cases{
        of_collider,
        [&](const SetCommand& change) { return of_params(change.params); },
        [&](const EmitCommand& event) { return of_emitter(event); },
        [&](const StartCommand& start) { return of_emitter(start.emitter); },
        [&](const CarveCommand& carve) { return of_emitter(carve.debris); },
        [&](const BreakCommand& broken) { return of_emitter(broken.shards); },
        [&](const BlockCommand& block) { return block.ambient ? of_emitter(*block.ambient) : 0; },
        [](const AudienceCommand& change) { return stored_size(change.audience); },
        [](const AttractorCommand& attractor) {
            return attractor.audience ? stored_size(*attractor.audience) : 0;
        },
        [](const DefineCommand& define) { return define.source ? 8 * json_text(*define.source).size() : 0; },
        [](const EditCommand& edit) {
            return stored_size(edit.edit) + stored_size(Audience{.viewers = edit.palette});
        },
        [](const Terms& terms) { return stored_size(terms); },
        [](const auto& /*other*/) { return std::size_t{0}; }};
    return least_stored_size + std::visit(cases, command);
}

/// The anchors that an event is on, and that it aims at. Either may be null.
std::array<const std::string*, 2> anchors_of_event(const Command& command) {
    const auto* event = std::get_if<EmitCommand>(&command);
    if (event == nullptr) {
        return {};
    }
    const std::optional<GivenTarget>& target = event->options->target;
    return {event->anchor ? &*event->anchor : nullptr, target && target->anchor ? &*target->anchor : nullptr};
}

} // namespace

Tick Authority::ticks_of_delay(const EmitCommand& command) const {
    return static_cast<Tick>(
        std::lround(command.options->delay * static_cast<float>(catalogue_.tick_rate())));
}

std::size_t Authority::commands_in(Tick tick) const {
    const auto found = reserved_.find(tick);
    return tick <= frame_.tick ? commands_ : found != reserved_.end() ? found->second : 0;
}

void Authority::require_room_in(Tick tick) const {
    if (commands_in(tick) >= limits::commands_per_tick) {
        throw Overloaded(fmt::format("tick {} already has {} commands, which is the limit", tick,
                                     limits::commands_per_tick));
    }
}

void Authority::schedule(Tick tick, Command command, Provenance origin) {
    const FloatMode mode;
    if (only_world_) {
        command = confined(std::move(command), *only_world_);
    }
    if (const EmitCommand* emitter = emitter_in(command)) {
        place_of(emitter->at);
        effect_table_.effect(emitter->effect, emitter->options->animation_choice);
        require_room_in(tick + ticks_of_delay(*emitter));
    } else if (const Json* file = mesh_file_in(command)) {
        collider_mesh(*file);
    }
    is_due_ = false;
    budget_.purpose = StateBudget::Purpose::growth;
    keep_for_later(
        tick, {std::move(command), origin.owner, std::string(failover_state_.is_open() ? origin.text : "")});
}

void Authority::keep_for_later(Tick tick, Scheduled scheduled) {
    const bool ends = ends_something(scheduled.command);
    // Those that end something have as much room again, which is enough for one to each emitter.
    if (!is_due_ && scheduled_.size() >= limits::scheduled_commands * (ends ? 2 : 1)) {
        throw Overloaded(
            fmt::format("{} commands are waiting for later ticks, which is the limit", scheduled_.size()));
    }
    if (!is_due_ && takes_room(scheduled.command)) {
        require_room_in(tick);
    }
    budget_.purpose = ends ? StateBudget::Purpose::upkeep : budget_.purpose;
    budget_.require({waiting_bytes(scheduled.command)});
    scheduled.number = ++last_scheduled_;
    note_scheduled(list(tick, std::move(scheduled)));
}

Authority::Schedule::iterator Authority::list(Tick tick, Scheduled scheduled) {
    reserved_[tick] += takes_room(scheduled.command) ? 1 : 0;
    scheduled.room = {
        budget_,
        {.bytes = waiting_bytes(scheduled.command), .essential_particles = scheduled.essential_particles}};
    const auto listed = scheduled_.emplace(tick, std::move(scheduled));
    for (const std::string* anchor : anchors_of_event(listed->second.command)) {
        if (anchor != nullptr && listed->second.audience) {
            delayed_[{*anchor, listed->second.number}] = listed;
        }
    }
    return listed;
}

Authority::Scheduled Authority::unlist(Schedule::iterator listed) {
    const Tick tick = listed->first;
    Scheduled scheduled = std::move(scheduled_.extract(listed).mapped());
    scheduled.room = {};
    if ((reserved_[tick] -= takes_room(scheduled.command) ? 1 : 0) == 0) {
        reserved_.erase(tick);
    }
    for (const std::string* anchor : anchors_of_event(scheduled.command)) {
        if (anchor != nullptr) {
            delayed_.erase({*anchor, scheduled.number});
        }
    }
    failover_state_.erase("later", in_order(scheduled.number));
    return scheduled;
}

std::vector<Authority::Schedule::iterator> Authority::delayed_on(const std::string& anchor) const {
    std::vector<Schedule::iterator> events;
    for (auto event = delayed_.lower_bound({anchor, 0});
         event != delayed_.end() && event->first.first == anchor; ++event) {
        if (std::get<EmitCommand>(event->second->second.command).anchor == anchor) { // not only its target
            events.push_back(event->second);
        }
    }
    return events;
}

void Authority::follow_due(const Scheduled& scheduled) {
    is_due_ = true;
    budget_.purpose = StateBudget::Purpose::upkeep;
    if (scheduled.audience) {
        Warnings said_already;
        if (const auto& event = std::get<EmitCommand>(scheduled.command); !has_lost_target(event)) {
            emit(event, *scheduled.audience, said_already);
        }
        ++commands_;
    } else {
        follow(scheduled.command, {scheduled.owner, scheduled.text});
    }
}

} // namespace sparkwire
