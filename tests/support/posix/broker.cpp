#include "tests/support/broker.hpp"

#include "sparkwire/error.hpp"

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <fmt/core.h>

#include <random>

namespace sparkwire::test {

// It is below those that the system hands out, so that nothing takes it while its server is down.
std::uint16_t free_port() {
    static auto next = static_cast<std::uint16_t>(10'000 + std::random_device()() % 20'000);
    asio::io_context io;
    for (;; ++next) {
        asio::ip::tcp::acceptor acceptor(io, asio::ip::tcp::v4());
        std::error_code taken;
        if (acceptor.bind({asio::ip::address_v4::loopback(), next}, taken); !taken) {
            return next++;
        }
    }
}

std::string page_of(const Process& server, const std::string& path) {
    const Socket socket("tcp://" + server.await_line("metrics on http://"));
    socket.send("GET " + path + " HTTP/1.1\r\n\r\n");
    const std::string answer = socket.read_all();
    return answer.substr(answer.find("\r\n\r\n") + 4);
}

double gauge_of(const Process& server, const std::string& name) {
    const std::string page = page_of(server, "/metrics");
    const std::string label = "\nsparkwire_" + name + " ";
    return std::stod(page.substr(page.find(label) + label.size()));
}

Broker::Broker(std::size_t nodes, std::string more) : more_(std::move(more)), processes_(nodes) {
    for (std::size_t node = 0; node < nodes; ++node) {
        ports_.emplace_back(free_port(), free_port());
    }
    for (std::size_t node = 0; node < nodes; ++node) {
        start(node);
    }
}

std::string Broker::urls() const {
    std::string text;
    for (const auto& [port, route] : ports_) {
        text += fmt::format("{}nats://127.0.0.1:{}", text.empty() ? "" : ",", port);
    }
    return text;
}

ClusterSettings Broker::settings() const {
    ClusterSettings settings;
    for (const auto& [port, route] : ports_) {
        settings.urls.push_back(fmt::format("nats://127.0.0.1:{}", port));
    }
    return settings;
}

void Broker::restart(std::string more) {
    more_ = std::move(more);
    for (std::size_t node = 0; node < processes_.size(); ++node) {
        kill(node);
        start(node);
    }
}

void Broker::start(std::size_t node) {
    const std::string name = "n" + std::to_string(node);
    std::string config =
        fmt::format("server_name: {}\nlisten: 127.0.0.1:{}\njetstream {{ store_dir: \"{}\" }}\n{}\n", name,
                    ports_[node].first, folder_.path(name), more_);
    if (ports_.size() > 1) {
        config +=
            fmt::format("cluster {{\nname: test\nlisten: 127.0.0.1:{}\nroutes: [\n", ports_[node].second);
        for (const auto& [port, route] : ports_) {
            config += fmt::format("\"nats://127.0.0.1:{}\"\n", route);
        }
        config += "]\n}\n";
    }
    const char* chosen = std::getenv("SPARKWIRE_NATS_SERVER");
    processes_[node].emplace(std::vector<std::string>{chosen != nullptr ? chosen : "/usr/sbin/nats-server",
                                                      "-c", folder_.write(name + ".conf", config)});
    processes_[node]->await_log("Server is ready");
}

// NATS's own protocol is plain text, so this shares nothing with the server's client.
std::string Broker::publish_raw(const std::string& subject, const std::string& header,
                                const std::string& text) const {
    const std::string headers = "NATS/1.0" + header + "\r\n\r\n";
    const std::size_t node =
        std::ranges::find_if(processes_, [](const auto& p) { return p.has_value(); }) - processes_.begin();
    std::string answer;
    const auto is_answered = [&] {
        const Socket socket(fmt::format("tcp://127.0.0.1:{}", ports_[node].first));
        socket.send(fmt::format(
            "CONNECT {{\"verbose\":false,\"headers\":true,\"no_responders\":true}}\r\nSUB _INBOX.t{0} 1\r\n"
            "HPUB {1} _INBOX.t{0} {2} {3}\r\n{4}{5}\r\n",
            free_port(), subject, headers.size(), headers.size() + text.size(), headers, text));
        // The server's first ping comes after about two seconds, and serves as a timeout.
        for (std::string line; !line.starts_with("PING") && !line.starts_with("HMSG");
             line = socket.read_line()) {
            if (line.starts_with("MSG")) {
                answer = socket.read_line();
                return answer.find(R"("error")") == std::string::npos;
            }
        }
        return false;
    };
    await(is_answered, [&] { return "NATS did not take a message on " + subject + ": " + answer; });
    return answer;
}

std::size_t Broker::leader_of(const std::string& stream) const {
    constexpr std::string_view field = R"("leader":"n)";
    std::string info;
    await([&] { return (info = ask("STREAM.INFO." + stream)).find(field) != std::string::npos; },
          [&] { return info; });
    return std::stoul(info.substr(info.find(field) + field.size()));
}

std::vector<std::string> member(const Broker& broker, const std::string& role,
                                const std::vector<std::string>& more) {
    std::vector<std::string> words{"sparkwire-server", "--nats",     broker.urls(), "--role", role,
                                   "--metrics",        "127.0.0.1:0"};
    if (role == "authority") {
        words.insert(words.end(), {"--control", "127.0.0.1:0"});
    }
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

void await_ticks(const Process& server, double ticks) {
    const double until = gauge_of(server, "tick") + ticks;
    await([&] { return gauge_of(server, "tick") >= until; },
          [&] { return "no ticks: " + page_of(server, "/health"); });
}

std::string confirmed(const Socket& game, const std::string& line) {
    std::string answer;
    await([&] { return (answer = game.ask(line)).find(R"("code": "un)") == std::string::npos; },
          [&] { return answer; });
    return answer;
}

} // namespace sparkwire::test
