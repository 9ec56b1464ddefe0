#include "shared/simulation/history/emitter_history.hpp"

#include "shared/simulation/engine/allowance.hpp"
#include "shared/simulation/text/limits.hpp"

#include <bit>

namespace sparkwire {

std::optional<const AudienceChange*> entrance(const EmitterHistory& history,
                                              const std::function<bool(const Audience&)>& includes_viewer) {
    const auto includes = [&](const StampedAudience& stamped) {
        const Audience& audience = stamped.names();
        // Each of the viewer's groups is looked for.
        spend(cost::visit *
              (1 + (audience.listed ? limits::audience_names * (1 + std::bit_width(audience.groups.size()))
                                    : 0)));
        return includes_viewer(audience);
    };
    const auto last_without =
        std::find_if_not(history.audience_changes.rbegin(), history.audience_changes.rend(),
                         [&](const AudienceChange& change) { return includes(change.audience); });
    if (last_without == history.audience_changes.rend() && includes(history.start.audience)) {
        return nullptr;
    }
    const auto entered = last_without.base();
    return entered != history.audience_changes.end() && entered->checkpoint ? std::optional(&*entered)
                                                                            : std::nullopt;
}

bool has_been_near(const EmitterHistory& history, Tick tick, const Place& place, double blocks) {
    for (std::size_t i = history.path.size(); i-- != 0;) {
        spend(cost::visit);
        const Sample& sample = history.path[i];
        if (const bool near = history.place_at(sample).is_within(blocks, place);
            near || sample.tick <= tick) {
            return near;
        }
    }
    return history.start.place.is_within(blocks, place);
}

void trim_path(EmitterHistory& history, Tick tick, bool trails) {
    const auto later = std::ranges::partition_point(history.path, [=](const Sample& sample) {
        return sample.tick < tick || (sample.tick == tick && (sample.jumps || !trails));
    });
    if (later != history.path.begin()) {
        history.start.place = history.place_at(*std::prev(later));
        history.start.attitude = std::prev(later)->attitude;
        history.path = history.path.last(static_cast<std::size_t>(history.path.end() - later));
    }
}

void add_change(EmitterHistory& history, const SetParameters& change, Tick tick) {
    std::vector<ParameterChange>& changes = history.parameter_changes;
    for (const Argument& argument : change.arguments) {
        const std::size_t count = parameter_changes_from(history, tick).size();
        spend(cost::lookup + count * cost::byte);
        const std::span latest = std::span(changes).last(count);
        if (const auto same = std::ranges::find(
                latest, argument.parameter, [](const ParameterChange& c) { return c.argument.parameter; });
            same != latest.end()) {
            same->argument = argument;
        } else {
            keep(2 * sizeof(ParameterChange));
            changes.push_back({tick, argument});
        }
    }
    if (std::optional<EmitterExtent>& extent = history.start.extent; extent && change.extent) {
        if (change.extent->horizon > extent->horizon && tick - history.since > extent->horizon) {
            history.earliest = std::max(history.earliest, tick - extent->horizon);
        }
        extent = extent->widened_to(*change.extent);
    }
}

void add_changes_of(EmitterHistory& copy, const EmitterHistory& latest, Tick tick) {
    const auto ends_at_tick = [tick](const auto& changes) {
        return !changes.empty() && changes.back().tick == tick;
    };
    spend(cost::lookup);
    copy.stop = latest.stop;
    copy.start.extent = latest.start.extent;
    if (ends_at_tick(latest.path) && !ends_at_tick(copy.path)) {
        keep(2 * sizeof(Sample));
        copy.path.push_back(latest.path.back());
    }
    if (ends_at_tick(latest.audience_changes) && !ends_at_tick(copy.audience_changes)) {
        const AudienceChange& change = latest.audience_changes.back();
        keep(2 * sizeof(AudienceChange));
        copy.audience_changes.push_back({tick, change.audience, std::nullopt, change.breaks_trail});
    }
    if (!ends_at_tick(copy.parameter_changes)) {
        const std::span<const ParameterChange> changes = parameter_changes_from(latest, tick);
        keep(2 * changes.size() * sizeof(ParameterChange));
        std::ranges::copy(changes, std::back_inserter(copy.parameter_changes));
    }
}

std::span<const ParameterChange> parameter_changes_from(const EmitterHistory& history, Tick tick) {
    const auto& changes = history.parameter_changes;
    const auto first = std::ranges::lower_bound(changes, tick, {}, &ParameterChange::tick);
    return std::span(changes).last(changes.end() - first);
}

void begin_at(EmitterHistory& history, Tick tick, Checkpoint checkpoint, bool trails) {
    history.since = tick;
    history.checkpoint = std::move(checkpoint);
    history.earliest = history.earliest > tick ? history.earliest : 0;
    std::vector<ParameterChange>& changes = history.parameter_changes;
    const auto kept = std::ranges::lower_bound(changes, tick, {}, &ParameterChange::tick);
    std::for_each(changes.begin(), kept, [&](const ParameterChange& change) {
        assign_argument(history.start.arguments, change.argument);
    });
    changes.erase(changes.begin(), kept);
    // The checkpoint has the arguments too. Only predictions and successors read them, to follow changes.
    if (!history.start.extent) {
        history.start.arguments.clear();
    }
    const auto later = std::ranges::upper_bound(history.audience_changes, tick, {}, &AudienceChange::tick);
    const bool is_broken =
        later != history.audience_changes.begin() && later[-1].tick == tick && later[-1].breaks_trail;
    trim_path(history, tick, trails && !is_broken);
    if (later != history.audience_changes.begin()) {
        history.start.audience = std::prev(later)->audience;
        history.audience_changes.erase(history.audience_changes.begin(), later);
    }
}

} // namespace sparkwire
