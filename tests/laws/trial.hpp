// One random scene, and the ways in which it is viewed. Each throws an Error that says which law broke, and
// where.
#pragma once

#include "sparkwire/workers.hpp"
#include "tests/laws/budget_use.hpp"
#include "tests/laws/oracle.hpp"
#include "tests/laws/trial_plan.hpp"

namespace sparkwire::test {

class Network;

/// What was compared, so that a test can tell that it has not passed by looking at nothing.
struct Evidence {
    std::uint64_t ticks = 0;
    std::uint64_t particles = 0;
    std::uint64_t left_out = 0; ///< by budgets
    std::uint64_t late = 0;
    std::uint64_t sounds = 0;
    std::uint64_t gaps = 0;
    std::uint64_t rewound_ticks = 0; ///< compared, of a server's past
    std::uint64_t played_alone = 0;
    std::uint64_t spared = 0;           ///< essential particles, held under a cap or by a viewer that is off
    std::uint64_t dimmed_lines = 0;     ///< of sight, compared between a server and a viewer
    std::uint64_t far_particles = 0;    ///< compared, a million blocks or more from the origin
    std::uint64_t server_particles = 0; ///< compared with those of a `Server`
    std::uint64_t shared_steps = 0;     ///< times that a viewer split its work among threads
    BudgetUse budget_use;               ///< by all viewers together
    std::map<std::string, std::uint64_t> coverage; ///< as `Oracle::coverage`
    std::map<std::string, std::uint64_t> calls;    ///< as `ServerPlayback::calls`
};

class Trial {
public:
    /// With no scene files, it makes them at random.
    Trial(std::uint64_t seed, Evidence& evidence,
          const std::optional<SceneFiles>& scene_files = std::nullopt);

    Trial(TrialPlan plan, Evidence& evidence);

    /// Those of the checks below that the plan names.
    void check();

private:
    /// From the script, on the scalar path, among other neighbours than the oracle's.
    void check_identity();

    /// An emitter is stamped as it would be by an authority that has played nothing else.
    void check_independence();
    /// A game that makes the script's calls on a `Server` records the script's timeline.
    void check_server();

    /// From the script, under random caps.
    void check_subset();

    /// Over a bad link, joining at any time and walking about.
    void check_convergence_over_link();

    /// A server's viewer winds back, and plays or seeks for a while. It then returns to the present.
    void check_killcam(Playhead& viewer, const Viewpoint& live, Network& network);

    /// Seeking back and forth in the script, its log and the log's dump.
    void check_convergence_of_seeks();
    /// Predictions and drawn entities are outside the laws.
    void check_presentation();
    /// A server that takes the timeline up at any tick answers as a viewer does that has it all in range.
    void check_sight();

    void compare(const Playhead& viewer, const Viewpoint& viewpoint, std::string_view law);
    /// Of the viewer that has been compared since the last call.
    void compare_sounds(std::vector<Sound>& heard, Tick tick, const Viewpoint& viewpoint);
    void require_budget_used(std::string_view law);
    Viewpoint wander(Viewpoint viewpoint);
    void check_privacy(const std::vector<Frame>& frames, const Viewpoint& viewpoint) const;
    [[nodiscard]] SourceSettings source() const;
    /// Records it on first use.
    std::string whole_log();
    Jobs jobs();

    TrialPlan plan_;
    SeededRandom rng_;
    Evidence& evidence_;
    std::uint32_t tick_rate_;
    Tick last_;
    Scene scene_;
    Timeline timeline_;
    Oracle oracle_;
    Workers workers_;
    BudgetUse budget_use_;
};

/// Why a trial fails, or nothing if it passes.
std::optional<std::string> failure_of_trial(const TrialPlan& plan, Evidence& evidence);

} // namespace sparkwire::test
