#include "shared/commands/authority/authority.hpp"

#include "shared/commands/authority/confinement.hpp"
#include "shared/effects/expression/parser.hpp"
#include "shared/simulation/engine/float_mode.hpp"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/timeline/record.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace sparkwire {
namespace {

/// Idle versions of effects take no more than this share of the state.
constexpr std::size_t idle_effect_shares = 64;

/// It keeps up or frees what is there already, or restores what once fitted.
bool is_upkeep(const Command& command) {
    const Cases cases{[](const MoveCommand&) { return true; },
                      [](const AudienceCommand&) { return true; },
                      [](const SetCommand&) { return true; },
                      [](const UnpinCommand&) { return true; },
                      [](const Marker&) { return true; },
                      [](const Terms& terms) { return !terms.groups && terms.settings.empty(); },
                      [](const EditCommand& edit) { return edit.palette == Names{"air"}; },
                      [](const ColliderCommand& change) { return !change.shape && !change.surfaces; },
                      [](const auto& /*other*/) { return false; }};
    return !takes_room(command) || std::visit(cases, command);
}

} // namespace

Authority::Authority(Catalogue& catalogue, Assets& assets, std::uint64_t seed)
    : catalogue_(catalogue), assets_(assets), seed_(fold_seed(seed)) {
    start_afresh();
}

void Authority::start_afresh() {
    anchors_.clear();
    running_.clear();
    in_use_.clear();
    ending_.clear();
    first_plays_.clear();
    world_editor_.emplace(catalogue_, blocks_, effect_table_, assets_, frame_, budget_);
    objects_.emplace(*world_editor_, assets_, frame_, budget_, audiences_, failover_state_);
    viewers_.emplace(frame_, budget_);
    pins_.emplace(frame_, budget_, failover_state_);
    lingering_.emplace(failover_state_);
    effect_table_.forget_numbers();
    blocks_.forget_numbers();
    replaced_.clear();
    replaced_samples_.clear();
    budget_.begin_tick();
}

Warnings Authority::apply(const Command& command, Provenance origin) {
    const FloatMode mode;
    if (takes_room(command)) {
        require_room_in(frame_.tick);
    }
    is_due_ = false;
    budget_.purpose = is_upkeep(command) ? StateBudget::Purpose::upkeep : StateBudget::Purpose::growth;
    return follow(command, origin);
}

Warnings Authority::follow(const Command& command, Provenance origin) {
    // Each thing can be ended only once, and a frame has room to end them all.
    if (!ends_something(command)) {
        budget_.require();
    }
    Warnings warnings;
    origin_ = {origin.owner, failover_state_.is_open() ? origin.text : ""};
    const auto run_it = [&](const auto& content) { run(content, warnings); };
    only_world_ ? std::visit(run_it, confined(command, *only_world_)) : std::visit(run_it, command);
    commands_ += takes_room(command) ? 1 : 0;
    return warnings;
}

// A host's own grant has passed through no reader, so it is tried on one.
void Authority::note_grant(const ViewerGrant& given) {
    RecordReader reader;
    reader.feed(encode(Frame{0, {given}}));
    viewers_->grant(std::get<ViewerGrant>(std::get<Frame>(reader.next().value()).entries.at(0)));
}

Warnings Authority::note_reload() {
    compiled_models_.clear();
    const FloatMode mode;
    return effect_table_.preload_marked(frame_);
}

std::optional<unsigned> Authority::priority_of(const Command& command) {
    const FloatMode mode;
    const EmitCommand* emitter = emitter_in(command);
    if (const auto* burst = std::get_if<BurstCommand>(&command);
        burst != nullptr && running_.contains(burst->id)) {
        emitter = &running_.at(burst->id).command;
    }
    return emitter != nullptr ? std::optional<unsigned>(effect_table_.culling(*emitter).precedence())
                              : std::nullopt;
}

Handles Authority::handles(Owner owner) const {
    Handles handles;
    objects_->list(owner, handles);
    for (const auto& [id, running] : running_) {
        if (running.owner == owner) {
            (running.command.options->animation_choice ? handles.models : handles.emitters).push_back(id);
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

std::size_t Authority::release_handles(Owner owner) {
    const FloatMode mode;
    for (auto next = scheduled_.begin(); next != scheduled_.end();) {
        if (const auto waiting = next++;
            waiting->second.owner == owner && !std::holds_alternative<EmitCommand>(waiting->second.command)) {
            unlist(waiting);
        }
    }
    const Handles owned = handles(owner);
    for (const std::vector<std::string>* ids : {&owned.emitters, &owned.models}) {
        std::ranges::for_each(*ids, [this](const std::string& id) { stop(id); });
    }
    for (const std::vector<std::string>* ids : {&owned.attractors, &owned.colliders}) {
        std::ranges::for_each(*ids, [this](const std::string& id) { objects_->close(id); });
    }
    std::ranges::for_each(owned.anchors, [this](const std::string& id) { apply(ReleaseCommand{id}); });
    return owned.size();
}

Frame Authority::close_tick() {
    const FloatMode mode;
    // Only now is it sure that no command has hidden them.
    for (const FirstPlay& play : std::exchange(first_plays_, {})) {
        if (!play.emitter->audience && !play.emitter->is_removed) {
            effect_table_.note_played(play.version, play.world, frame_);
        }
    }
    if (failover_state_.is_open()) {
        note_counters();

        closed_records_ = failover_state_.take();
    }
    Frame closed = std::exchange(frame_, {frame_.tick + 1});
    begin_tick(closed.memory);
    return closed;
}

void Authority::begin_tick(Tick memory) {
    commands_ = 0;
    replaced_.clear();
    replaced_samples_.clear();
    world_editor_->begin_tick(memory);
    lingering_->forget_before(frame_.tick);
    in_use_.erase(in_use_.begin(), in_use_.lower_bound(frame_.tick));
    ending_.erase(ending_.begin(), ending_.lower_bound(frame_.tick));
    budget_.begin_tick();
    objects_->begin_tick();
    effect_table_.forget_unused(frame_, budget_.limit() / idle_effect_shares);
    // Scheduled commands come before any other, so the room that was kept for them is there.
    const auto began = std::chrono::steady_clock::now();
    while (!scheduled_.empty() && scheduled_.begin()->first <= frame_.tick &&
           (!longest_scheduled_work || std::chrono::steady_clock::now() - began < *longest_scheduled_work)) {
        try {
            follow_due(unlist(scheduled_.begin()));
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
    warnings = effect_table_.define(command, frame_);
    if (command.source || command.compiled) {
        note_text("effect", command.effect);
    }
    failover_state_.write("standing", command.effect,
                          [&] { return effect_table_.culling_members(command.effect); });
}

void Authority::run(const BlockCommand& command, Warnings& warnings) {
    world_editor_->define(command, warnings);
    note_text("block", command.type.name);
}

void Authority::run(const PinCommand& command, Warnings& /*warnings*/) {
    const Anchor* anchor = command.anchor ? &anchor_named(*command.anchor) : nullptr;
    const WorldLocation location = anchor != nullptr ? WorldLocation{anchor->world, anchor->place}
                                                     : WorldLocation{command.world, place_of(command.at)};
    pins_->pin(command.viewer, location, command.anchor);
}

void Authority::run(const RestoreCommand& command, Warnings& warnings) {
    frame_.memory = std::max(frame_.memory, command.frame.memory);
    for (const Entry& entry : command.frame.entries) {
        if (const auto* given = std::get_if<ViewerGrant>(&entry)) {
            viewers_->grant(*given);
        } else {
            world_editor_->restore(entry, command, warnings);
            objects_->note_restored(entry);
        }
    }
}

void Authority::run(const CarveCommand& command, Warnings& warnings) {
    const std::string world = command.debris.world.value_or("");
    const Ball ball{place_of(command.debris.at),
                    static_cast<std::uint32_t>(command.radius * Place::steps_per_block)};
    const Edit edit{.world = world, .box = ball.box(), .carve = ball};
    world_editor_->require_room({&edit, command.removes ? 1U : 0U});
    if (const std::size_t pieces =
            command.most == 0 ? 0
                              : std::min<std::size_t>(world_editor_->surface_of(world, ball, command.removes),
                                                      command.most);
        pieces != 0) {
        EmitCommand debris = command.debris;
        debris.options.edit().overrides.pattern = {Pattern::Kind::rubble, static_cast<float>(pieces),
                                                   command.radius, command.speed};
        run(debris, warnings);
    }
    if (command.removes) {
        world_editor_->add(edit);
    }
}

void Authority::run(const BreakCommand& command, Warnings& warnings) {
    const std::string world = command.shards.world.value_or("");
    const Cell cell = cell_of(place_of(command.shards.at));
    const BlockType& type = world_editor_->block_at(world, cell);
    EmitCommand shards = command.shards;
    if (type.number == air && std::ranges::none_of(shards.params, [](const auto& param) {
            return full_variable_name(param.first) == "variable.block";
        })) {
        return;
    }
    shards.params.emplace(shards.params.begin(), "block", Json::of(type.name)); // unless one follows
    shards.at = {cell[0] + 0.5, cell[1] + 0.5, cell[2] + 0.5};
    shards.options.edit().overrides.pattern = {Pattern::Kind::grid, 4.0F, 0.5F, 2.5F};
    run(shards, warnings);
    if (command.removes) {
        world_editor_->add(Edit{world, {cell, cell}});
    }
}

std::optional<AnchorPose> Authority::pose_of(const std::optional<std::string>& anchor) {
    if (!anchor) {
        return std::nullopt;
    }
    const Anchor& named = anchor_named(*anchor);
    return AnchorPose{{named.world, named.place}, named.attitude};
}

void Authority::run(const AttractorCommand& command, Warnings& /*warnings*/) {
    objects_->put(command, pose_of(command.anchor), origin_.owner);
}

void Authority::run(const ColliderCommand& command, Warnings& warnings) {
    ColliderCommand read = command;
    if (const Json* file = command.shape ? std::get_if<Json>(&*command.shape) : nullptr) {
        read.shape = collider_mesh(*file);
    }
    objects_->put(read, pose_of(command.anchor), origin_.owner, warnings);
}

void Authority::run(const GapCommand& command, Warnings& /*warnings*/) {
    if (command.until < frame_.tick) {
        throw Error("a gap cannot end before it begins");
    }
    frame_ = {.tick = command.until, .fresh = true};
    start_afresh();
}

} // namespace sparkwire
