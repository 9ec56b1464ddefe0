#include "shared/cli/command_line.hpp"

#include "shared/engine/kernels.hpp"
#include "shared/text/error.hpp"

#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

namespace sparkwire {

int run_program(CLI::App& app, int argc, char** argv, const std::function<int()>& run) {
    spdlog::set_default_logger(spdlog::stderr_color_mt("sparkwire"));
    spdlog::set_pattern("%^%l%$: %v");
    try {
        app.set_version_flag("--version", app.get_name() + " " SPARKWIRE_VERSION);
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
        spdlog::error("{}", error.what());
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
