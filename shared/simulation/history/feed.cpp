#include "shared/simulation/history/feed.hpp"

#include "shared/simulation/engine/float_mode.hpp"
#include "shared/simulation/history/emitter_history.hpp"

#include <utility>

namespace sparkwire {
namespace {

/// By anchor. One that the viewer knows only as a target moves upright.
std::map<Id, Move> moves_in(const Update& update, Tick tick) {
    std::map<Id, Move> moves;
    for (const TrackedEmitter* tracked : update.moved) {
        if (const Id anchor = tracked->history.start.target->anchor; tracked->changes.target_moved) {
            const Sample& sample = tracked->history.target_path.back();
            moves.emplace(anchor, Move{anchor, sample.place, sample.jumps});
        }
    }
    // These are sent where they are now, and a target's move must not turn them.
    for (const auto* list : {&update.begun, &update.entered}) {
        for (std::size_t i = 0; !moves.empty() && i < list->size(); ++i) {
            const TrackedEmitter& tracked = *(*list)[i];
            if (const auto move = moves.find(tracked.history.start.anchor);
                move != moves.end() && tracked.follows_anchor(tick)) {
                move->second.attitude = tracked.history.attitude();
            }
        }
    }
    for (const TrackedEmitter* tracked : update.moved) {
        if (const Id anchor = tracked->history.start.anchor; tracked->changes.moved) {
            const Sample& sample = tracked->history.path.back();
            moves[anchor] = {anchor, sample.place, sample.jumps, sample.attitude};
        }
    }
    return moves;
}

} // namespace

Frame Feed::next(const History& history, ByteBudget* byte_budget) {
    SplicedFrame spliced;
    next(history, byte_budget, PackedEvents(), spliced);
    return std::move(spliced.frame);
}

void Feed::next(const History& history, ByteBudget* byte_budget, const PackedEvents& packed,
                SplicedFrame& spliced) {
    const FloatMode mode;
    const bool can_follow = std::exchange(begun_, true) || history.was_fresh();
    const Update& update =
        can_follow ? interest_.follow(history, byte_budget) : interest_.restart(history, byte_budget);
    Frame& frame = spliced.frame;
    spliced.events.clear();
    frame.entries.clear();
    frame = {.tick = *history.tick(),
             .entries = std::move(frame.entries),
             .fresh = update.fresh,
             .withheld = update.withheld};
    if (frame.fresh) {
        effects_ = {};
        settings_.clear();
        pin_.reset();
    }
    static const std::optional<WorldLocation>
        untold; // a viewer that is pinned where it may not see is only off
    const std::optional<WorldLocation>& pin = interest_.pin();
    if (const auto& told = pin && interest_.grant().allows(pin->world) ? pin : untold; pin_ != told) {
        pin_ = told;
        frame.entries.emplace_back(Pin{"", pin_});
    }
    if (settings_ != interest_.terms().settings) {
        settings_ = interest_.terms().settings;
        frame.entries.emplace_back(Terms{.reset = true, .settings = settings_});
    }
    // Definitions go first, so that they do not break up the runs that are packed.
    for (const auto* list : {&update.begun, &update.entered}) {
        for (const TrackedEmitter* tracked : *list) {
            effects_.define(*tracked->definition, history.assets(), frame);
        }
    }
    std::vector<Entry> world = world_interest_.follow(history, interest_, update, frame.memory);
    for (const Entry& entry : world) {
        if (const auto* type = std::get_if<BlockType>(&entry); type != nullptr && type->ambient) {
            if (const Definition* ambient = history.definitions().find(type->ambient->effect)) {
                effects_.define(*ambient, history.assets(), frame);
            }
        }
    }
    std::ranges::move(world, std::back_inserter(frame.entries));
    for (const TrackedEmitter* tracked : update.begun) {
        if (const PackedEvent* event = packed.find(tracked->history.start.id)) {
            spliced.events.push_back({frame.entries.size(), event});
        } else {
            frame.entries.emplace_back(interest_.start_of(*tracked));
        }
    }
    for (const Id id : update.dropped) {
        frame.entries.emplace_back(Drop{id});
    }
    for (const TrackedEmitter* tracked : update.adjusted) {
        const EmitterHistory& adjusted = tracked->history;
        SetParameters change{.id = adjusted.start.id,
                             .extent = tracked->changes.widened ? adjusted.start.extent : std::nullopt};
        std::ranges::transform(parameter_changes_from(adjusted, frame.tick),
                               std::back_inserter(change.arguments), &ParameterChange::argument);
        frame.entries.emplace_back(std::move(change));
    }
    for (const TrackedEmitter* tracked : update.stopped) {
        frame.entries.emplace_back(Stop{tracked->history.start.id});
    }
    for (const TrackedEmitter* tracked : update.readdressed) {
        const AudienceChange& change = tracked->history.audience_changes.back();
        frame.entries.emplace_back(
            Readdress{tracked->history.start.id, redacted(change.audience, *tracked), change.breaks_trail});
    }
    for (const auto& [anchor, move] : moves_in(update, frame.tick)) {
        frame.entries.emplace_back(move);
    }
    for (const TrackedEmitter* tracked : update.entered) {
        frame.entries.emplace_back(*interest_.history_of(history, tracked->history.start.id));
    }
    effects_.forget_unused(history, interest_, frame);
    if (byte_budget != nullptr) {
        effects_.preload(history, interest_, byte_budget->has_surplus(), frame);
    }
}

} // namespace sparkwire
