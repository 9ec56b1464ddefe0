// The commands of the sparkwire program. Each returns its exit status, or throws an Error.
#pragma once

#include "client/sources/source.hpp"
#include "client/view/playhead.hpp"
#include "shared/recording/splicing.hpp"

#include <array>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace sparkwire {

/// What view, trace, diff, render and bench share.
struct ViewerOptions {
    SourceSettings source;
    Terms caps;
    std::optional<Position> at; ///< the viewer's place, which the camera looks at
    std::string world;
    std::string viewer;
    std::optional<std::filesystem::path> token_file;
    bool everyone = false;
    std::optional<std::filesystem::path> record;
    bool overwrite = false;
    std::optional<std::filesystem::path> textures; ///< a folder that replaces some, for those that draw
};

/// How a command uses its viewer.
struct Usage {
    bool draws = false;
    bool in_window = false; ///< which has budgets unless it is told otherwise
    bool between_ticks = in_window;
    std::uint64_t (*clock)() = nullptr; ///< as `SimulationSettings::clock`
};

/// Where the options put the viewer, and what they allow it.
Viewpoint viewpoint_for(const ViewerOptions& options, const Usage& use);

using SourceOpener = std::function<std::unique_ptr<Source>(const SourceSettings&)>;

/// Throws an Error if the source cannot be used.
std::unique_ptr<Playhead> open_viewer(const ViewerOptions& options, const Usage& use,
                                      Listener::Callback on_sound = {},
                                      const SourceOpener& open = open_source);

/// Goes to `tick`, or the first after it that can be known. Which particles a budget admits depends on what
/// came before, so under one this plays through, and a tick looks the same whichever others are asked for.
bool go_to(Playhead& viewer, Tick tick);

struct PictureSize {
    unsigned width = 1280;
    unsigned height = 720;
};

/// What is left out follows the desktop's scale.
struct WindowOptions {
    std::optional<PictureSize> size;
    std::optional<float> scale; ///< of text and panels

    [[nodiscard]] float chosen_scale() const;
    [[nodiscard]] PictureSize chosen_size() const;
};

struct ViewOptions {
    ViewerOptions viewer;
    WindowOptions window;
};
int run_view(const ViewOptions& options);

struct DemoOptions {
    std::optional<std::filesystem::path> output; ///< write a picture instead of opening a window
    WindowOptions window;
};
int run_demo(const DemoOptions& options);

struct TraceOptions {
    ViewerOptions viewer;
    Tick first = 0;
    Tick last = 0;
    Tick every = 1;
    bool summary = false;
    bool sounds = false;
    bool counters = false;
};
int run_trace(const TraceOptions& options);

struct DiffOptions {
    std::array<std::string, 2> sources;
    ViewerOptions viewer;   ///< for both
    bool has_ticks = false; ///< or else it compares all that it can
    Tick first = 0;
    Tick last = 0;
};
/// Returns 0 if they are the same, 1 if they differ and 2 if they cannot be compared.
int run_diff(const DiffOptions& options);

struct CheckOptions {
    std::vector<std::filesystem::path> paths;
    std::vector<std::filesystem::path> effects; ///< for scripts, besides the effects being checked
};
int run_check(const CheckOptions& options);

struct ExportOptions {
    std::vector<std::filesystem::path> sources;
    std::vector<std::filesystem::path> effects;
    std::filesystem::path output;
    std::string name_space = "sparkwire";
    std::optional<std::array<std::uint16_t, 3>> version;
    bool held = false;
    bool overwrite = false;
};
int run_export(const ExportOptions& options);

struct ListOptions {
    bool models = false;
    std::vector<std::filesystem::path> effects;
};
int run_list(const ListOptions& options);

struct EvalOptions {
    std::string expression;
    std::map<std::string, float> variables;
};
int run_eval(const EvalOptions& options);

struct LogInfoOptions {
    std::filesystem::path log;
};
int run_log_info(const LogInfoOptions& options);

struct LogDumpOptions {
    std::filesystem::path log;
};
int run_log_dump(const LogDumpOptions& options);

struct LogCutOptions {
    std::filesystem::path log;
    Recording output;
    Cut cut;
};
int run_log_cut(const LogCutOptions& options);

struct LogJoinOptions {
    std::vector<std::filesystem::path> logs;
    Recording output;
};
int run_log_join(const LogJoinOptions& options);

struct SendOptions {
    std::vector<std::string> words; ///< commands, perhaps after an address
    std::optional<std::filesystem::path> secret_file;
    std::optional<std::string> game;
    bool notices = false;
};
int run_send(const SendOptions& options);

struct BenchOptions {
    ViewerOptions viewer;   ///< with no source, the benchmark's cases are run
    bool has_ticks = false; ///< or else the source decides
    Tick first = 0;
    Tick last = 0;
    std::set<std::string> cases; ///< none is all
    std::size_t particles = 100'000;
};
int run_bench(const BenchOptions& options);
std::vector<std::string> bench_case_names();
/// What `run_bench` does with a source.
int report_costs(const BenchOptions& options);

} // namespace sparkwire
