// sparkwire-server
#include "server/server.hpp"
#include "shared/cli/command_line.hpp"
#include "shared/text/limits.hpp"

#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <spdlog/spdlog.h>

#include <csignal>

namespace sparkwire {
namespace {

void add_options(CLI::App& app, ServerSettings& settings) {
    const auto add_text = [&](const std::string& name, auto& target, const std::string& help) {
        return app.add_option_function<std::string>(
            name, [&target](const std::string& text) { target = text; }, help);
    };
    CLI::Option* effects = add_effects(app, settings.effects);
    app.add_flag("--watch", settings.watch, "Reload effect files when they change")->needs(effects);
    CLI::Option* script = add_text("--script", settings.script, "A scene to play: a .jsonl file, or \"demo\"")
                              ->type_name("FILE");
    CLI::Option* replay = add_text("--replay", settings.replay, "A log to broadcast")
                              ->type_name("FILE")
                              ->excludes(effects)
                              ->excludes(script);
    add_text("--listen", settings.listen, "Where viewers connect; port 0 is any free one (127.0.0.1:7777)")
        ->type_name("HOST:PORT");
    add_text("--control", settings.control, "Where to take commands over TCP")->type_name("HOST:PORT");
    CLI::Option* record =
        add_text("--record", settings.record, "Write a log of the timeline")->type_name("FILE");
    app.add_flag("--overwrite", settings.overwrite, "Let --record replace a file")->needs(record);
    add_pairs(app, "--label", "KEY=VALUE", "Store this in the log; repeatable",
              [&settings](const std::string& key, const std::string& value) {
                  settings.labels[option_name("--label", key)] = option_name("--label", value);
              })
        ->needs(record);
    add_number<Tick>(app, "--ticks", settings.last_tick, 0, limits::last_tick,
                     "Run ticks 0 to N, let viewers finish, and exit");
    add_number<std::uint32_t>(app, "--tick-rate", settings.tick_rate, 1, limits::tick_rate,
                              "Ticks a second (20)")
        ->type_name("HZ")
        ->excludes(replay);
    add_number<double>(app, "--speed", settings.speed, limits::least_speed, limits::speed,
                       "Run this many times faster than the clock (1)")
        ->type_name("FACTOR");
    add_number<std::size_t>(app, "--wait-for-viewers", settings.wait_for_viewers, 0, limits::viewers,
                            "Hold tick 0 until N viewers have joined");
    add_seed(
        app, [&settings](std::uint64_t seed) { settings.seed = seed; },
        "What seeds are derived from when a command gives none (0)");
    add_terms(app, settings.terms, "Caps for every viewer");
}

int serve(const ServerSettings& settings) {
    // A reader of our output that has gone, or a limit on file size, must not end the service.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    Server server(settings);
    fmt::print("listening on {}\n", server.address());
    if (const std::optional<std::string> control = server.control_address()) {
        fmt::print("control on {}\n", *control);
    }
    std::fflush(stdout);
    spdlog::set_pattern("%Y-%m-%d %T.%e %^%l%$: %v");
    server.run();
    return 0;
}

} // namespace
} // namespace sparkwire

int main(int argc, char** argv) try {
    CLI::App app("Serves seeded particle events to viewers over UDP.", "sparkwire-server");
    sparkwire::ServerSettings settings{.stop_on_signal = true};
    sparkwire::add_options(app, settings);
    return sparkwire::run_program(app, argc, argv, [&] { return sparkwire::serve(settings); });
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
