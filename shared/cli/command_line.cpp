#include "shared/cli/command_line.hpp"

#include "shared/platform/input_guard.hpp"
#include "shared/platform/report.hpp"
#include "shared/platform/this_process.hpp"
#include "shared/simulation/engine/kernels.hpp"
#include "shared/simulation/text/limits.hpp"
#include "sparkwire/error.hpp"

#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace sparkwire {
namespace {

/// On Windows, CLI11 would take a path that begins with a slash for an option.
void allow_leading_slashes(CLI::App& app) {
    app.allow_windows_style_options(false);
    for (CLI::App* command : app.get_subcommands({})) {
        allow_leading_slashes(*command);
    }
}

} // namespace

int run_program(CLI::App& app, int argc, char** argv, const std::function<int()>& run) {
    prepare_standard_streams();
    const PreciseTimers timers;
    set_text_pattern(messages(), "%^%l%$: %v");
    app.failure_message([](const CLI::App* failed, const CLI::Error& error) {
        return CLI::FailureMessage::simple(failed, CLI::Error(error.get_name(), printable(error.what())));
    });
    allow_leading_slashes(app);
    const InputGuard inputs;
    try {
        app.set_version_flag("--version", app.get_name() + " " SPARKWIRE_VERSION)->configurable(false);
        app.parse(argc, argv);
        default_kernels(); // a bad SPARKWIRE_SIMD is reported as that, and not as a fault in some effect
        const int status = run();
        if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
            throw Error("cannot write to standard output");
        }
        return status;
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    } catch (const std::exception& error) {
        std::fflush(stdout);
        messages().error("{}", error.what());
        return 1;
    }
}

CLI::Option* add_seed(CLI::App& app, std::function<void(std::uint64_t)> set, const std::string& help) {
    const auto read = [set = std::move(set)](const std::string& text) {
        const std::optional<std::int64_t> negative = parse_number<std::int64_t>(text);
        set(negative ? static_cast<std::uint64_t>(*negative)
                     : option_number<std::uint64_t>("--seed", text, 0, UINT64_MAX));
    };
    return app.add_option_function<std::string>("--seed", read, help)->type_name("N");
}

std::string option_name(const std::string& option, const std::string& text) {
    if (text.size() > limits::name_bytes) {
        throw CLI::ValidationError(option,
                                   fmt::format("{} is over {} bytes long", quote(text), limits::name_bytes));
    }
    return text;
}

std::size_t option_choice(const std::string& option, const std::string& kind, const std::string& text,
                          const std::vector<std::string_view>& names) {
    const auto found = std::ranges::find(names, text);
    if (found == names.end()) {
        throw CLI::ValidationError(option, "there is no " + kind + " " + quote(text) +
                                               suggestion_or_choices(text, names));
    }
    return static_cast<std::size_t>(found - names.begin());
}

CLI::Option* add_pairs(CLI::App& app, const std::string& name, const std::string& form,
                       const std::string& help,
                       const std::function<void(const std::string&, const std::string&)>& set) {
    const auto read = [=](const std::vector<std::string>& pairs) {
        for (const std::string& pair : pairs) {
            const std::size_t equals = pair.find('=');
            if (equals == std::string::npos) {
                throw CLI::ValidationError(name, quote(pair) + " is not of the form " + form);
            }
            set(pair.substr(0, equals), pair.substr(equals + 1));
        }
    };
    return app.add_option_function<std::vector<std::string>>(name, read, help)
        ->type_name(form)
        ->allow_extra_args(false);
}

void add_terms(CLI::App& app, Terms& terms, const std::string& heading) {
    const auto cap = [](const std::string& name, const std::string& text, std::uint64_t least) {
        return static_cast<std::uint32_t>(
            std::min<std::uint64_t>(option_number<std::uint64_t>(name, text, least, UINT64_MAX), no_cap));
    };
    const auto add_cap = [&](const std::string& name, Setting setting, std::uint32_t least,
                             const std::string& help) {
        const auto set = [=, &terms](const std::string& text) {
            terms.settings[setting] = cap(name, text, least);
        };
        app.add_option_function<std::string>(name, set, help)->type_name("N")->group(heading);
    };
    add_cap("--budget", Setting::budget, 0, "The most live particles");
    add_cap("--emitter-budget", Setting::emitter_budget, 0, "The most from one emitter");
    add_cap("--collision-budget", Setting::collision_budget, 0, "The most that collide");
    add_cap("--attractor-budget", Setting::attractor_budget, 0,
            "The most pairs of a particle and an attractor");

    const auto set_layers = [cap, &terms](const std::vector<std::string>& budgets) {
        for (const std::string& budget : budgets) {
            const std::size_t equals = budget.find('=');
            const std::uint32_t most = cap("--layer-budget", budget.substr(equals + 1), 0);
            if (equals != std::string::npos) {
                terms.settings[layer_setting(option_number<std::size_t>(
                    "--layer-budget", budget.substr(0, equals), 0, layer_count - 1))] = most;
            }
            for (std::size_t layer = 0; equals == std::string::npos && layer < layer_count; ++layer) {
                terms.settings.try_emplace(layer_setting(layer), most);
            }
        }
    };
    app.add_option_function<std::vector<std::string>>("--layer-budget", set_layers,
                                                      "The most in each layer, or in one; repeatable")
        ->type_name("[LAYER=]N")
        ->allow_extra_args(false)
        ->group(heading);

    const auto set_policy = [&terms](const std::string& name) {
        terms.settings[Setting::policy] = static_cast<std::uint32_t>(
            option_choice("--policy", "policy", name, {policy_names.begin(), policy_names.end()}));
    };
    app.add_option_function<std::string>("--policy", set_policy,
                                         "thin (the default), drop_new or evict_oldest")
        ->type_name("NAME")
        ->group(heading);
    add_cap("--byte-rate", Setting::byte_rate, limits::least_byte_rate,
            "The most bytes a second from the server");
    app.add_flag_callback(
           "--film", [&terms] { terms.settings[Setting::film] = 1; }, "Ignore view distances")
        ->group(heading);
    app.add_flag_callback(
           "--off", [&terms] { terms.settings[Setting::off] = 1; }, "Turn effects off")
        ->group(heading);
}

CLI::Option* add_effects(CLI::App& app, std::vector<std::filesystem::path>& paths) {
    const auto set = [&paths](const std::vector<std::string>& given) {
        paths.assign(given.begin(), given.end());
    };
    return app
        .add_option_function<std::vector<std::string>>("--effects", set,
                                                       "A file or folder of effects; repeatable")
        ->type_name("PATH")
        ->allow_extra_args(false);
}

} // namespace sparkwire
