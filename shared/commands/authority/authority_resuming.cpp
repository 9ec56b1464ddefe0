// What an authority writes in its failover state, and how a successor takes that up. No command is followed a
// second time, so an effect's file may have changed meanwhile: what is running keeps the version that it has.
#include "shared/commands/authority/authority.hpp"
#include "shared/commands/authority/confinement.hpp"
#include "shared/commands/command_json.hpp"
#include "shared/effects/json/dump.hpp"
#include "shared/simulation/engine/float_mode.hpp"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/timeline/stored_size.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace sparkwire {
namespace {

Command command_in(const Json& record) {
    const Json json = Json::parse(member_of(record, "text").text(), record.where());
    Fields fields(json, "this command");
    fields.find("request");
    Command command = read_script_command(fields);
    // Whatever it was numbered, it goes on under the numbers that come next.
    auto* start = std::get_if<StartCommand>(&command);
    if (EmitCommand* emitter = start != nullptr ? &start->emitter : std::get_if<EmitCommand>(&command)) {
        emitter->options.edit().number.reset();
        emitter->options.edit().past.reset();
    }
    return command;
}

/// With the arguments that the emitter has now.
Start latest_start(const EmitterHistory& history) {
    Start start = history.start;
    for (const ParameterChange& change : history.parameter_changes) {
        assign_argument(start.arguments, change.argument);
    }
    return start;
}

/// 0 if release 0.1 did not write it.
std::uint64_t count_in(const Json& record, std::string_view key) {
    return record.find(key) != nullptr ? record.find(key)->bits() : 0;
}

} // namespace

void Authority::serve_only(const std::string& world) {
    only_world_ = world;
    failover_state_.open();
}

void Authority::note_counters() {
    failover_state_.write("counters", "", [this] {
        return fmt::format(R"("emitter":{},"anchor":{},"attractor":{},"scheduled":{},"effect":{},"scope":{})",
                           last_emitter_, last_anchor_, objects_->last_number(), last_scheduled_,
                           effect_table_.next_number(), audiences_.last_scope());
    });
}

void Authority::note_text(std::string_view kind, const std::string& name) {
    if (origin_.text.empty()) {
        failover_state_.erase(kind, name); // the host's code will say it again
    } else {
        failover_state_.write(kind, name, [this] { return R"("text":)" + json_string(origin_.text); });
    }
}

void Authority::note_anchor(const std::string& id) {
    const auto found = failover_state_.is_open() ? anchors_.find(id) : anchors_.end();
    if (found == anchors_.end()) {
        failover_state_.erase("anchor", id);
        return;
    }
    const Anchor& anchor = found->second;
    failover_state_.write("anchor", id, [&] {
        const Start stored{.id = anchor.id,
                           .place = anchor.place,
                           .world = anchor.world,
                           .attitude = anchor.attitude,
                           .entity = anchor.entity};
        return fmt::format(R"({},"implied":{},"owner":{})", entry_member(stored), anchor.implied,
                           anchor.owner);
    });
}

void Authority::note_emitter(const std::string& id) {
    const auto found = failover_state_.is_open() ? running_.find(id) : running_.end();
    if (found == running_.end()) {
        failover_state_.erase("emitter", id);
        failover_state_.erase("parameters", id);
        return;
    }
    const Running& running = found->second;
    failover_state_.write("emitter", id, [&] {
        Start start = running.start;
        start.audience = audiences_.note(running.live->audience);
        return fmt::format(
            R"({},"anchor":{},"owner":{},"text":{},"left_behind":{:d}{})", entry_member(start),
            json_string(running.anchor), running.owner, json_string(running.text), running.is_left_behind,
            running.target ? R"(,"target":)" + json_string(*running.target)
            : start.target ? R"(,"target_world":)" + json_string(running.command.world.value_or(start.world))
                           : "");
    });
}

// A game may set parameters in every tick, so they have a small record of their own.
void Authority::note_parameters(const std::string& id) {
    failover_state_.write("parameters", id, [&] {
        const Running& running = running_.at(id);
        std::vector<std::string> params;
        for (const auto& [name, value] : running.command.params) {
            params.push_back(json_string(name) + ":" + json_text(value));
        }
        std::vector<std::string> spans;
        if (const std::optional<AdjustableVersion>& adjustable = running.parameters->adjustable) {
            for (const auto& [name, span] : adjustable->spans) {
                spans.push_back(
                    fmt::format("{}:[{},{}]", json_string(name), double{span.low}, double{span.high}));
            }
        }
        return fmt::format(R"("params":{{{}}},"spans":{{{}}})", fmt::join(params, ","),
                           fmt::join(spans, ","));
    });
}

void Authority::note_scheduled(Schedule::iterator listed) {
    if (const Scheduled& later = listed->second; !later.text.empty()) {
        failover_state_.write("later", in_order(later.number), [&] {
            return fmt::format(R"("tick":{},"owner":{},"text":{},"essential":{},"delayed":{})", listed->first,
                               later.owner, json_string(later.text), later.essential_particles,
                               later.audience ? std::to_string(audiences_.note(*later.audience).scope())
                                              : "false");
        });
    }
}

Warnings Authority::resume(const Frame& snapshot, const Assets& assets,
                           const FailoverRecords& failover_records) {
    const FloatMode mode;
    frame_ = {snapshot.tick + 1};
    failover_state_.resume(failover_records);
    AssetHolds holds;
    for (const Entry& entry : snapshot.entries) {
        for (const ContentHash& hash : assets_named(entry)) {
            holds.add(assets_.insert({hash, assets.find(hash)}));
        }
    }
    Warnings warnings;
    resume_names(failover_records, warnings);
    FailoverState::read(failover_records, "counters", [&](const std::string& /*name*/, const Json& record) {
        last_emitter_ = member_of(record, "emitter").bits();
        last_anchor_ = member_of(record, "anchor").bits();
        last_scheduled_ = member_of(record, "scheduled").bits();
        const std::vector<AudienceRef> noted = audiences_.resume(failover_records, count_in(record, "scope"));
        const Effects effects =
            effect_table_.resume(snapshot, static_cast<EffectNumber>(count_in(record, "effect")));
        world_editor_->resume(snapshot, effects);
        objects_->resume(snapshot, failover_records, member_of(record, "attractor").bits());
        resume_emitters(snapshot, failover_records, effects);
        resume_parameters(snapshot, failover_records);
        resume_schedule(failover_records, warnings);
    });
    std::ranges::move(note_reload(), std::back_inserter(warnings));
    viewers_->resume(snapshot);
    pins_->resume(failover_records);
    begin_tick(snapshot.memory);
    release_handles(host_owner);
    return warnings;
}

// These can depend on files, which may no longer be there.
void Authority::resume_names(const FailoverRecords& failover_records, Warnings& warnings) {
    const auto each = [&](std::string_view kind,
                          const std::function<void(const std::string&, const Json&)>& take_up) {
        FailoverState::read(failover_records, kind, [&](const std::string& name, const Json& record) {
            try {
                take_up(name, record);
            } catch (const Error& error) {
                warnings.emplace_back(error.what());
            }
        });
    };
    Frame said;
    each("effect", [&](const std::string& /*name*/, const Json& record) {
        effect_table_.define(std::get<DefineCommand>(command_in(record)), said);
    });
    each("standing", [&](const std::string& name, const Json& record) {
        Fields fields(record, "a failover record");
        DefineCommand change{name, CullingChange::read(fields)};
        fields.read("range", change.culling.range,
                    [](const Json& json) { return json.whole(0, limits::view_distance); });
        fields.read("preload", change.preload, &Json::boolean);
        effect_table_.define(change, said);
    });
    each("block", [this](const std::string& /*name*/, const Json& record) {
        blocks_.define(std::get<BlockCommand>(command_in(record)));
    });
}

void Authority::resume_emitters(const Frame& snapshot, const FailoverRecords& failover_records,
                                const Effects& effects) {
    std::map<Id, std::shared_ptr<LiveEmitter>> live;
    std::map<Id, Tick> path_ticks; // by anchor
    std::map<Id, std::size_t> path_bytes;
    std::map<Id, std::optional<Tick>> aimed_until;
    for (const Entry& entry : snapshot.entries) {
        const auto* history = std::get_if<EmitterHistory>(&entry);
        if (history == nullptr) {
            continue;
        }
        const Start& start = history->start;
        const AudienceRef audience = audiences_.adopt(history->audience());
        LiveEmitter& emitter =
            *(live[start.id] = make_live(latest_start(*history), effects.at(start.effect), audience));
        const EffectLoad& load = emitter.load;
        const Tick last = (start.once ? history->since + load.span : snapshot.tick) + load.horizon;
        ending_[last].push_back(live[start.id]);
        reserve_past(*history, load);
        for (const AudienceChange& change : history->audience_changes) {
            reserve_change(emitter, change.tick, load.of_audience_change(change.checkpoint.has_value()));
        }
        for (const ParameterChange& change : history->parameter_changes) {
            reserve_change(emitter, change.tick, load.of_parameter_changes(1));
        }
        path_ticks[start.anchor] = std::max(path_ticks[start.anchor], load.path_ticks);
        path_bytes[start.anchor] = std::max(path_bytes[start.anchor], stored_size(history->path));
        if (const Id target = start.target->anchor; target != 0) {
            path_ticks[target] = std::max(path_ticks[target], load.path_ticks);
            path_bytes[target] = std::max(path_bytes[target], stored_size(history->target_path));
            aimed_until[target] = std::max(aimed_until[target].value_or(0), last);
        }
        if (stamped(audience).scope() != history->audience().scope()) {
            frame_.entries.emplace_back(Readdress{start.id, stamped(audience)});
        }
    }
    lingering_->resume(failover_records, live);
    FailoverState::read(failover_records, "anchor", [&](const std::string& id, const Json& record) {
        const auto stored = std::get<Start>(entry_in(record));
        anchors_[id] = {.id = stored.id,
                        .place = stored.place,
                        .world = stored.world,
                        .implied = member_of(record, "implied").boolean(),
                        .attitude = stored.attitude,
                        .entity = stored.entity,
                        .owner = member_of(record, "owner").bits(),
                        .path_ticks = path_ticks[stored.id],
                        .aimed_until = aimed_until[stored.id]};
        anchors_[id].samples.add(path_bytes[stored.id], frame_.tick, path_ticks[stored.id]);
    });
    FailoverState::read(failover_records, "emitter", [&](const std::string& id, const Json& record) {
        Running running{.start = std::get<Start>(entry_in(record)),
                        .anchor = member_of(record, "anchor").text(),
                        .owner = member_of(record, "owner").bits(),
                        .text = member_of(record, "text").text(),
                        .is_left_behind = count_in(record, "left_behind") != 0};
        Start& start = running.start;
        const AudienceRef audience = audiences_.adopt(start.audience);
        start.audience = stamped(audience);
        const std::shared_ptr<const EffectVersion>& version = effects.at(start.effect);
        running.live = live.contains(start.id) ? live.at(start.id) : make_live(start, version, audience);
        if (!running.text.empty()) {
            running.command = std::get<StartCommand>(command_in(record)).emitter;
            running.command.options.edit().audience = {};
        }
        running.parameters = effect_table_.recover_parameters(running.command, *version);
        anchors_.at(running.anchor).followers.insert(id);
        if (const Json* target = record.find("target")) {
            running.target = target->text();
        }
        if (const Json* world = record.find("target_world")) {
            running.command.world = world->text();
        }
        if (Anchor* target = target_of(running)) {
            target->aimers.insert(id);
        }
        running_.emplace(id, std::move(running));
    });
}

void Authority::resume_parameters(const Frame& snapshot, const FailoverRecords& failover_records) {
    std::map<Id, Start*> starts;
    FailoverState::read(failover_records, "parameters", [&](const std::string& id, const Json& record) {
        Running& running = running_named(id);
        starts[running.start.id] = &running.start;
        running.command.params = read_params(member_of(record, "params"));
        std::optional<AdjustableVersion>& adjustable = running.parameters->adjustable;
        for (const Json& span : adjustable ? member_of(record, "spans").members() : std::span<const Json>()) {
            adjustable->spans[span.key()] = {span.items(2, 2)[0].real(), span.items(2, 2)[1].real()};
        }
    });
    for (const Entry& entry : snapshot.entries) {
        if (const auto* history = std::get_if<EmitterHistory>(&entry);
            history != nullptr && starts.contains(history->start.id)) {
            Start& start = *starts.at(history->start.id);
            start.arguments = latest_start(*history).arguments;
            start.extent = history->start.extent;
        }
    }
}

void Authority::resume_schedule(const FailoverRecords& failover_records, Warnings& warnings) {
    FailoverState::read(failover_records, "later", [&](const std::string& number, const Json& record) {
        try {
            Scheduled scheduled{confined(command_in(record), *only_world_), member_of(record, "owner").bits(),
                                member_of(record, "text").text(), std::stoull(number)};
            scheduled.essential_particles = count_in(record, "essential");
            const Json* scope = record.find("delayed");
            auto* event = std::get_if<EmitCommand>(&scheduled.command);
            if (event != nullptr && scope == nullptr) { // release 0.1 added any delay to the tick at once
                scheduled.audience = audiences_.stamp(std::exchange(event->options.edit().audience, {}));
            } else if (event != nullptr && !scope->is(Json::Kind::boolean)) {
                scheduled.audience = audiences_.adopt(StampedAudience({}, scope->bits()));
                event->options.edit().audience = {};
            }
            list(member_of(record, "tick").whole(0, UINT32_MAX), std::move(scheduled));
        } catch (const Error& error) {
            failover_state_.erase("later", number);
            warnings.emplace_back(error.what());
        }
    });
}

} // namespace sparkwire
