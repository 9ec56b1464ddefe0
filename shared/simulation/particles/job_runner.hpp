// What each thread of a simulation has to itself, and the sharing of work among them.
#pragma once

#include "shared/simulation/engine/float_mode.hpp"
#include "shared/simulation/engine/machine.hpp"
#include "shared/simulation/engine/share_out.hpp"
#include "shared/simulation/particles/counters.hpp"
#include "shared/simulation/particles/emitter.hpp"
#include "shared/simulation/particles/sound_list.hpp"
#include "shared/simulation/world/probe.hpp"
#include "sparkwire/particle.hpp"

#include <algorithm>

namespace sparkwire {

/// Deaths that one thread has seen, and that are yet to be counted.
struct DeathCounts {
    struct Loss {
        std::uint32_t row; ///< of an emitter
        std::uint32_t count;
    };
    std::vector<Loss> losses;
    std::uint64_t ages = 0; ///< their sum, in ticks
};

/// What a thread has to tell the simulation. Nothing may depend on the order of these lists.
struct WorkerReport {
    Counters counters;
    std::vector<Id> finished; ///< roots, one of whose parts has
    std::vector<AnchoredPart> begun;
    std::vector<AnchoredPart> retired;
    SoundList sounds;
};

/// Two never share a cache line.
struct alignas(LaneGroup) WorkerState {
    WorkerState(const Kernels& kernels, const Environment* environment)
        : machine(kernels), probe(environment, kernels) {}

    Machine machine;
    Probe probe;
    WorkerReport report;
    DeathCounts death_counts;
    std::vector<std::uint32_t> dead; ///< rows of the slice that it is stepping
};

/// Some threads to work with, of which the first is the caller's.
class JobRunner {
public:
    /// One thread needs no `jobs`.
    explicit JobRunner(std::span<WorkerState> workers, const Jobs* jobs = nullptr)
        : workers_(workers), jobs_(jobs) {}

    [[nodiscard]] WorkerState& own() const { return workers_.front(); }
    [[nodiscard]] std::span<WorkerState> workers() const { return workers_; }

    /// Calls `work(worker, piece)` for each piece.
    template <class Work>
    void share(std::size_t pieces, std::size_t most_threads, const Work& work) const {
        const std::size_t count = std::min({pieces, most_threads, workers_.size()});
        if (count <= 1 || jobs_ == nullptr) {
            for (std::size_t piece = 0; piece < pieces; ++piece) {
                work(own(), piece);
            }
            return;
        }
        share_out(*jobs_, count, pieces,
                  [&, allowance = Allowance::in_force()](std::size_t thread, std::size_t piece) {
                      const FloatMode mode;
                      const Allowance::InForce in_force(allowance);
                      work(workers_[thread], piece);
                  });
    }

private:
    std::span<WorkerState> workers_;
    const Jobs* jobs_;
};

} // namespace sparkwire
