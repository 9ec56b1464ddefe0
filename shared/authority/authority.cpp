#include "shared/authority/authority.hpp"

#include "shared/engine/random.hpp"
#include "shared/simulation/definitions.hpp"
#include "shared/text/limits.hpp"
#include "shared/text/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace sparkwire {
namespace {

/// Numbers that fit in 32 bits stay as they are.
std::uint32_t fold(std::uint64_t number) {
    return static_cast<std::uint32_t>(number) ^ scramble(static_cast<std::uint32_t>(number >> 32));
}

Place place_of(const Position& position) {
    if (!std::ranges::all_of(position, [](double x) { return std::abs(x) <= limits::coordinate; })) {
        throw Error(fmt::format("\"at\" must be within {:.0f} blocks of the origin", limits::coordinate));
    }
    return Place::nearest(position);
}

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

std::vector<Argument> arguments_for(const EmitCommand& command, const std::vector<Parameter>& parameters,
                                    Warnings& warnings) {
    if (command.params.size() > limits::arguments) {
        throw Error(fmt::format("a command can set {} params at most", limits::arguments));
    }
    std::vector<Argument> arguments;
    for (const auto& [name, value] : command.params) {
        const auto found = std::ranges::find(parameters, name, &Parameter::name);
        if (found != parameters.end()) {
            // Adding zero turns -0 into the 0 that a reader would decode.
            arguments.push_back({static_cast<std::uint32_t>(found - parameters.begin()), value + 0.0F});
            continue;
        }
        std::vector<std::string_view> names;
        std::ranges::transform(parameters, std::back_inserter(names),
                               [](const Parameter& p) { return std::string_view(p.name); });
        warnings.push_back(fmt::format("{} does not take {} from its event{}", quote(command.effect),
                                       quote(name), suggestion_or_choices(name, names)));
    }
    return arguments;
}

} // namespace

Authority::Authority(Catalogue& catalogue, Assets& assets, std::uint64_t seed)
    : repertoire_(catalogue, assets), seed_(fold(seed)) {}

Warnings Authority::apply(const Command& command) {
    if (commands_ == limits::commands_per_tick) {
        throw Error(
            fmt::format("this tick already has {} commands, which is the limit", limits::commands_per_tick));
    }
    Warnings warnings;
    std::visit([&](const auto& content) { run(content, warnings); }, command);
    ++commands_;
    return warnings;
}

void Authority::schedule(Tick tick, Command command) {
    if (scheduled_.size() == limits::scheduled_commands) {
        throw Error(
            fmt::format("{} commands are waiting for later ticks, which is the limit", scheduled_.size()));
    }
    const auto* start = std::get_if<StartCommand>(&command);
    if (const auto* emitter = start != nullptr ? &start->emitter : std::get_if<EmitCommand>(&command)) {
        place_of(emitter->at);
        repertoire_.effect(emitter->effect);
    }
    scheduled_.emplace(tick, std::move(command));
}

Frame Authority::close_tick() {
    Frame closed = std::exchange(frame_, {frame_.tick + 1});
    commands_ = 0;
    retold_.clear();
    while (!scheduled_.empty() && scheduled_.begin()->first <= frame_.tick) {
        try {
            apply(scheduled_.extract(scheduled_.begin()).mapped());
        } catch (const Error& error) {
            failures_.push_back(fmt::format("a command for tick {} failed: {}", frame_.tick, error.what()));
        }
    }
    return closed;
}

void Authority::skip_to(Tick tick) {
    if (tick != frame_.tick) {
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

Start Authority::describe(const EmitCommand& command, Warnings& warnings) {
    const Id id = command.number.value_or(last_emitter_ + 1);
    if (command.past ? retold_.contains(id) : id <= last_emitter_) {
        throw Error(fmt::format("the number {} has been used", id));
    }
    Start start{.id = id,
                .seed = command.seed ? fold(*command.seed) : mix(seed_, fold(id)),
                .place = place_of(command.at),
                .world = command.world.value_or(""),
                .audience = command.audience};
    if (command.anchor) {
        const Anchor& anchor = anchor_named(*command.anchor);
        start.anchor = anchor.id;
        start.offset = start.place;
        start.place = anchor.place + start.offset;
        start.world = command.world.value_or(anchor.world);
    }
    const LoadedEffect& effect = repertoire_.effect(command.effect);
    start.arguments = arguments_for(command, effect.parameters, warnings);
    if (command.past) {
        validate(*command.past, decode_effect(*effect.compiled.bytes), frame_.tick);
    }
    start.effect = repertoire_.number(command.effect, frame_);
    return start;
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
    Start start = describe(command, warnings);
    start.once = true;
    begin(start, command);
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
    Running running{describe(command.emitter, warnings), command.emitter.anchor.value_or(command.id)};

    if (replaces) {
        frame_.entries.emplace_back(Stop{retire(command.id)});
    }
    if (!command.emitter.anchor) {
        running.start.anchor = ++last_anchor_;
        anchors_[command.id] = {
            .id = last_anchor_, .place = running.start.place, .world = running.start.world, .implied = true};
    }

    anchors_.at(running.anchor).followers.insert(command.id);
    begin(running.start, command.emitter);
    running_.emplace(command.id, std::move(running));
}

void Authority::run(const StopCommand& command, Warnings& /*warnings*/) {
    frame_.entries.emplace_back(Stop{retire(command.id)});
}

void Authority::run(const RemoveCommand& command, Warnings& /*warnings*/) {
    const auto* id = std::get_if<std::string>(&command.emitter);
    frame_.entries.emplace_back(Drop{id != nullptr ? retire(*id) : std::get<Id>(command.emitter)});
}

void Authority::run(const AudienceCommand& command, Warnings& /*warnings*/) {
    Start& start = running_named(command.id).start;
    start.audience = command.audience;
    frame_.entries.emplace_back(Readdress{start.id, start.audience});
}

void Authority::run(const DefineCommand& command, Warnings& warnings) {
    warnings = repertoire_.define(command);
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

void Authority::run(const Marker& command, Warnings& /*warnings*/) {
    frame_.entries.emplace_back(command);
}

void Authority::run(const MoveCommand& command, Warnings& /*warnings*/) {
    const Place place = place_of(command.at);
    if (!anchors_.contains(command.id)) {
        if (const auto found = running_.find(command.id); found != running_.end()) {
            throw Error(quote(command.id) + " follows the anchor " + quote(found->second.anchor) +
                        "; move that");
        }
        require_room_for_anchor();
        anchors_[command.id] = {.id = ++last_anchor_, .place = place};
    }
    Anchor& anchor = anchors_.at(command.id);
    if (command.world && *command.world != anchor.world) {
        // An emitter belongs to one world for life, so each follower is begun afresh in the new one. The
        // anchor's new id leaves whatever is still in the air behind.
        anchor = {++last_anchor_, place, *command.world, std::move(anchor.followers), anchor.implied};
        for (const std::string& id : anchor.followers) {
            Start& start = running_.at(id).start;
            frame_.entries.emplace_back(Stop{start.id});
            start.id = ++last_emitter_;
            start.anchor = anchor.id;
            start.place = place + start.offset;
            start.world = anchor.world;
            frame_.entries.emplace_back(start);
        }
    }
    anchor.place = place;
    frame_.entries.emplace_back(Move{anchor.id, place});
}

void Authority::run(const ReleaseCommand& command, Warnings& /*warnings*/) {
    for (const std::string& follower : std::set(anchor_named(command.id).followers)) {
        frame_.entries.emplace_back(Stop{retire(follower)});
    }
    anchors_.erase(command.id);
}

Id Authority::retire(const std::string& id) {
    const Running running = std::move(running_named(id));
    running_.erase(id);
    Anchor& anchor = anchors_.at(running.anchor);
    anchor.followers.erase(id);
    if (anchor.implied) {
        anchors_.erase(running.anchor);
    }
    return running.start.id;
}

} // namespace sparkwire
