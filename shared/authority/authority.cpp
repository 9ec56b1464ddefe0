#include "shared/authority/authority.hpp"

#include "shared/engine/random.hpp"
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

void require_short(const std::string& name) {
    if (name.size() > limits::name_bytes) {
        throw Error(fmt::format("the name {} is over {} bytes long", quote(name), limits::name_bytes));
    }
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
    : catalogue_(catalogue), assets_(assets), seed_(fold(seed)) {}

void Authority::define(const std::string& effect) {
    if (effects_.contains(effect)) {
        return;
    }
    require_short(effect);
    if (effects_.size() == limits::effects) {
        throw Error(fmt::format("a timeline can use {} effects at most", limits::effects));
    }
    const LoadedEffect& loaded = catalogue_.effect(effect);
    Define entry{effect, loaded.compiled.hash};
    assets_.insert(loaded.compiled);
    for (const Asset& texture : loaded.textures) {
        assets_.insert(texture);
        entry.textures.push_back(texture.hash);
    }
    effects_.emplace(effect, effects_.size());
    frame_.entries.emplace_back(std::move(entry));
}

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

Frame Authority::close_tick() {
    commands_ = 0;
    return std::exchange(frame_, {frame_.tick + 1});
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
    Start start{.seed = command.seed ? fold(*command.seed) : mix(seed_, fold(last_emitter_ + 1)),
                .place = place_of(command.at),
                .world = command.world.value_or("")};
    require_short(start.world);
    if (command.anchor) {
        const Anchor& anchor = anchor_named(*command.anchor);
        start.anchor = anchor.id;
        start.offset = start.place;
        start.place = anchor.place + start.offset;
        start.world = command.world.value_or(anchor.world);
    }
    start.arguments = arguments_for(command, catalogue_.effect(command.effect).parameters, warnings);
    define(command.effect);
    start.effect = effects_.at(command.effect);
    return start;
}

void Authority::run(const EmitCommand& command, Warnings& warnings) {
    Start start = describe(command, warnings);
    start.id = ++last_emitter_;
    start.once = true;
    frame_.entries.emplace_back(std::move(start));
}

void Authority::run(const StartCommand& command, Warnings& warnings) {
    require_short(command.id);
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
        stop(command.id);
    }
    if (!command.emitter.anchor) {
        running.start.anchor = ++last_anchor_;
        anchors_[command.id] = {
            .id = last_anchor_, .place = running.start.place, .world = running.start.world, .implied = true};
    }
    running.start.id = ++last_emitter_;
    anchors_.at(running.anchor).followers.insert(command.id);
    frame_.entries.emplace_back(running.start);
    running_.emplace(command.id, std::move(running));
}

void Authority::run(const StopCommand& command, Warnings& /*warnings*/) {
    if (!running_.contains(command.id)) {
        throw Error("no emitter " + quote(command.id) + " is running" + suggest_from(command.id, running_));
    }
    stop(command.id);
}

void Authority::run(const MoveCommand& command, Warnings& /*warnings*/) {
    require_short(command.id);
    require_short(command.world.value_or(""));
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
    if (std::exchange(anchor.place, place) != place) {
        frame_.entries.emplace_back(Move{anchor.id, place});
    }
}

void Authority::run(const ReleaseCommand& command, Warnings& /*warnings*/) {
    for (const std::string& follower : std::set(anchor_named(command.id).followers)) {
        stop(follower);
    }
    anchors_.erase(command.id);
}

void Authority::stop(const std::string& id) {
    const Running running = std::move(running_.extract(id).mapped());
    frame_.entries.emplace_back(Stop{running.start.id});
    Anchor& anchor = anchors_.at(running.anchor);
    anchor.followers.erase(id);
    if (anchor.implied) {
        anchors_.erase(running.anchor);
    }
}

} // namespace sparkwire
