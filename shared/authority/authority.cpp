#include "shared/authority/authority.hpp"

#include "shared/authority/confinement.hpp"
#include "shared/engine/float_mode.hpp"
#include "shared/text/limits.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace sparkwire {
namespace {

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

Warnings Authority::apply(const Command& command, Provenance origin) {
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
    origin_ = {origin.owner, notebook_.is_open() ? origin.text : ""};
    const auto follow = [&](const auto& content) { run(content, warnings); };
    only_world_ ? std::visit(follow, confined(command, *only_world_)) : std::visit(follow, command);
    commands_ += counts ? 1 : 0;
    return warnings;
}

void Authority::schedule(Tick tick, Command command, Provenance origin) {
    const FloatMode mode;
    if (only_world_) {
        command = confined(std::move(command), *only_world_);
    }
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
    if (takes_room(command) && commands_in(tick) == limits::commands_per_tick) {
        refuse_full_tick(tick);
    }
    Scheduled scheduled{std::move(command), origin.owner, std::string(notebook_.is_open() ? origin.text : ""),
                        ++last_scheduled_};
    if (!scheduled.text.empty()) {
        notebook_.write("later", in_order(scheduled.number), [&] {
            return fmt::format(R"("tick":{},"owner":{},"text":{})", tick, origin.owner,
                               json_string(scheduled.text));
        });
    }
    keep_for_later(tick, std::move(scheduled));
}

void Authority::keep_for_later(Tick tick, Scheduled scheduled) {
    if (takes_room(scheduled.command)) {
        ++reserved_[tick];
    }
    scheduled_.emplace(tick, std::move(scheduled));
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
        if (goes) {
            notebook_.erase("later", in_order(scheduled.number));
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
    if (notebook_.is_open()) {
        note_counters();
        pins_.note(frame_, notebook_);
        closed_memos_ = notebook_.take();
    }
    Frame closed = std::exchange(frame_, {frame_.tick + 1});
    begin_tick(closed.memory);
    return closed;
}

void Authority::begin_tick(Tick memory) {
    commands_ = 0;
    retold_.clear();
    landscape_->begin_tick(memory);
    while (!lingering_until_.empty() && lingering_until_.begin()->first < frame_.tick) {
        const Lingerers::iterator gone = lingering_until_.extract(lingering_until_.begin()).mapped();
        if (notebook_.is_open()) {
            notebook_.erase("lingering", in_order(gone->second.id) + gone->first);
        }
        lingering_.erase(gone);
    }
    // Scheduled commands come before any other, so the room that was kept for them is there.
    reserved_.erase(reserved_.begin(), reserved_.upper_bound(frame_.tick));
    while (!scheduled_.empty() && scheduled_.begin()->first <= frame_.tick) {
        try {
            const auto due = scheduled_.extract(scheduled_.begin());
            const Scheduled& scheduled = due.mapped();
            notebook_.erase("later", in_order(scheduled.number));
            apply(scheduled.command, {scheduled.owner, scheduled.text});
        } catch (const Error& error) {
            failures_.push_back(fmt::format("a command for tick {} failed: {}", frame_.tick, error.what()));
        }
    }
}

void Authority::skip_to(Tick tick) {
    if (tick > frame_.tick) {
        frame_.tick = tick - 1;
        close_tick();
    }
}

void Authority::run(const DefineCommand& command, Warnings& warnings) {
    warnings = repertoire_.define(command);
    if (command.source || command.compiled) {
        note_text("effect", command.effect);
    }
    notebook_.write("standing", command.effect, [&] { return repertoire_.standing_members(command.effect); });
}

void Authority::run(const BlockCommand& command, Warnings& warnings) {
    landscape_->define(command, warnings);
    note_text("block", command.type.name);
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
    landscape_->attract(command, command.at ? std::optional(place_of(*command.at)) : std::nullopt,
                        anchor != nullptr ? std::optional(Whereabouts{anchor->world, anchor->place})
                                          : std::nullopt,
                        origin_.owner);
}

void Authority::run(const GapCommand& command, Warnings& /*warnings*/) {
    if (command.until < frame_.tick) {
        throw Error("a gap cannot end before it begins");
    }
    frame_ = {.tick = command.until, .fresh = true};
    repertoire_.forget_numbers();
    blocks_.forget_numbers();
    landscape_.emplace(catalogue_, blocks_, repertoire_, assets_, frame_, notebook_);
    anchors_.clear();
    running_.clear();
    lingering_until_.clear();
    lingering_.clear();
    retold_.clear();
    viewers_with_terms_.clear();
    pins_ = {};
}

} // namespace sparkwire
