#include "shared/simulation/sight/occlusion_snapshot.hpp"

#include "shared/simulation/engine/float_mode.hpp"

namespace sparkwire {

void OcclusionSnapshot::take(const Simulation& simulation, const History& history,
                             std::shared_ptr<const ViewerTerms> terms) {
    const FloatMode mode;
    terms_ = std::move(terms);
    for (auto& [address, occluders] : groups_) {
        occluders.clear();
    }
    for (const auto& pool : simulation.pools()) {
        if (pool->part().channels[channel::occlusion]) {
            add(*pool, history);
        }
    }
    std::erase_if(groups_, [](const auto& group) { return group.second.empty(); });
}

void OcclusionSnapshot::add(const Pool& pool, const History& history) {
    by_row_.assign(pool.emitters().rows(), nullptr);
    for (std::size_t index = 0; index < pool.size(); ++index) {
        const std::uint32_t row = pool.emitter_rows()[index];
        Occluders* group = by_row_[row];
        if (group == nullptr) {
            const Emitter& emitter = pool.emitters()[row];
            const TrackedEmitter* root = history.find(emitter.root);
            if (root == nullptr) { // its effect has understated its horizon
                continue;
            }
            const std::span<const Ancestor> ancestors = pool.emitters().ancestors(row);
            group = &group_for(emitter.world, root->history,
                               ancestors.empty() ? pool.birth_ticks()[index] : ancestors.front().born);
            by_row_[row] = root->history.audience_changes.empty() ? group : nullptr;
        }
        group->add(pool.particle(index));
    }
}

Occluders& OcclusionSnapshot::group_for(NameKey world, const EmitterHistory& emitter, Tick born) {
    address_.first = world;
    address_.second.clear();
    const auto note = [this](const StampedAudience& audience) {
        if (!audience.is_everyone()) {
            address_.second.push_back(audience);
        }
    };
    const std::vector<AudienceChange>& changes = emitter.audience_changes;
    const auto later = std::ranges::upper_bound(changes, born, {}, &AudienceChange::tick);
    note(later == changes.begin() ? emitter.start.audience : later[-1].audience);
    std::ranges::for_each(later, changes.end(), note, &AudienceChange::audience);
    return groups_[address_];
}

double OcclusionSnapshot::sight(const SightLine& line, const std::string& world,
                                const std::string& viewer) const {
    static const Grant no_grant;
    static const Names no_groups;
    const Grant* recorded = terms_->grant_for(viewer);
    const Grant& grant = recorded != nullptr ? *recorded : no_grant;
    const Terms terms = grant.applied_to(terms_->terms_for(viewer));
    if (Caps().within(terms).off || !grant.allows(world)) {
        return 1;
    }
    const auto includes_viewer = [&](const StampedAudience& audience) {
        return !viewer.empty() && audience.names().includes(viewer, terms.groups ? *terms.groups : no_groups);
    };
    const FloatMode mode;
    const NameKey key = key_of(world);
    OpticalDepth depth = 0;
    for (auto group = groups_.lower_bound({key, {}}); group != groups_.end() && group->first.first == key;
         ++group) {
        depth +=
            std::ranges::all_of(group->first.second, includes_viewer) ? group->second.depth_along(line) : 0;
    }
    return visibility_at(depth);
}

} // namespace sparkwire
