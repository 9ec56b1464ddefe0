// sparkwire-server
#include "server/cli/options.hpp"
#include "server/server.hpp"
#include "shared/cli/command_line.hpp"

#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <csignal>

namespace sparkwire {
namespace {

/// In one write, so that whoever has read the first line can read the rest.
void print_addresses(const Server& server, const AdmissionSettings& admission) {
    std::string lines = "listening on " + server.address() + "\n";
    if (!server.is_loopback() || admission.token_key || admission.certificate || admission.advertise) {
        lines += "viewers join at " + server.invitation() + "\n";
    }
    if (const std::optional<std::string> control = server.control_address()) {
        lines += "control on " + *control + "\n";
    }
    if (const std::optional<std::filesystem::path> file = server.control_secret_file()) {
        lines += "control secret in " + printable(file->string()) + "\n";
    }
    if (const std::optional<std::string> metrics = server.metrics_address()) {
        lines += "metrics on " + *metrics + "\n";
    }
    std::fputs(lines.c_str(), stdout);
    std::fflush(stdout);
}

int serve(const ServeOptions& options) {
    // A reader of our output that has gone, or a limit on file size, must not end the service.
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
    open_journal(options.journal);
    const ServerSettings settings = options.with_secrets();
    Server server(settings);
    print_addresses(server, settings.admission);
    server.run();
    return 0;
}

} // namespace
} // namespace sparkwire

int main(int argc, char** argv) try {
    using namespace sparkwire;
    CLI::App app("Serves seeded particle events to viewers over UDP.", "sparkwire-server");
    app.require_subcommand(0, 1);

    std::string folder = "keys";
    CLI::App& keygen = *app.add_subcommand("keygen", "Make a certificate, its private key and a token key");
    keygen.add_option("FOLDER", folder, "Where to put them (keys)")->type_name("");

    TokenOptions token_options;
    CLI::App& token = *app.add_subcommand("token", "Print a token that lets a viewer in");
    add_token_options(token, token_options);

    ServeOptions options;
    add_serve_options(app, options);

    const int status = run_program(app, argc, argv, [&] {
        if ((keygen || token) && !app.parse_order().empty()) {
            throw CLI::ValidationError(app.parse_order().front()->get_name(),
                                       "a command's options go after its name");
        }
        return keygen ? run_keygen(folder) : token ? run_token(token_options) : serve(options);
    });
    if (!close_journal()) {
        std::_Exit(status); // a thread is stuck on standard error, and an ordinary exit would wait for it
    }
    return status;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
