// The commands of the sparkwire program. Each returns its exit status, or throws an Error.
#pragma once

#include "client/source/source.hpp"
#include "shared/simulation/simulation.hpp"

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace sparkwire {

/// What view, trace and render share.
struct ViewerOptions {
    SourceSettings source;
    std::optional<std::size_t> budget; ///< most live particles
    std::optional<Position> at;        ///< the viewer's place, which the camera looks at

    [[nodiscard]] SimulationSettings simulation(std::size_t default_budget = limits::particles) const {
        return {.budget = budget.value_or(default_budget), .world = source.world};
    }
};

struct PictureSize {
    unsigned width = 1280;
    unsigned height = 720;
};

struct ViewOptions {
    ViewerOptions viewer;
    PictureSize size;
};
int run_view(const ViewOptions& options);

struct RenderOptions {
    ViewerOptions viewer;
    Tick tick = 0;
    std::filesystem::path output;
    PictureSize size;
};
int run_render(const RenderOptions& options);

struct DemoOptions {
    std::optional<std::filesystem::path> output; ///< write a picture instead of opening a window
    PictureSize size;
};
int run_demo(const DemoOptions& options);

struct TraceOptions {
    ViewerOptions viewer;
    Tick first = 0;
    Tick last = 0;
    Tick every = 1;
    bool summary = false;
};
int run_trace(const TraceOptions& options);

struct CheckOptions {
    std::vector<std::filesystem::path> paths;
    std::vector<std::filesystem::path> effects; ///< for scripts, besides the effects being checked
};
int run_check(const CheckOptions& options);

struct EvalOptions {
    std::string expression;
    std::map<std::string, float> variables;
};
int run_eval(const EvalOptions& options);

struct BenchOptions {
    std::size_t particles = 100'000;
};
int run_bench(const BenchOptions& options);

} // namespace sparkwire
