#include "server/service/sight_history.hpp"

#include "sparkwire/error.hpp"

#include <fmt/core.h>

namespace sparkwire {

void SightHistory::follow() {
    simulation_.follow();
    if (simulation_.empty()) {
        spare_.reset();
    } else {
        spare_ = spare_ ? std::move(spare_) : std::make_shared<OcclusionSnapshot>();
        simulation_.take_snapshot(*spare_);
    }
    const Tick tick = history_.tick().value();
    const std::lock_guard lock(mutex_);
    first_ = latest_ && *latest_ + 1 == tick ? first_ : tick;
    latest_ = tick;
    std::swap(spare_, snapshots_[tick % snapshots_.size()]);
    if (spare_.use_count() > 1) { // a question is still reading it
        spare_.reset();
    }
}

void SightHistory::require_known(Tick tick) const {
    if (!latest_) {
        throw Error(fmt::format("tick {} is in the future, since none has closed yet", tick));
    }
    if (tick > *latest_) {
        throw Error(
            fmt::format("tick {} is in the future; the latest that has closed is {}", tick, *latest_));
    }
    const Tick earliest = *latest_ - std::min(*latest_ - first_, static_cast<Tick>(snapshots_.size() - 1));
    if (tick < earliest) {
        throw Error(fmt::format(
            "tick {} is too old; sight goes back a second at most, and the earliest that is known is {}",
            tick, earliest));
    }
}

SightAnswer SightHistory::ask(const SightLine& line, const std::string& world, const std::string& viewer,
                              std::optional<Tick> tick) const {
    std::unique_lock lock(mutex_);
    if (tick) {
        require_known(*tick);
    }
    SightAnswer answer{.tick = tick ? tick : latest_};
    if (const auto snapshot = answer.tick ? snapshots_[*answer.tick % snapshots_.size()] : nullptr) {
        lock.unlock();
        answer.visibility = snapshot->sight(line, world, viewer);
        lock.lock(); // so that `follow` sees this reading end before it reuses the snapshot
    }
    return answer;
}

} // namespace sparkwire
