// sparkwire-server
#include "server/app/options.hpp"
#include "shared/cli/command_line.hpp"
#include "shared/platform/signals.hpp"
#include "shared/platform/this_process.hpp"
#include "sparkwire/server.hpp"

#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace sparkwire {
namespace {

/// In one write, so that whoever has read the first line can read the rest.
void print_addresses(const ServerAddresses& addresses, const AdmissionSettings& admission) {
    const bool has_viewers = !addresses.viewers.empty() || !addresses.websocket.empty();
    std::string lines = has_viewers ? "" : "ready\n";
    if (!addresses.viewers.empty()) {
        lines += "listening on " + addresses.viewers + "\n";
    }
    if (!addresses.viewers.empty() &&
        (!addresses.is_loopback || admission.token_key || admission.certificate || admission.advertise)) {
        lines += "viewers join at " + addresses.invitation + "\n";
    }
    if (!addresses.websocket.empty()) {
        lines += "listening on " + addresses.websocket + "\n";
    }
    if (!addresses.control.empty()) {
        lines += "control on " + addresses.control + "\n";
    }
    if (addresses.control_secret_file) {
        lines += "control secret in " + printable(addresses.control_secret_file->string()) + "\n";
    }
    if (!addresses.metrics.empty()) {
        lines += "metrics on " + addresses.metrics + "\n";
    }
    std::fputs(lines.c_str(), stdout);
    std::fflush(stdout);
}

int serve(const ServeOptions& options) {
    // A reader of our output that has gone, or a limit on file size, must not end the service.
    ignore_broken_pipes();
    ignore_file_size_signal();
    start_logging(options.logging);
    const ServerSettings settings = options.with_secrets();
    if (settings.websocket.listen) {
        raise_descriptor_limit(); // each of those viewers has a socket
    }
    Server server(settings);
    print_addresses(server.addresses(), settings.admission);
    server.wait();
    return 0;
}

} // namespace
} // namespace sparkwire

int main(int argc, char** argv) try {
    using namespace sparkwire;
    CLI::App app("Serves seeded particle events to viewers over UDP and WebSockets.", "sparkwire-server");
    app.require_subcommand(0, 1);

    std::string folder = "keys";
    CLI::App& keygen = *app.add_subcommand("keygen", "Make a certificate, its private key and a token key");
    keygen.add_option("FOLDER", folder, "Where to put them (keys)")->type_name("");

    TokenOptions token_options;
    CLI::App& token = *app.add_subcommand("token", "Print a token that lets a viewer in");
    add_token_options(token, token_options);

    ServeOptions options;
    add_serve_options(app, options);
    // Last, since commands inherit the footer that they are added under.
    app.footer(R"(Examples:
  sparkwire-server --script demo
  sparkwire-server --script demo --websocket 127.0.0.1:7780
  sparkwire-server --effects my-effects --watch --control 127.0.0.1:7778 --record match.swlog
  sparkwire-server --replay match.swlog --speed 0.5
  sparkwire-server keygen keys
  sparkwire-server token --keys keys --viewer ana -o ana.token
  sparkwire-server --keys keys --listen 0.0.0.0:7777)");

    const int status = run_program(app, argc, argv, [&] {
        if ((keygen || token) && !app.parse_order().empty()) {
            throw CLI::ValidationError(app.parse_order().front()->get_name(),
                                       "a command's options go after its name");
        }
        return keygen ? run_keygen(folder) : token ? run_token(token_options) : serve(options);
    });
    if (!stop_logging()) {
        std::_Exit(status); // a thread is stuck on standard error, and an ordinary exit would wait for it
    }
    return status;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
