#include "shared/simulation/history/rebuilder.hpp"

#include "shared/simulation/history/emitter_history.hpp"
#include "shared/simulation/timeline/footprint.hpp"

namespace sparkwire {
namespace {

/// A rank's first batch is small, so that its nearest emitters show soon. Later ones share the cost of a tick
/// among more. The largest can still be begun, or adopted, in one frame.
constexpr std::size_t smallest_batch = 16;
constexpr std::size_t batch_growth = 8;
constexpr std::size_t largest_batch = 512;

/// A batch ends once its emitters are known to need this many steps of a particle.
constexpr std::uint64_t batch_particle_steps = 500'000;

/// What adopting a particle is taken to cost, with the new memory that it needs.
constexpr std::uint64_t adoption_steps = 1000;

Id id_in(const EmitterHistory& history) {
    return history.start.id;
}

} // namespace

EmitterHistory* Rebuilder::Batch::find(Id id) {
    const auto found = std::ranges::lower_bound(histories, id, {}, id_in);
    return found != histories.end() && found->start.id == id && !cancelled.contains(id) ? &*found : nullptr;
}

std::vector<Id> Rebuilder::Batch::ids() const {
    std::vector<Id> kept;
    for (const EmitterHistory& history : histories) {
        if (!cancelled.contains(history.start.id)) {
            kept.push_back(history.start.id);
        }
    }
    return kept;
}

void Rebuilder::mark_missing(const EmitterHistory& history) {
    const Id id = history.start.id;
    cancel(id);
    if (simulation_.live(id) != 0) {
        mark_outdated(history);
    } else {
        mark({rank_of(history), history.place().squared_distance(eye_), id});
    }
}

void Rebuilder::mark_outdated(const EmitterHistory& history) {
    mark({rank_of(history) == essential_rank ? essential_rank : outdated_rank, next_turn_++,
          history.start.id});
}

std::uint8_t Rebuilder::rank_of(const EmitterHistory& history) const {
    return priority_count - definitions_.at(history.start.effect)->define.culling.precedence();
}

void Rebuilder::mark(const Mark& mark) {
    if (!is_marked_[mark.id]) {
        is_marked_.set(mark.id, true);
        marks_.push(mark);
    }
}

bool Rebuilder::extend(const EmitterHistory& latest, Tick tick) {
    for (Batch& batch : batches_) {
        EmitterHistory* history = batch.find(latest.start.id);
        if (history != nullptr && batch.replay->simulation().next_tick() <= tick) {
            if (history->start.extent != latest.start.extent && latest.start.extent) {
                batch.replay->simulation().widen(latest.start.id, latest.start.extent->horizon);
            }
            add_changes_of(*history, latest, tick);
            batch.is_extended = true;
            return true;
        }
    }
    return false;
}

void Rebuilder::cancel(Id id) {
    for (Batch& batch : batches_) {
        if (batch.find(id) != nullptr) {
            batch.cancelled.insert(id);
        }
    }
}

void Rebuilder::clear() {
    marks_ = {};
    is_marked_ = {};
    batches_.clear();
    gone_.clear();
    batch_sizes_ = {};
}

bool Rebuilder::is_waiting(Id id) {
    return is_marked_[id] ||
           std::ranges::any_of(batches_, [=](Batch& batch) { return batch.find(id) != nullptr; });
}

std::size_t Rebuilder::waiting() const {
    std::size_t count = marks_.size();
    for (const Batch& batch : batches_) {
        count += batch.histories.size() - batch.cancelled.size();
    }
    return count;
}

void Rebuilder::rebuild_all() {
    for (; !batches_.empty(); batches_.pop_front()) {
        abandon(batches_.front());
    }
    rebuild_marked(outdated_rank);
}

void Rebuilder::rebuild_marked(std::uint8_t last_rank) {
    std::vector<EmitterHistory> histories;
    while (!marks_.empty() && marks_.top().rank <= last_rank) {
        take_mark(histories);
    }
    simulation_.drop(std::exchange(gone_, {}));
    simulation_.rebuild(histories);
    rebuilt_ += histories.size();
}

void Rebuilder::rebuild_some(Allowance& allowance, std::uint64_t steps) {
    const Allowance::InForce in_force(&allowance);
    std::uint64_t end = allowance.spent() + steps;
    const Tick now = simulation_.next_tick();
    // However much a tick of a batch costs, the batch must gain on the simulation.
    Tick ticks_owed = batches_.empty() ? 0 : 2 * (now - last_tick_);
    last_tick_ = now;
    // A batch may have outlasted one of its emitters, and that emitter's effect.
    batches_.remove_if([this](const Batch& batch) {
        const bool lacks_effect = std::ranges::any_of(
            batch.effects, [this](EffectNumber effect) { return definitions_.find(effect) == nullptr; });
        if (lacks_effect) {
            abandon(batch);
        }
        return lacks_effect;
    });
    while (allowance.spent() < end || (ticks_owed != 0 && !batches_.empty())) {
        if (!marks_.empty() && (batches_.empty() || marks_.top().rank < batches_.front().rank)) {
            begin_batch();
            continue;
        }
        if (batches_.empty()) {
            batch_sizes_ = {};
            return;
        }
        Batch& batch = batches_.front();
        Replay& replay = *batch.replay;
        if (std::exchange(batch.is_extended, false)) {
            replay.reread();
        }
        replay.run_before(std::min(replay.simulation().next_tick() + 1, now));
        ticks_owed -= ticks_owed != 0 ? 1 : 0;
        if (replay.simulation().next_tick() == now) {
            ticks_owed = 0;
            const std::uint64_t adoption = replay.simulation().particle_count() * adoption_steps;
            if (adoption > steps / 4 && allowance.spent() + adoption > end &&
                !std::exchange(batch.has_waited, true)) {
                return;
            }
            finish_batch();
            end -= std::min(end, adoption);
        }
    }
}

void Rebuilder::take_mark(std::vector<EmitterHistory>& histories) {
    const Id id = marks_.top().id;
    marks_.pop();
    is_marked_.erase(id);
    if (std::optional<EmitterHistory> history = find_history_(id)) {
        spend(cost::entry + footprint(*history) * 4 * cost::byte);
        histories.push_back(std::move(*history));
    } else {
        gone_.push_back(id);
    }
}

void Rebuilder::begin_batch() {
    const Tick last = simulation_.next_tick() - 1;
    const std::uint8_t rank = marks_.top().rank;
    std::size_t& size = batch_sizes_[rank];
    size = std::clamp(size * batch_growth, smallest_batch, largest_batch);
    std::vector<EmitterHistory> histories;
    std::uint64_t particle_steps = 0;
    while (!marks_.empty() && marks_.top().rank == rank && histories.size() < size &&
           particle_steps < batch_particle_steps) {
        const Id id = marks_.top().id;
        take_mark(histories);
        if (!histories.empty() && histories.back().start.id == id) {
            particle_steps += std::uint64_t{last - histories.back().since} * simulation_.live(id);
        }
    }
    simulation_.drop(std::exchange(gone_, {}));
    // What a budget has thinned keeps the very particles that it has now, so that cannot wait.
    if (histories.empty() || (rank == outdated_rank && simulation_.settings().caps.limit_particles())) {
        simulation_.rebuild(histories);
        rebuilt_ += histories.size();
        return;
    }
    std::ranges::sort(histories, {}, id_in);
    Batch& batch = batches_.emplace_front();
    batch.rank = rank;
    batch.histories = std::move(histories);
    std::size_t bytes = 0;
    for (const EmitterHistory& history : batch.histories) {
        batch.effects.insert(history.start.effect);
        bytes += footprint(history);
    }
    SimulationSettings settings = simulation_.settings();
    settings.caps = simulation_.room_for(definitions_.at(*batch.effects.begin())->define.culling.priority);
    settings.fixed_pool = false;
    batch.replay.emplace(definitions_, settings, batch.histories, last, nullptr, eye_);
    batch.held.set(bytes);
}

void Rebuilder::finish_batch() {
    Batch& batch = batches_.front();
    const std::vector<Id> ids = batch.ids();
    batch.replay->simulation().drop(std::vector(batch.cancelled.begin(), batch.cancelled.end()));
    simulation_.drop(ids);
    simulation_.adopt(batch.replay->simulation());
    simulation_.enforce_budget();
    rebuilt_ += ids.size();
    batches_.pop_front();
}

void Rebuilder::abandon(const Batch& batch) {
    for (const Id id : batch.ids()) {
        mark({batch.rank, 0, id});
    }
}

} // namespace sparkwire
