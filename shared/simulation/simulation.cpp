#include "shared/simulation/simulation.hpp"

#include "shared/text/error.hpp"
#include "shared/text/wording.hpp"

#include <algorithm>

namespace sparkwire {

Simulation::Simulation(const Assets& assets, SimulationSettings settings)
    : assets_(assets), settings_(std::move(settings)),
      machine_(
          std::make_unique<Machine>(settings_.kernels != nullptr ? *settings_.kernels : default_kernels())),
      budget_(std::min(settings_.budget, limits::particles)) {}

void Simulation::advance(const Frame& frame) try {
    if (frame.tick < next_tick_) {
        throw Error("the frame is out of order");
    }
    finished_.clear();
    while (next_tick_ < frame.tick && !emitters_.empty()) {
        run_tick();
    }
    next_tick_ = frame.tick;
    for (const auto& pool : pools_) {
        if (settings_.interpolate && pool->effect().follows_emitter) {
            pool->emitters().remember_places();
        }
    }
    for (const Entry& entry : frame.entries) {
        std::visit([this](const auto& content) { apply(content); }, entry);
    }
    run_tick();
} catch (const Error& error) {
    throw Error("tick " + std::to_string(frame.tick) + ": " + error.what());
}

void Simulation::apply(const Define& define) {
    if (pools_.size() == limits::effects) {
        throw Error("more than " + std::to_string(limits::effects) + " effects are defined");
    }
    const SharedBytes bytes = assets_.find(define.effect);
    if (!bytes) {
        throw Error("the effect " + quote(define.name) + " is missing");
    }
    try {
        pools_.push_back(std::make_unique<Pool>(define.name, decode_effect(*bytes), settings_.interpolate));
    } catch (const Error& error) {
        throw Error("the effect " + quote(define.name) + " cannot be used: " + error.what());
    }
}

void Simulation::apply(const Start& start) {
    if (start.effect >= pools_.size()) {
        throw Error("an emitter's effect has not been defined");
    }
    if (start.id == 0 || emitters_.contains(start.id)) {
        throw Error("an emitter's id is not a new one");
    }
    if (settings_.world && *settings_.world != start.world) {
        return;
    }
    Pool& pool = *pools_[start.effect];
    Address address{&pool, pool.emitters().add(start), start.anchor, start.offset, 0};
    if (start.anchor != 0) {
        std::vector<Id>& followers = followers_[start.anchor];
        address.follower = followers.size();
        followers.push_back(start.id);
    }
    emitters_.emplace(start.id, address);
}

void Simulation::apply(const Stop& stop) {
    // It may have ended by itself, or be in another world.
    if (const auto found = emitters_.find(stop.id); found != emitters_.end()) {
        found->second.pool->emitters()[found->second.row].stopped = true;
    }
}

void Simulation::apply(const Move& move) {
    if (const auto found = followers_.find(move.anchor); found != followers_.end()) {
        for (const Id id : found->second) {
            const Address& address = emitters_.at(id);
            address.pool->emitters().move(address.row, move.place + address.offset);
        }
    }
}

// Every death comes before any birth, so that the budget knows how much room there is.
void Simulation::run_tick() {
    const TickContext context{*machine_, budget_, counters_, next_tick_++};
    std::uint64_t due = 0;
    for (const auto& pool : pools_) {
        if (pool->emitters().rows() != 0) {
            due += pool->emitters().tick(*machine_, context.now, finished_);
            pool->step(context);
        }
    }
    budget_.plan(due);
    retired_.clear();
    for (const auto& pool : pools_) {
        pool->give_birth(context);
        pool->emitters().retire(retired_);
    }
    for (const Id id : retired_) {
        forget(id);
    }
}

void Simulation::forget(Id id) {
    const Address& address = emitters_.at(id);
    if (address.anchor != 0) {
        std::vector<Id>& followers = followers_.at(address.anchor);
        emitters_.at(followers.back()).follower = address.follower;
        followers[address.follower] = followers.back();
        followers.pop_back();
        if (followers.empty()) {
            followers_.erase(address.anchor);
        }
    }
    emitters_.erase(id);
}

std::size_t Simulation::particle_count() const {
    return budget_.live();
}

Checkpoint Simulation::checkpoint(Id id) const {
    const Address& address = emitters_.at(id);
    return address.pool->emitters().checkpoint(address.row);
}

} // namespace sparkwire
