#include "server/server.hpp"

#include "server/control/port.hpp"
#include "server/inbox.hpp"
#include "server/journal.hpp"
#include "server/monitor/port.hpp"
#include "server/service.hpp"
#include "server/time_share.hpp"
#include "server/viewer_port.hpp"

#include <asio/signal_set.hpp>
#include <fmt/core.h>

#include <csignal>

namespace sparkwire {
namespace {

constexpr std::chrono::milliseconds poll_interval{10};

/// After a longer hold-up, such as a suspended process, the clock restarts instead of racing to catch up.
constexpr std::chrono::seconds longest_catch_up{2};

constexpr std::size_t most_submitted_commands = limits::commands_per_tick;

template <class T, class Work>
void fulfil(std::promise<T>& promise, const Work& work) {
    try {
        promise.set_value(work());
    } catch (const Error&) {
        promise.set_exception(std::current_exception());
    }
}

} // namespace

/// The service with its sockets and timers. All but the metrics runs on the one thread that calls `run`.
class Server::Loop {
public:
    explicit Loop(const ServerSettings& settings)
        : service(
              settings, [this](std::function<void()> work) { asio::post(io_, std::move(work)); },
              std::chrono::steady_clock::now) {
        service.count_port = [this](ServerStats& stats) {
            const PortCounters counters = port.counters();
            stats.sessions = counters.sessions;
            stats.handshakes = counters.handshakes;
            stats.handshakes_put_off = counters.put_off;
            stats.datagrams_received = counters.datagrams_received;
            stats.datagrams_sent = counters.datagrams_sent;
            stats.stray_datagrams = counters.bad_datagrams;
        };
        service.on_failure = [this](const std::string& cause) {
            announce("failed", R"("error": )" + json_string(cause));
        };
        service.distributor().on_presence = [this](const Presence& presence) { announce(presence); };
        if (settings.control) {
            control.emplace(io_, Address::parse(*settings.control, tcp_scheme), service,
                            [this] { commands_.wake(); });
        }
        if (settings.metrics) {
            metrics.emplace(Address::parse(*settings.metrics, http_scheme), monitor);
        }
        if (settings.stop_on_signal) {
            // Under nohup it is ignored, and must stay so.
            if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) {
                signals_.add(SIGHUP);
            }
            signals_.add(SIGINT);
            signals_.add(SIGTERM);
        }
        service.open_log(); // last, so that a server which cannot start leaves no file behind
    }

    void run() {
        if (const std::size_t wanted = service.settings().wait_for_viewers; wanted != 0) {
            journal(spdlog::level::info, "waiting",
                    fmt::format("waiting for {} viewer{}", wanted, wanted == 1 ? "" : "s"));
        }
        inbox.open();
        try {
            await_signal();
            poll();
            io_.run();
        } catch (...) {
            inbox.close();
            throw;
        }
        inbox.close();
        if (control) {
            control->close();
        }
        service.check_logs();
    }

    /// Has the server's thread do `work`.
    template <class Work>
    auto ask(Work work, bool essential = true) {
        const auto promise = std::make_shared<std::promise<decltype(work())>>();
        auto result = promise->get_future();
        inbox.push({[promise, task = std::move(work)] { fulfil(*promise, task); },
                    [promise](const std::exception_ptr& cause) { promise->set_exception(cause); }, 1,
                    essential});
        return result;
    }

private:
    void poll() {
        service.poll();
        if (!due_ && service.on_the_clock()) {
            due_ = service.now();
            tick();
        }
        if (control) {
            control->poll();
        }
        if (metrics) {
            monitor.update(service.stats(), service.now());
        }
        poll_journal();
        if (service.finished()) {
            io_.stop();
        }
        poll_timer_.expires_after(poll_interval);
        poll_timer_.async_wait([this](std::error_code /*never_cancelled*/) { poll(); });
    }

    void tick() {
        if (!due_ || !service.on_the_clock()) {
            return;
        }
        if (const Instant now = service.now(); now - *due_ > longest_catch_up) {
            journal(service.settings().speed > 1 ? spdlog::level::debug : spdlog::level::warn, "fell_behind",
                    "ticks were over 2 seconds late, so the clock goes on from here");
            due_ = now;
        }
        service.tick();
        *due_ += std::chrono::round<Instant::duration>(service.period());
        tick_timer_.expires_at(*due_);
        tick_timer_.async_wait([this](std::error_code /*never_cancelled*/) { tick(); });
    }

    bool follow_commands() {
        const bool had_errand = inbox.run_one();
        return (control && control->answer_one()) || had_errand;
    }

    void announce(const Presence& presence) const {
        announce(presence.joined ? "joined" : "left",
                 fmt::format(R"("id": {}, "address": {}, "spectator": {}{})", json_string(presence.viewer),
                             json_string(presence.address), presence.spectator,
                             presence.joined ? "" : R"(, "reason": )" + json_string(presence.reason)));
        if (service.settings().on_presence) {
            service.settings().on_presence(presence);
        }
    }

    void announce(std::string_view kind, const std::string& members) const {
        if (control) {
            control->switchboard().announce(kind, members);
        }
    }

    /// The first signal ends the timeline, and a second stops waiting for viewers.
    void await_signal() {
        signals_.async_wait([this](std::error_code /*never_cancelled*/, int /*signal*/) {
            if (service.ended()) {
                io_.stop();
            }
            journal(spdlog::level::info, "stopping", "stopping on a signal");
            service.stop();
            await_signal();
        });
    }

    asio::io_context io_{1};
    asio::steady_timer tick_timer_{io_};
    asio::steady_timer poll_timer_{io_};
    asio::signal_set signals_{io_};
    TimeShare commands_{io_, [this] { return follow_commands(); }};
    std::optional<Instant> due_;

public:
    Inbox inbox{most_submitted_commands, [this] { asio::post(io_, [this] { commands_.wake(); }); }};
    Service service;
    ViewerPort port{io_, Address::parse(service.settings().listen, udp_scheme), service.settings().admission,
                    service.distributor()};
    std::optional<ControlPort> control;
    Monitor monitor{service.period()};
    std::optional<MonitorPort> metrics;
};

Server::Server(const ServerSettings& settings) : loop_(std::make_unique<Loop>(settings)) {}

Server::~Server() = default;

std::string Server::address() const {
    return loop_->port.address().url(udp_scheme);
}

std::string Server::invitation() const {
    return loop_->port.invitation().url(udp_scheme);
}

bool Server::is_loopback() const {
    return loop_->port.is_loopback();
}

std::optional<std::string> Server::control_address() const {
    return loop_->control ? std::optional(loop_->control->url()) : std::nullopt;
}

std::optional<std::filesystem::path> Server::control_secret_file() const {
    return loop_->control ? loop_->control->secret_file() : std::nullopt;
}

std::optional<std::string> Server::metrics_address() const {
    return loop_->metrics ? std::optional(loop_->metrics->url()) : std::nullopt;
}

void Server::run() {
    loop_->run();
}

std::future<Tick> Server::submit(Command command, Tick tick) {
    std::vector<Command> one;
    one.push_back(std::move(command));
    return std::move(submit_batch(std::move(one), tick).front());
}

std::vector<std::future<Tick>> Server::submit_batch(std::vector<Command> commands, Tick tick) {
    const std::size_t count = commands.size();
    const bool essential = std::ranges::any_of(commands, ends_something);
    const auto promises = std::make_shared<std::vector<std::promise<Tick>>>(count);
    std::vector<std::future<Tick>> results(count);
    std::ranges::transform(*promises, results.begin(), &std::promise<Tick>::get_future);
    auto run = [this, promises, tick, batch = std::move(commands)]() mutable {
        for (std::size_t i = 0; i < batch.size(); ++i) {
            fulfil((*promises)[i],
                   [&] { return loop_->service.submit(std::move(batch[i]), tick, no_owner).tick; });
        }
    };
    const auto refuse = [promises](const std::exception_ptr& cause) {
        for (std::promise<Tick>& promise : *promises) {
            promise.set_exception(cause);
        }
    };
    loop_->inbox.push({std::move(run), refuse, std::max<std::size_t>(count, 1), essential});
    return results;
}

std::future<Tick> Server::advance() {
    return loop_->ask([this] { return loop_->service.advance(); });
}

std::future<bool> Server::kick(std::string viewer, std::string reason) {
    return loop_->ask(
        [this, name = std::move(viewer), why = std::move(reason)] { return loop_->service.kick(name, why); });
}

std::string Server::mint(const std::string& viewer, const Grant& grant, std::chrono::seconds lifetime) const {
    return loop_->service.mint({viewer, loop_->service.settings().admission.audience, grant}, lifetime);
}

std::future<Handles> Server::handles() {
    return loop_->ask([this] { return loop_->service.handles(no_owner); });
}

std::future<ServerStats> Server::stats() {
    return loop_->ask([this] { return loop_->service.stats(); });
}

std::future<std::vector<ViewerReport>> Server::viewers() {
    return loop_->ask([this] { return loop_->service.distributor().viewers(); });
}

void Server::stop() {
    loop_->inbox.push(
        {[this] { loop_->service.stop(); }, [](const std::exception_ptr& /*stopped*/) {}, 1, true});
}

} // namespace sparkwire
