#include "server/app/options.hpp"

#include "server/app/config_option.hpp"
#include "server/control/secret_file.hpp"
#include "server/service/monitor/monitor.hpp"
#include "server/websocket/origins.hpp"
#include "shared/cli/command_line.hpp"
#include "shared/cli/secret_option.hpp"
#include "shared/simulation/text/limits.hpp"

namespace sparkwire {
namespace {

template <class Target>
CLI::Option* add_text(CLI::App& app, const std::string& name, const std::string& form, Target& target,
                      const std::string& help) {
    const auto set = [&target](const std::string& text) { target = text; };
    return app.add_option_function<std::string>(name, set, help)->type_name(form);
}

/// It is checked here, so that a fault in a config file is given its place.
template <class Target>
CLI::Option* add_address(CLI::App& app, const std::string& name, std::string_view scheme, Target& target,
                         const std::string& help) {
    const auto set = [name, scheme, &target](const std::string& text) {
        Address::parse(text, scheme);
        target = text;
    };
    return app.add_option_function<std::string>(name, set, help)->type_name("HOST:PORT");
}

template <class Target>
CLI::Option* add_names(CLI::App& app, const std::string& name, Target& target, const std::string& help) {
    const auto set = [name, &target](Names names) {
        for (const std::string& text : names) {
            option_name(name, text);
        }
        std::ranges::sort(names);
        target = std::move(names);
    };
    return app.add_option_function<Names>(name, set, help)->type_name("NAME")->allow_extra_args(false);
}

void add_key_sources(CLI::App& app, KeySources& keys) {
    add_text(app, "--keys", "FOLDER", keys.folder, "The keys that keygen made");
    add_text(app, "--token-key", "FILE", keys.file,
             fmt::format("The key that tokens are signed with; or set {}", token_key_variable));
}

void add_rotation_options(CLI::App& app, Rotation& rotation) {
    const auto add_size = [&app](const std::string& name, std::uint64_t& bytes, const std::string& help) {
        const auto set = [name, &bytes](const std::string& text) {
            bytes = option_number<std::uint32_t>(name, text, 1, UINT32_MAX) * std::uint64_t{limits::mebibyte};
        };
        return app.add_option_function<std::string>(name, set, help)->type_name("MIB");
    };
    const auto add_time = [&app](const std::string& name, std::uint32_t& seconds, const std::string& help) {
        return add_number<std::uint32_t>(app, name, seconds, 1, UINT32_MAX, help)->type_name("SECONDS");
    };
    for (CLI::Option* option :
         {add_size("--rotate-size", rotation.part_bytes, "Begin a new part of the log at this size"),
          add_time("--rotate-time", rotation.part_seconds, "Begin a new part after this long"),
          add_size("--keep-size", rotation.keep_bytes, "Delete the oldest parts beyond this size in all"),
          add_time("--keep-time", rotation.keep_seconds, "Delete parts that are older than this")}) {
        option->needs("--record")->excludes("--overwrite");
    }
}

void add_timeline_options(CLI::App& app, ServerSettings& settings) {
    CLI::Option* effects = add_effects(app, settings.effects);
    app.add_flag("--watch", settings.watch, "Reload effect files when they change")->needs(effects);
    CLI::Option* script = add_text(app, "--script", "FILE", settings.script,
                                   "A scene to play: a .jsonl file, \"demo\" or \"courtyard\"");
    CLI::Option* replay =
        add_text(app, "--replay", "FILE", settings.replay, "A log to broadcast")->excludes(effects, script);
    CLI::Option* record = add_text(app, "--record", "FILE", settings.record, "Write a log of the timeline");
    app.add_flag("--overwrite", settings.overwrite, "Let --record replace a file")->needs(record);
    add_rotation_options(app, settings.rotation);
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
}

void add_admission_options(CLI::App& app, ServeOptions& options) {
    AdmissionSettings& admission = options.settings.admission;
    add_address(app, "--listen", udp_scheme, options.settings.listen,
                "Where viewers connect; port 0 is any free one (127.0.0.1:7777)");
    add_text(app, "--advertise", "HOST[:PORT]", admission.advertise,
             "Where viewers reach the server, if that is not where it listens");
    add_key_sources(app, options.keys);
    CLI::Option* certificate = add_text(app, "--certificate", "FILE", admission.certificate,
                                        "The server's certificate, and any that vouch for it, in PEM");
    certificate->needs(
        add_text(app, "--private-key", "FILE", admission.private_key, "Its key, in PEM")->needs(certificate));
    add_text(app, "--state", "FOLDER", options.settings.state,
             "Where a lone server keeps kicks across restarts (\"state\" beside its keys)");
    add_text(app, "--audience", "NAME", admission.audience, "What a token's \"aud\" must be (sparkwire)");
    CLI::Option* spectators =
        app.add_flag("--public", admission.spectators, "Let in spectators, who need no token");
    add_number<double>(app, "--public-delay", admission.spectator_delay, 0, limits::public_delay_seconds,
                       "Hold spectators this far behind (0)")
        ->type_name("SECONDS")
        ->needs(spectators);
    add_names(app, "--public-world", admission.spectator_worlds,
              "A world that spectators may see; repeatable (only the default world)")
        ->needs(spectators);
    add_number<std::uint32_t>(
        app, "--per-address", admission.per_address, 1, limits::viewers,
        fmt::format("The most spectators, and handshakes in eight seconds, from one address ({})",
                    AdmissionSettings().per_address));
    add_number<std::size_t>(app, "--threads", options.settings.threads, 1, limits::server_threads,
                            "How many threads serve the viewers (1)");
}

void add_websocket_options(CLI::App& app, WebSocketSettings& settings) {
    const auto set_address = [&settings](const std::string& text) {
        Address::parse(text, text.starts_with("wss://") ? "wss://" : "ws://");
        settings.listen = text;
    };
    CLI::Option* port =
        app.add_option_function<std::string>("--websocket", set_address,
                                             "Where viewers in browsers connect; port 0 is any free one")
            ->type_name("HOST:PORT");
    app.add_option_function<Names>(
           "--websocket-origin",
           [&settings](const Names& origins) {
               std::ranges::transform(origins, std::back_inserter(settings.origins), canonical_origin);
           },
           "A site whose pages may connect, or * for all; repeatable (only localhost and loopback)")
        ->type_name("ORIGIN")
        ->allow_extra_args(false)
        ->needs(port);
    CLI::Option* certificate =
        add_text(app, "--websocket-certificate", "FILE", settings.certificate,
                 "A certificate that browsers accept, with its chain, in PEM; gives wss://");
    CLI::Option* key =
        add_text(app, "--websocket-private-key", "FILE", settings.private_key, "Its key, in PEM");
    certificate->needs(port)->needs(key->needs(certificate));
    app.add_flag("--websocket-proxy", settings.behind_proxy,
                 "Only a proxy that has TLS can reach the port; believe its X-Forwarded-For")
        ->needs(port);
}

void add_control_options(CLI::App& app, ServeOptions& options) {
    ServerSettings& settings = options.settings;
    CLI::Option* control = add_address(app, "--control", tcp_scheme, settings.control,
                                       "Where to take commands over TCP, on loopback");
    add_text(app, "--control-secret", "FILE", options.control_secret,
             fmt::format("Its secret, in place of a new one; or set {}", control_secret_variable))
        ->needs(control);
    add_number<double>(app, "--grace", settings.grace_seconds, 0, limits::grace_seconds,
                       "How long a named game keeps its handles with no connection (30)")
        ->type_name("SECONDS")
        ->needs(control);
    app.add_flag("--driven", settings.driven, "Tick when the game says so, and not by the clock")
        ->needs(control);
}

void add_operation_options(CLI::App& app, ServeOptions& options) {
    LoggingSettings& logging = options.logging;
    add_address(app, "--metrics", http_scheme, options.settings.metrics,
                "Where to serve /metrics and /health");
    app.add_option_function<std::string>(
           "--log-format",
           [&logging](const std::string& name) {
               logging.json = option_choice("--log-format", "format", name, {"text", "json"}) == 1;
           },
           "text (the default), or json for an object a line")
        ->type_name("NAME");
    app.add_option_function<std::string>(
           "--log-level",
           [&logging](const std::string& name) {
               static constexpr std::array levels{spdlog::level::debug, spdlog::level::info,
                                                  spdlog::level::warn, spdlog::level::err};
               logging.level =
                   levels[option_choice("--log-level", "level", name, {"debug", "info", "warning", "error"})];
           },
           "The least that is logged: debug, info (the default), warning or error")
        ->type_name("NAME");
}

} // namespace

ServerSettings ServeOptions::with_secrets() const {
    ServerSettings whole = settings;
    whole.control_secret = given_secret(control_secret, control_secret_variable);
    whole.admission.token_key = keys.token_key();
    if (keys.folder && !whole.admission.certificate) {
        const KeyFiles files(*keys.folder);
        whole.admission.certificate = files.certificate;
        whole.admission.private_key = files.private_key;
    }
    if (!whole.state && !whole.admission.private_key && keys.file) {
        whole.state = keys.file->parent_path() / "state";
    }
    cluster.apply_to(whole);
    return whole;
}

void add_serve_options(CLI::App& app, ServeOptions& options) {
    add_config(app);
    app.option_defaults()->group("The timeline");
    add_timeline_options(app, options.settings);
    app.option_defaults()->group("Viewers");
    add_admission_options(app, options);
    add_terms(app, options.settings.terms, "Caps for every viewer");
    app.option_defaults()->group("Browsers");
    add_websocket_options(app, options.settings.websocket);
    app.option_defaults()->group("The game");
    add_control_options(app, options);
    app.option_defaults()->group("A cluster");
    add_cluster_options(app, options.cluster);
    app.option_defaults()->group("Operation");
    add_operation_options(app, options);
}

void add_token_options(CLI::App& app, TokenOptions& options) {
    Claims& claims = options.claims;
    add_key_sources(app, options.keys);
    add_text(app, "--viewer", "NAME", claims.viewer, "Whom it lets in")->required();
    add_text(app, "--audience", "NAME", claims.audience, "The servers that it is for (sparkwire)");
    add_names(app, "--world", claims.grant.worlds,
              "A world that it may see, or \"\" for the default one; repeatable (all)");
    add_names(app, "--group", claims.grant.groups, "A group that it is in; repeatable");
    add_number<std::uint32_t>(app, "--lifetime", options.lifetime, 1, longest_token_seconds,
                              fmt::format("How long it can be used to join ({})", default_token_seconds))
        ->type_name("SECONDS");
    CLI::Option* output = add_text(app, "-o,--output", "FILE", options.output,
                                   "Write it to a new file that only this user can read");
    app.add_flag("--overwrite", options.overwrite, "Let it replace that file")->needs(output);
    add_terms(app, options.terms, "Caps");
}

} // namespace sparkwire
