// The commands that begin, change and end emitters.
#include "shared/commands/authority/authority.hpp"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/text/wording.hpp"
#include "shared/simulation/timeline/stored_size.hpp"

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

Id Authority::next_emitter() const {
    if (last_emitter_ + limits::named_emitters >= derived_id_bit) {
        throw Error("the timeline has used up its emitters' numbers");
    }
    return last_emitter_ + 1;
}

Authority::Running Authority::describe(const EmitCommand& command, const AudienceRef& audience, bool once,
                                       Warnings& warnings) {
    const Boxed<EmitOptions>& options = command.options;
    const Id id = options->number ? *options->number : next_emitter();
    if (options->past ? replaced_.contains(id) : id <= last_emitter_) {
        throw Error(fmt::format("the number {} has been used", id));
    }
    Start start = stamp_start(command, id, seed_, once);
    start.audience = stamped(audience);
    if (command.anchor) {
        const Anchor& anchor = anchor_named(*command.anchor);
        start.anchor = anchor.id;
        start.attitude = anchor.attitude;
        start.entity = command.entity ? command.entity : anchor.entity;
        start.offset = start.place;
        start.place = anchor.place + start.offset;
        start.world = command.world.value_or(anchor.world);
    }
    if (options->past) {
        start.world = options->past->start.world;
    }
    if (start.target) {
        aim(command, start, warnings);
    }
    ResolvedEffect resolved_effect =
        effect_table_.resolve(command, frame_, warnings, !once, options->past ? nullptr : &start.world);
    const EffectVersion& version = *resolved_effect.version;
    start.effect = version.define.number;
    if (start.target && !version.effect->has_target()) {
        start.target = {};
    }
    std::optional<std::string> target = start.target ? options->target->anchor : std::nullopt;
    start.arguments = std::move(resolved_effect.arguments);
    start.extent = options->past                               ? options->past->start.extent
                   : resolved_effect.extent && options->extent ? options->extent
                                                               : resolved_effect.extent;
    if (start.extent) {
        validate(start, *version.effect);
    }
    const EffectLoad own_load =
        start.extent ? EffectLoad(version.define, *version.effect, start.extent) : version.load;
    Load load = own_load.of(start);
    if (options->past) {
        validate(*options->past, *version.effect, frame_.tick);
        load.bytes = std::max(load.bytes, stored_size(*options->past));
    }
    // A dump's essential emitters were within the limit once, and it may not say when each gave up its room.
    budget_.require(options->number ? Load{load.bytes, load.steps} : load);
    auto live = std::make_shared<LiveEmitter>(LiveEmitter{
        id, key_of(start.world), std::move(resolved_effect.version), audience, own_load, {budget_, load}});
    return {std::move(start),
            command.anchor.value_or(""),
            {},
            std::move(live),
            origin_.owner,
            {},
            std::move(resolved_effect.unplayed),
            std::move(resolved_effect.parameters),
            false,
            std::move(target)};
}

void Authority::begin(const Running& emitter, const EmitCommand& command) {
    const Start& start = emitter.start;
    const EffectLoad& load = emitter.live->load;
    last_emitter_ = std::max(last_emitter_, start.id);
    if (start.extent) {
        effect_table_.keep_past(*emitter.live->effect->effect, load.horizon, frame_);
    }
    if (start.anchor != 0) {
        Tick& path_ticks = anchors_.at(emitter.anchor).path_ticks;
        path_ticks = std::max(path_ticks, load.path_ticks);
    }
    if (Anchor* target = target_of(emitter)) {
        target->path_ticks = std::max(target->path_ticks, load.path_ticks);
        if (start.once) {
            target->aimed_until =
                std::max(target->aimed_until.value_or(0), frame_.tick + load.span + load.horizon);
        }
    }
    if (emitter.unplayed && !emitter.live->audience) {
        first_plays_.push_back({*emitter.unplayed, start.world, emitter.live});
    }
    if (!command.options->past) {
        frame_.entries.emplace_back(start);
        return;
    }
    auto& history = std::get<EmitterHistory>(frame_.entries.emplace_back(*command.options->past));
    history.start.id = start.id;
    history.start.effect = start.effect;
    history.start.anchor = start.anchor;
    if (history.start.target) {
        history.start.target.edit().anchor = start.target->anchor;
    }
    replaced_.insert(start.id);
    reserve_past(history, load);
}

// Histories on one anchor share their samples, so only what one has beyond the longest so far is new.
void Authority::reserve_past(const EmitterHistory& history, const EffectLoad& load) {
    const auto reserve = [&](const Path& path, std::size_t& reserved) {
        for (; reserved < path.size(); ++reserved) {
            const std::size_t i = path.size() - 1 - reserved;
            budget_.reserve_until(path[i].tick + load.path_ticks,
                                  {stored_size(i != 0 ? path[i - 1] : path[i], path[i])});
        }
    };
    reserve(history.path, replaced_samples_[history.start.anchor].first);
    reserve(history.target_path, replaced_samples_[history.start.target->anchor].second);
    keep_until(frame_.tick + load.history_ticks, audiences_.adopt(history.start.audience));
    for (const AudienceChange& change : history.audience_changes) {
        keep_until(change.tick + load.history_ticks, audiences_.adopt(change.audience));
    }
}

std::shared_ptr<LiveEmitter> Authority::make_live(const Start& start,
                                                  std::shared_ptr<const EffectVersion> version,
                                                  const AudienceRef& audience) {
    const EffectLoad load(version->define, *version->effect, start.extent);
    return std::make_shared<LiveEmitter>(LiveEmitter{
        start.id, key_of(start.world), std::move(version), audience, load, {budget_, load.of(start)}});
}

void Authority::reserve_change(LiveEmitter& emitter, Tick tick, const Load& load) {
    budget_.reserve_until(tick + emitter.load.history_ticks, load);
    emitter.changes.add(load.bytes, frame_.tick, emitter.load.history_ticks);
}

void Authority::keep_until(Tick last, std::shared_ptr<const void> used) {
    if (used) {
        in_use_[last].push_back(std::move(used));
    }
}

void Authority::run(const EmitCommand& command, Warnings& warnings) {
    if (command.options->animation_choice) {
        throw Error("a model runs until it is stopped, so it needs an id");
    }
    const AudienceRef audience = audiences_.stamp(command.options->audience, command.options->scope);
    if (const Tick delay = ticks_of_delay(command); delay != 0) {
        // A fault in it shows now.
        const std::uint32_t essential_particles =
            describe(command, audience, true, warnings).live->load.essential_particles;
        EmitCommand event = command;
        event.options.edit().audience = {};
        keep_for_later(frame_.tick + delay, {.command = std::move(event),
                                             .text = std::string(origin_.text),
                                             .audience = audience,
                                             .essential_particles = essential_particles});
    } else {
        emit(command, audience, warnings);
    }
}

void Authority::emit(const EmitCommand& command, const AudienceRef& audience, Warnings& warnings) {
    const Running event = describe(command, audience, true, warnings);
    begin(event, command);
    let_linger(command.anchor && !command.options->past ? std::set{*command.anchor} : std::set<std::string>(),
               event.live, event.live->effect->load.span);
}

void Authority::run(const BurstCommand& command, Warnings& warnings) {
    const Running& running = running_named(command.id);
    if (running.command.options->animation_choice) {
        throw Error(quote(command.id) + R"( is a model; "play" it again instead)");
    }
    if (has_lost_target(running)) {
        warnings.push_back(quote(command.id) + " has lost its target, so it plays no burst");
        return;
    }
    const Start& own = running.start;
    EmitCommand burst = running.command;
    burst.anchor.reset();
    burst.world = own.world;
    burst.entity = own.entity;
    burst.seed = command.seed;
    burst.prediction.reset();
    if (own.target) {
        burst.at = (anchors_.at(running.anchor).place + own.offset).position(); // to measure the way from
    } else {
        burst.options.edit().target.reset();
    }
    EffectOverrides& overrides = burst.options.edit().overrides;
    overrides.trail.reset();
    overrides.count = command.count ? command.count : overrides.count;
    Running event = describe(burst, running.live->audience, true, warnings);
    event.anchor = running.anchor;
    event.start.place = anchors_.at(running.anchor).place + own.offset;
    event.start.anchor = own.anchor;
    event.start.offset = own.offset;
    event.start.attitude = anchors_.at(running.anchor).attitude;
    event.live->room = {budget_, event.live->effect->load.of(event.start)};
    begin(event, burst);
    let_linger({command.id, running.anchor}, event.live, event.live->effect->load.span);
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
    Running running = describe(
        command.emitter, audiences_.stamp(command.emitter.options->audience, command.emitter.options->scope),
        false, warnings);
    running.anchor = command.emitter.anchor.value_or(command.id);
    running.command = command.emitter;
    if (running.start.target && !running.target) {
        running.command.world = running.start.world; // a place stays in this world
    }
    running.text = origin_.text;
    if (running.command.options) {
        EmitOptions& kept = running.command.options.edit();
        kept.audience = {};
        kept.number.reset();
        kept.extent = kept.past ? running.start.extent : kept.extent;
        kept.past.reset();
    }

    if (replaces) {
        // The host's handle now stands for the new emitter.
        running.owner = running_.at(command.id).owner == host_owner ? host_owner : running.owner;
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
    if (Anchor* target = target_of(running)) {
        target->aimers.insert(command.id);
    }
    begin(running, command.emitter);
    note_anchor(running.anchor);
    running_.emplace(command.id, std::move(running));
    note_emitter(command.id);
}

void Authority::run(const SetCommand& command, Warnings& warnings) {
    Running& running = running_named(command.id);
    LiveEmitter& live = *running.live;
    const CompiledEffect& effect = *live.effect->effect;
    Adjustment adjustment =
        effect_table_.adjust(command, running.command, running.start, effect, *running.parameters, warnings);
    const SetParameters& entry = adjustment.entry;
    validate(entry, effect);
    if (adjustment.params.empty() && !entry.extent) {
        return;
    }
    Start start = running.start;
    start.extent = entry.extent ? entry.extent : start.extent;
    for (const Argument& argument : entry.arguments) {
        assign_argument(start.arguments, argument);
    }
    if (start.arguments.size() > limits::arguments) {
        throw Error(fmt::format("an emitter can have {} numbers set at most", limits::arguments));
    }

    // What its history has already stays there for longer once its horizon is wider.
    const std::array anchors{&anchors_.at(running.anchor), target_of(running)};
    const EffectLoad load = entry.extent ? EffectLoad(live.effect->define, effect, entry.extent) : live.load;
    Load longer{load.history_ticks > live.load.history_ticks ? live.changes.total() : 0};
    for (const Anchor* anchor : anchors) {
        longer.bytes +=
            anchor != nullptr && load.path_ticks > anchor->path_ticks ? anchor->samples.total() : 0;
    }
    const bool grows = entry.extent || start.arguments.size() != running.start.arguments.size();
    Load wanted = load.of_parameter_changes(entry.arguments.size());
    wanted += longer;
    wanted += grows ? load.of(start) : Load();
    wanted.essential_particles = 0; // their bound holds for any values
    budget_.require(wanted, 1);

    if (!entry.arguments.empty() || entry.extent) {
        if (!running.is_left_behind) {
            frame_.entries.emplace_back(entry);
        }
        live.load = load;
        if (grows) {
            live.room = {budget_, load.of(start)};
        }
        budget_.reserve_until(frame_.tick + load.history_ticks, longer);
        reserve_change(live, frame_.tick, load.of_parameter_changes(entry.arguments.size()));
        for (Anchor* anchor : anchors) {
            if (anchor != nullptr) {
                anchor->path_ticks = std::max(anchor->path_ticks, load.path_ticks);
            }
        }
        if (entry.extent) {
            effect_table_.keep_past(effect, load.horizon, frame_);
        }
        running.start = std::move(start);
    }
    // Its bursts, and a model's next animation, begin with the new values.
    for (auto& param : adjustment.params) {
        std::erase_if(running.command.params, [&](const auto& old) { return old.first == param.first; });
        running.command.params.push_back(std::move(param));
    }
    if (running.parameters->adjustable) {
        running.parameters->adjustable->spans = std::move(adjustment.spans);
    }
    note_parameters(command.id);
}

void Authority::run(const AnimateCommand& command, Warnings& warnings) {
    const Running& model = running_named(command.id);
    StartCommand again{command.id, model.command};
    EmitOptions& options = again.emitter.options.edit();
    if (!options.animation_choice) {
        throw Error(quote(command.id) + " is not a model");
    }
    options.animation_choice->animation = command.animation;
    options.audience = stamped(model.live->audience).names();
    again.emitter.world = model.start.world;
    again.emitter.prediction.reset();
    if (const Anchor& anchor = anchors_.at(model.anchor); anchor.implied) {
        const Attitude& now = anchor.attitude;
        again.emitter.at = anchor.place.position();
        options.attitude = {{now.degrees(0), now.degrees(1), now.degrees(2)}, now.scale(), now.sneaking};
    }
    run(again, warnings);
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
    if (ids.empty() && anchor == anchors_.end() && !lingering_->knows(name)) {
        throw Error("no emitter " + quote(name) + " is running or has particles" +
                    suggest_from(name, running_));
    }
    return ids;
}

void Authority::run(const RemoveCommand& command, Warnings& /*warnings*/) {
    const auto* name = std::get_if<std::string>(&command.emitters);
    if (name == nullptr) {
        budget_.require();
        frame_.entries.emplace_back(Drop{std::get<Id>(command.emitters)});
        return;
    }
    for (const std::string& id : running_under(*name)) {
        stop(id);
    }
    for (const std::shared_ptr<LiveEmitter>& emitter : lingering_->find(*name)) {
        frame_.entries.emplace_back(Drop{emitter->id});
        emitter->is_removed = true;
        emitter->room = {budget_,
                         {2 * least_stored_size + name->size()}}; // it is listed until it would have ended
    }
    lingering_->clear(*name);
    std::ranges::for_each(delayed_on(*name), [this](Schedule::iterator event) { unlist(event); });
}

void Authority::run(const AudienceCommand& command, Warnings& /*warnings*/) {
    const AudienceRef audience = audiences_.stamp(command.audience, command.scope);
    const auto* name = std::get_if<std::string>(&command.emitters);
    if (name == nullptr) {
        frame_.entries.emplace_back(
            Readdress{std::get<Id>(command.emitters), stamped(audience), command.breaks_trail});
        keep_until(frame_.tick + limits::horizon_seconds * catalogue_.tick_rate(), audience);
        return;
    }
    const std::set<std::string> ids = running_under(*name);
    std::vector<std::shared_ptr<LiveEmitter>> emitters;
    std::ranges::transform(ids, std::back_inserter(emitters),
                           [this](const std::string& id) { return running_.at(id).live; });
    std::ranges::move(lingering_->find(*name), std::back_inserter(emitters));
    std::erase_if(emitters, [&](const auto& emitter) { return emitter->audience == audience; });
    WideningTest widens;
    const auto load_of_audience_change = [&](const LiveEmitter& emitter) {
        return emitter.load.of_audience_change(widens(stamped(emitter.audience), stamped(audience)));
    };
    Load load = objects_->load_of_restating(*name);
    for (const std::shared_ptr<LiveEmitter>& emitter : emitters) {
        load += load_of_audience_change(*emitter);
    }
    budget_.require(load, emitters.size());

    for (const std::shared_ptr<LiveEmitter>& emitter : emitters) {
        const EffectVersion& version = *emitter->effect;
        frame_.entries.emplace_back(Readdress{emitter->id, stamped(audience), version.effect->trails});
        reserve_change(*emitter, frame_.tick, load_of_audience_change(*emitter));
        keep_until(frame_.tick + emitter->load.history_ticks, std::exchange(emitter->audience, audience));
    }
    for (const std::string& id : ids) {
        running_.at(id).start.audience = stamped(audience);
        note_emitter(id);
    }
    for (const Schedule::iterator event : delayed_on(*name)) {
        event->second.audience = audience;
        note_scheduled(event);
    }
    objects_->readdress(*name, audience);
}

void Authority::stop(const std::string& id) {
    const Running running = take_running(id);
    frame_.entries.emplace_back(Stop{running.start.id});
    let_linger({id, running.anchor}, running.live, 0);
}

Authority::Running Authority::take_running(const std::string& id) {
    Running running = std::move(running_named(id));
    running_.erase(id);
    note_emitter(id);
    Anchor& anchor = anchors_.at(running.anchor);
    anchor.followers.erase(id);
    if (Anchor* target = target_of(running)) {
        target->aimers.erase(id);
    }
    if (anchor.implied) {
        anchors_.erase(running.anchor);
        note_anchor(running.anchor);
    }
    return running;
}

void Authority::let_linger(const std::set<std::string>& names, const std::shared_ptr<LiveEmitter>& emitter,
                           Tick ticks) {
    const Tick last = frame_.tick + ticks + emitter->load.horizon;
    ending_[last].push_back(emitter);
    for (const std::string& name : names) {
        lingering_->add(name, emitter, last);
    }
}

} // namespace sparkwire
