#include "shared/simulation/history/emitter_history.hpp"

#include "shared/simulation/engine/allowance.hpp"
#include "shared/simulation/text/limits.hpp"

#include <bit>
#include <cmath>

namespace sparkwire {
namespace {

/// Whether `test` holds for the places of the emitter and its target at any tick from `tick` on.
template <class Test>
bool any_ends_since(const EmitterHistory& history, Tick tick, Test test) {
    const std::array paths{&history.path, &history.target_path};
    std::array counts{paths[0]->size(), paths[1]->size()};
    const auto last_tick = [&](std::size_t end) {
        return counts[end] != 0 ? std::int64_t{(*paths[end])[counts[end] - 1].tick} : -1;
    };
    for (;;) {
        spend(cost::visit);
        if (test(counts[0] != 0 ? history.place_at(history.path[counts[0] - 1]) : history.start.place,
                 history.target_after(counts[1]))) {
            return true;
        }
        const std::int64_t latest = std::max(last_tick(0), last_tick(1));
        if (latest <= tick) {
            return false;
        }
        for (std::size_t end = 0; end < 2; ++end) {
            while (last_tick(end) == latest) {
                --counts[end];
            }
        }
    }
}

} // namespace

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
    return any_ends_since(history, tick, [&](const Place& emitter, const Place& target) {
        return history.start.target ? is_near_way(emitter, target, place, blocks)
                                    : emitter.is_within(blocks, place);
    });
}

double longest_way(const EmitterHistory& history) {
    double squared = 0;
    if (history.start.target) {
        any_ends_since(history, 0, [&](const Place& emitter, const Place& target) {
            squared = std::max(squared, emitter.squared_distance(target));
            return false;
        });
    }
    return std::min(std::sqrt(squared), frozen::furthest_target);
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
    Path& target_path = history.target_path;
    if (const auto forgotten = static_cast<std::size_t>(
            std::ranges::upper_bound(target_path, tick, {}, &Sample::tick) - target_path.begin());
        forgotten != 0) {
        history.start.target.edit().place = history.target_after(forgotten);
        target_path = target_path.last(target_path.size() - forgotten);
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
    for (Path EmitterHistory::*path : {&EmitterHistory::path, &EmitterHistory::target_path}) {
        if (ends_at_tick(latest.*path) && !ends_at_tick(copy.*path)) {
            keep(2 * sizeof(Sample));
            (copy.*path).push_back((latest.*path).back());
        }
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
