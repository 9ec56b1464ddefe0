// sparkwire: the options of each command.
#include "client/app/commands.hpp"
#include "client/app/load.hpp"
#include "client/app/render.hpp"
#include "shared/cli/command_line.hpp"
#include "shared/conformance/suite.hpp"
#include "shared/simulation/text/limits.hpp"

#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace sparkwire {
namespace {

constexpr unsigned largest_picture_side = 8192;

/// An option whose value has from `least` to `most` parts with `separator` between them.
CLI::Option* add_parts(CLI::App& app, const std::string& name, const std::string& form, char separator,
                       std::size_t least, std::size_t most,
                       const std::function<void(const std::vector<std::string>&)>& set,
                       const std::string& help) {
    const auto read = [=](const std::string& text) {
        std::vector<std::string> parts(1);
        for (const char letter : text) {
            if (letter == separator) {
                parts.emplace_back();
            } else {
                parts.back() += letter;
            }
        }
        if (parts.size() < least || parts.size() > most) {
            throw CLI::ValidationError(name, quote(text) + " is not of the form " + form);
        }
        set(parts);
    };
    return app.add_option_function<std::string>(name, read, help)->type_name(form);
}

template <class Path>
CLI::Option* add_path(CLI::App& app, const std::string& name, Path& path, const std::string& help) {
    return app
        .add_option_function<std::string>(
            name, [&path](const std::string& text) { path = text; }, help)
        ->type_name("");
}

CLI::Option* add_paths(CLI::App& app, const std::string& name, std::vector<std::filesystem::path>& paths,
                       const std::string& help) {
    const auto set = [&paths](const std::vector<std::string>& given) {
        paths.assign(given.begin(), given.end());
    };
    return app.add_option_function<std::vector<std::string>>(name, set, help)->type_name("")->required();
}

template <class Name>
CLI::Option* add_name(CLI::App& app, const std::string& option, Name& name, const std::string& help) {
    const auto set = [option, &name](const std::string& text) { name = option_name(option, text); };
    return app.add_option_function<std::string>(option, set, help)->type_name("NAME");
}

CLI::Option* add_ticks(CLI::App& app, Tick& first, Tick& last, const std::string& help) {
    const auto set = [&first, &last](const std::vector<std::string>& parts) {
        first = option_number<Tick>("--ticks", parts.front(), 0, limits::last_tick);
        last = option_number<Tick>("--ticks", parts.back(), first, limits::last_tick);
    };
    return add_parts(app, "--ticks", "A[:B]", ':', 1, 2, set, help);
}

void add_authorities(CLI::App& app, std::optional<std::filesystem::path>& path) {
    add_path(app, "--ca", path, "Certificates of the authorities that may vouch for a server (the system's)")
        ->type_name("FILE");
}

void add_source(CLI::App& app, const std::string& name, std::string& source) {
    app.add_option(name, source, "An effect, a model, a script, a log, or udp://HOST:PORT")
        ->type_name("")
        ->required();
}

/// How a source is played, and who sees it.
void add_playing_options(CLI::App& app, ViewerOptions& options) {
    SourceSettings& source = options.source;
    add_effects(app, source.effects);
    add_name(app, "--animation", source.animation, "What a lone model plays (idle)");
    add_path(app, "--params", source.params, R"(A lone effect's parameters, such as {"size": 2})")
        ->type_name("JSON");
    add_seed(
        app, [&source](std::uint64_t seed) { source.seed = seed; },
        "A lone effect's seed, or the origin of a script's missing ones (0)");
    const auto set_place = [&options](const std::vector<std::string>& parts) {
        Position& at = options.at.emplace();
        for (std::size_t axis = 0; axis < 3; ++axis) {
            at[axis] = option_number("--at", parts[axis], -limits::coordinate, limits::coordinate);
        }
    };
    add_parts(app, "--at", "X,Y,Z", ',', 3, 3, set_place, "The viewer's place, which the camera looks at");
    add_name(app, "--world", options.world, "The world to view");
    CLI::Option* name =
        add_name(app, "--viewer", options.viewer, "The name that audiences and terms know this viewer by");
    app.add_flag("--everyone", options.everyone, "Show a log or a script whatever its audiences and terms")
        ->excludes(name);
    add_path(app, "--token-file", options.token_file, "Holds the token for a server (or set SPARKWIRE_TOKEN)")
        ->type_name("FILE")
        ->excludes(name);
    add_authorities(app, source.join.authorities);
    app.add_flag("--follow", source.follow, "Wait at the end of a log that is still being written");
    add_terms(app, options.caps, "Caps");
    add_number<std::uint32_t>(app, "--tick-rate", source.tick_rate, 1, limits::tick_rate,
                              "Ticks a second for an effect or a script (20)")
        ->type_name("HZ");
}

void add_viewer_options(CLI::App& app, ViewerOptions& options) {
    add_source(app, "SOURCE", options.source.source);
    add_playing_options(app, options);
    CLI::Option* record =
        add_path(app, "--record", options.record, "Write what is received to a log")->type_name("FILE");
    app.add_flag("--overwrite", options.overwrite, "Let --record replace a file")->needs(record);
}

template <class Size>
void add_size(CLI::App& app, Size& size) {
    const auto set = [&size](const std::vector<std::string>& parts) {
        size = PictureSize{option_number("--size", parts[0], 1U, largest_picture_side),
                           option_number("--size", parts[1], 1U, largest_picture_side)};
    };
    add_parts(app, "--size", "WxH", 'x', 2, 2, set, "In pixels (1280x720)");
}

void add_textures(CLI::App& app, ViewerOptions& options) {
    add_path(app, "--textures", options.textures, "Images to draw in place of some textures")
        ->type_name("FOLDER");
}

void add_window_options(CLI::App& app, WindowOptions& options) {
    add_size(app, options.size);
    add_number<float>(app, "--scale", options.scale, 0.5F, 4.0F, "Of text and panels (the desktop's)")
        ->type_name("FACTOR");
}

void add_log_output(CLI::App& app, Recording& output) {
    add_path(app, "-o,--output", output.path, "The log to write")->type_name("FILE")->required();
    app.add_flag("--overwrite", output.overwrite, "Replace it if it exists");
}

void add_options(CLI::App& app, DemoOptions& options) {
    add_path(app, "-o,--output", options.output,
             "Write a picture, or a short video, instead of opening a window")
        ->type_name("FILE");
    add_window_options(app, options.window);
}

void add_options(CLI::App& app, ViewOptions& options) {
    add_viewer_options(app, options.viewer);
    add_textures(app, options.viewer);
    app.get_option("SOURCE")->required(false);
    app.footer(R"(With no SOURCE, or with a folder, it browses effects. F1 in the window lists the keys.

Examples:
  sparkwire view my-effects/torch.json
  sparkwire view udp://127.0.0.1:7777 --viewer ana --budget 5000
  sparkwire view match.swlog)");
    add_window_options(app, options.window);
}

void add_options(CLI::App& app, TraceOptions& options) {
    add_ticks(app, options.first, options.last, "The tick to print, or the first and the last")->required();
    add_number<Tick>(app, "--every", options.every, 1, limits::last_tick,
                     "Print every Nth tick, counting from A");
    app.add_flag("--summary", options.summary, "Leave out the particles");
    app.add_flag("--sounds", options.sounds, "Add the sounds since the last line to each");
    app.add_flag("--counters", options.counters, "Add the viewer's counters to each line");
    add_viewer_options(app, options.viewer);
    app.footer(R"(Examples:
  sparkwire trace sparks --ticks 10 --seed 7
  sparkwire trace match.swlog --ticks 0:100 --every 20 --summary)");
}

void add_options(CLI::App& app, DiffOptions& options) {
    add_source(app, "A", options.sources[0]);
    add_source(app, "B", options.sources[1]);
    add_ticks(app, options.first, options.last, "The ticks to compare (all that both have)")
        ->type_name("FIRST[:LAST]")
        ->each([&options](const std::string& /*ticks*/) { options.has_ticks = true; });
    add_playing_options(app, options.viewer);
    app.footer(
        "The exit status is 0 if they are the same, 1 if they differ and 2 if they cannot be compared.");
}

void add_camera_options(CLI::App& app, RenderOptions& options) {
    CLI::Option* path = add_path(app, "--camera", options.camera_path, "Follow a path")->type_name("FILE");
    const auto add = [&](const std::string& name, auto& target, double least, double most,
                         const std::string& help) {
        add_number<double>(app, name, target, least, most, help)->excludes(path)->group("Camera");
    };
    add("--yaw", options.camera.yaw, -360, 360, "Degrees round from +z (25)");
    add("--pitch", options.camera.pitch, -90, 90, "Degrees above the target (15)");
    add("--distance", options.distance, OrbitCamera::least_distance, OrbitCamera::greatest_distance,
        "Blocks from the target (enough to take the particles in)");
    add("--turn", options.turn, -3600, 3600, "Degrees to circle in each second of film");
    path->group("Camera");
    app.add_flag("--orthographic", options.camera.orthographic, "Without perspective")->group("Camera");
}

void add_options(CLI::App& app, RenderOptions& options) {
    CLI::Option* tick =
        add_number<Tick>(app, "--tick", options.tick, 0, limits::last_tick, "The tick to draw");
    const auto set_ticks = [&options](const std::vector<std::string>& parts) {
        const Tick first = option_number<Tick>("--ticks", parts[0], 0, limits::last_tick);
        options.ticks = {first, option_number<Tick>("--ticks", parts[1], first, limits::last_tick)};
    };
    CLI::Option* ticks =
        add_parts(app, "--ticks", "A:B", ':', 2, 2, set_ticks, "The ticks to film")->excludes(tick);
    add_path(app, "-o,--output", options.output,
             "A .png, with #### for a number if there are many; or a .gif, .mp4 or .mov")
        ->type_name("FILE")
        ->required();
    add_size(app, options.size);
    add_number<double>(app, "--fps", options.frame_rate, limits::least_frame_rate, limits::frame_rate,
                       "Frames a second (the tick rate)")
        ->needs(ticks);
    add_number<double>(app, "--speed", options.speed, limits::least_speed, limits::speed,
                       "Below 1 for slow motion")
        ->needs(ticks);
    app.add_flag("--sheet", options.sheet, "Lay the frames side by side, as a sprite sheet")->needs(ticks);
    const auto set_grid = [&options](const std::vector<std::string>& parts) {
        options.grid = {option_number("--grid", parts[0], 1U, limits::image_side),
                        option_number("--grid", parts[1], 1U, limits::image_side)};
    };
    add_parts(app, "--grid", "CxR", 'x', 2, 2, set_grid,
              "The columns and rows of a sheet, whose cells are of --size (256x256)");
    app.add_flag("--transparent", options.transparent, "Particles and models alone, with alpha");
    add_textures(app, options.viewer);
    add_camera_options(app, options);
    add_viewer_options(app, options.viewer);
    app.footer(R"(A folder or a pack as SOURCE gives a contact sheet of its effects and models.

Examples:
  sparkwire render fireworks --tick 40 -o fireworks.png
  sparkwire render explosion --ticks 0:15 --sheet --transparent -o sheet.png
  sparkwire render match.swlog --ticks 0:100 --fps 60 -o match.mp4)");
    app.parse_complete_callback([&options] {
        const auto require = [](bool holds, const std::string& complaint) {
            if (!holds) {
                throw CLI::ValidationError(complaint);
            }
        };
        const bool is_folder = options.shows_folder();
        require(is_folder || options.tick || options.ticks, "--tick or --ticks is required");
        require(!is_folder || !(options.ticks || options.camera_path || options.viewer.record),
                "a folder's contact sheet takes no --ticks, --camera or --record");
        require(is_folder || options.sheet || !options.grid, "--grid requires --sheet or a folder");
        require(!(is_folder || options.sheet) || !is_video(options.output), "a sheet is a .png, not a video");
    });
}

void add_options(CLI::App& app, CheckOptions& options) {
    add_paths(app, "PATH", options.paths, "Files, or folders of them");
    add_effects(app, options.effects);
}

void add_options(CLI::App& app, ExportOptions& options) {
    add_paths(app, "SOURCE", options.sources, "Models and Bedrock effects: names, files, folders or packs");
    add_path(app, "-o,--output", options.output, "A .mcpack, a .zip or a folder")
        ->type_name("PACK")
        ->required();
    add_name(app, "--namespace", options.name_space, "What every identifier begins with (sparkwire)");
    const auto set_version = [&options](const std::vector<std::string>& parts) {
        std::ranges::transform(parts, options.version.emplace().begin(), [](const std::string& part) {
            return option_number<std::uint16_t>("--pack-version", part, 0, UINT16_MAX);
        });
    };
    add_parts(app, "--pack-version", "A.B.C", '.', 3, 3, set_version,
              "The pack's version (one that rises with each export)");
    app.add_flag("--held", options.held, "Write an attachable even for a model with no display transforms");
    app.add_flag("--overwrite", options.overwrite, "Replace the pack if it exists");
    add_effects(app, options.effects);
}

void add_options(CLI::App& app, ListOptions& options) {
    app.add_flag("--models", options.models, "List models instead");
    add_effects(app, options.effects);
}

void add_options(CLI::App& app, EvalOptions& options) {
    add_pairs(app, "--var", "NAME=VALUE", "Set a variable; repeatable",
              [&options](const std::string& name, const std::string& value) {
                  constexpr float most = std::numeric_limits<float>::max();
                  options.variables[name] = option_number("--var", value, -most, most);
              });
    // Taken from the leftovers, since an expression that begins with a minus looks like an option.
    app.allow_extras()->footer(
        "EXPRESSION is Molang, or - to read lines of {\"expr\": \"...\", \"vars\": {...}}.");
    app.parse_complete_callback([&app, &options] {
        std::vector<std::string> rest = app.remaining();
        std::erase(rest, "--");
        if (rest.size() != 1) {
            throw CLI::ValidationError("eval takes one EXPRESSION; put it in quotes");
        }
        options.expression = rest.front();
    });
}

void add_options(CLI::App& app, LogInfoOptions& options) {
    add_path(app, "LOG", options.log, "")->required();
}

void add_options(CLI::App& app, LogDumpOptions& options) {
    add_path(app, "LOG", options.log, "")->required();
}

void add_options(CLI::App& app, LogCutOptions& options) {
    add_path(app, "LOG", options.log, "")->required();
    add_ticks(app, options.cut.first, options.cut.last, "The ticks to keep (all)");
    CLI::Option* name =
        add_name(app, "--viewer", options.cut.viewer, "Keep only what is addressed to this viewer");
    app.add_flag("--public", options.cut.only_public, "Keep only what is addressed to everyone")
        ->excludes(name);
    add_log_output(app, options.output);
}

void add_options(CLI::App& app, LogJoinOptions& options) {
    add_paths(app, "LOG", options.logs, "Parts of one timeline, in any order");
    add_log_output(app, options.output);
}

void add_options(CLI::App& app, SendOptions& options) {
    app.add_option(
           "COMMAND", options.words,
           "Lines of JSON, or else standard input's. HOST:PORT may come first, and must unless this user "
           "runs just one server")
        ->type_name("");
    add_path(app, "--control-secret", options.secret_file,
             "The server's secret, if it was given its own; or set SPARKWIRE_CONTROL_SECRET")
        ->type_name("FILE");
    add_name(app, "--game", options.game, "Speak as this game, whose handles go when its grace period ends");
    app.add_flag("--notices", options.notices, "Print joins and leaves too, until the server stops");
    app.footer(R"(Examples:
  sparkwire send '{"op":"emit","effect":"sparks","at":[0,1,0]}'
  sparkwire send 127.0.0.1:7778 < commands.jsonl)");
}

void add_options(CLI::App& app, BenchOptions& options) {
    add_viewer_options(app, options.viewer);
    add_ticks(app, options.first, options.last,
              "The ticks of SOURCE to measure (until it ends, or 10 seconds)")
        ->each([&options](const std::string& /*ticks*/) { options.has_ticks = true; });
    CLI::Option* source = app.get_option("SOURCE")->required(false);
    for (CLI::Option* option : app.get_options()) {
        if (option != source && option != app.get_help_ptr() && !option->check_lname("effects")) {
            option->needs(source);
        }
    }
    app.add_option("--case", options.cases, "Run only this case of the benchmark; repeatable")
        ->check(CLI::IsMember(bench_case_names()))
        ->type_name("NAME")
        ->allow_extra_args(false)
        ->excludes(source);
    add_number<std::size_t>(app, "--particles", options.particles, 2000, limits::particles / 20,
                            "How many ballistic ones to keep alive; every case scales with it (100000)")
        ->excludes(source);
    app.footer(R"(With no SOURCE, it runs the benchmark, and --effects adds a mix of those effects.

Examples:
  sparkwire bench my-effects/torch.json
  sparkwire bench match.swlog --ticks 1200:1400
  sparkwire bench --case mix --effects my-effects)");
}

void add_options(CLI::App& app, LoadOptions& options) {
    app.add_option("ADDRESS", options.crowd.address, "udp://HOST:PORT, with its fingerprint if it needs one")
        ->type_name("")
        ->required();
    add_number<std::size_t>(app, "--viewers", options.crowd.viewers, 1, 4 * limits::viewers,
                            "How many (100)");
    add_number<double>(app, "--seconds", options.seconds, 0.1, 1e6,
                       "How long to measure once all have joined (10)");
    add_number<double>(app, "--spread", options.crowd.spread, 0, limits::coordinate,
                       "Stand them evenly over a square this many blocks wide, around the origin (0)")
        ->type_name("BLOCKS");
    add_number<double>(app, "--walk", options.crowd.walk, 0, 1000,
                       "Blocks that each walks in a second, to and fro (0)")
        ->type_name("BLOCKS");
    add_name(app, "--world", options.crowd.world, "The world to view");
    add_number<double>(app, "--loss", options.crowd.loss, 0, 1, "The share of datagrams to lose each way (0)")
        ->type_name("SHARE");
    add_number<double>(app, "--churn", options.crowd.churn, 0, 1000,
                       "Viewers that leave and join anew each second (0)");
    add_number<double>(app, "--stalls", options.crowd.stalls, 0, 1000,
                       "Viewers that freeze each second, for up to 8 seconds (0)");
    CLI::Option* key =
        add_path(app, "--token-key", options.token_key, "The server's, to mint a token for each")
            ->type_name("FILE");
    add_name(app, "--audience", options.audience, "Of those tokens (sparkwire)")->needs(key);
    add_authorities(app, options.crowd.authorities);
}

/// Has `chosen` run the command if it is the one given.
template <class Options>
void add_command(CLI::App& app, const std::string& name, const std::string& help, int (*run)(const Options&),
                 std::function<int()>& chosen) {
    const auto options = std::make_shared<Options>();
    CLI::App& command = *app.add_subcommand(name, help);
    add_options(command, *options);
    command.final_callback([&chosen, run, options] { chosen = [run, options] { return run(*options); }; });
}

} // namespace
} // namespace sparkwire

int main(int argc, char** argv) try {
    using namespace sparkwire;
    CLI::App app("Plays, draws and checks particle effects, scripts, logs and servers.", "sparkwire");
    app.require_subcommand(1);
    std::function<int()> chosen;
    add_command(app, "demo", "Run a server and show two viewers of it", run_demo, chosen);
    add_command(app, "view", "Play a source in a window, or browse and tune effects", run_view, chosen);
    add_command(app, "trace", "Print each tick's particles as JSON", run_trace, chosen);
    add_command(app, "diff", "Find the first tick, particle and field in which two sources differ", run_diff,
                chosen);
    add_command(app, "render", "Write a picture, a sheet or a video", run_render, chosen);
    add_command(app, "check", "Load effects, models, meshes, scripts and logs, and report their faults",
                run_check, chosen);
    add_command(app, "export", "Write a resource pack for Minecraft Bedrock", run_export, chosen);
    add_command(app, "list", "Print the name of every effect, or of every model", run_list, chosen);
    CLI::App& log = *app.add_subcommand("log", "Inspect, dump, cut and join logs")->require_subcommand(1);
    add_command(log, "info", "Describe a log", run_log_info, chosen);
    add_command(log, "dump", "Print a scene script that plays the same", run_log_dump, chosen);
    add_command(log, "cut", "Copy some of a log's ticks, or what is public in it", run_log_cut, chosen);
    add_command(log, "join", "Make one log of several parts", run_log_join, chosen);
    add_command(app, "send", "Send commands to a server's control port, and print the answers", run_send,
                chosen);
    add_command(app, "eval", "Print the value of an EXPRESSION", run_eval, chosen);
    add_command(app, "load", "Join a server as many viewers, and report what they get", run_load, chosen);
    app.add_subcommand("selftest", "Check that this machine makes the same particles as every other")
        ->final_callback([&chosen] { chosen = run_selftest; });
    add_command(app, "bench", "Report what each emitter of a source costs, or run the benchmark", run_bench,
                chosen);
    // Last, since commands inherit the footer that they are added under.
    app.footer(R"(Examples:
  sparkwire view fireworks
  sparkwire view udp://127.0.0.1:7777
  sparkwire send '{"op":"emit","effect":"sparks","at":[0,1,0]}'
  sparkwire trace match.swlog --ticks 0:100 --summary
  sparkwire render fire --ticks 0:60 -o fire.gif

Each command has a --help of its own.)");
    return run_program(app, argc, argv, [&] { return chosen(); });
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
