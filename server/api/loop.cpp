#include "server/api/loop.hpp"

#include "server/api/time_share.hpp"
#include "server/control/port.hpp"
#include "server/logging/logging.hpp"
#include "server/service/monitor/port.hpp"
#include "server/viewers/viewer_port.hpp"
#include "server/websocket/websocket_port.hpp"
#include "shared/platform/signals.hpp"
#include "shared/platform/this_process.hpp"

#include <asio/signal_set.hpp>
#include <fmt/core.h>

namespace sparkwire {
namespace {

constexpr std::chrono::milliseconds poll_interval{10};

/// After a longer hold-up, such as a suspended process, the clock restarts instead of racing to catch up.
constexpr std::chrono::seconds longest_catch_up{2};

} // namespace

/// All but the metrics and the ports' own threads runs on the one thread that calls `run`.
class ServerLoop::Running {
public:
    explicit Running(const ServerSettings& settings)
        : service(
              settings, [this](std::function<void()> work) { asio::post(io_, std::move(work)); },
              std::chrono::steady_clock::now) {
        if (settings.listen) {
            port.emplace(io_, Address::parse(*settings.listen, udp_scheme), settings.admission,
                         service.distributor());
        }
        if (settings.websocket.listen) {
            websocket.emplace(io_, settings.websocket, service.distributor());
        }
        service.count_more = [this](ServerStats& stats) {
            stats.port = port ? port->counters() : PortCounters();
            stats.websocket = websocket ? websocket->counters() : WebSocketCounters();
            stats.commands.overloaded += inbox_.refused();
        };
        service.on_tick = [this] { inbox_.note_tick(); };
        service.on_cleared([this](const std::string& id) { registry->end(id); });
        service.on_failure = [this](const std::string& cause) {
            announce("failed", R"("error": )" + json_string(cause));
            queue_callback(service.settings().on_failure, cause);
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
            for (const int signal : claim_stop_signals()) {
                signals_.add(signal);
            }
        }
        service.open_log(); // last, so that a server which cannot start leaves no file behind
    }

    void run() {
        const PreciseTimers timers;
        if (const std::size_t wanted = service.settings().wait_for_viewers; wanted != 0) {
            log_event(spdlog::level::info, "waiting",
                      fmt::format("waiting for {} viewer{}", wanted, wanted == 1 ? "" : "s"));
        }
        inbox_.open(service);
        std::exception_ptr failure;
        try {
            await_signal();
            poll();
            io_.run();
        } catch (...) {
            failure = std::current_exception();
        }
        inbox_.close();
        run_callbacks();
        if (control) {
            control->close();
        }
        if (websocket) {
            websocket->close();
        }
        if (failure) {
            std::rethrow_exception(failure);
        }
        service.check();
    }

private:
    void poll() {
        commands_.wake();
        service.poll();
        inbox_.note_fault(service.fault().has_value());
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
        poll_logging();
        if (service.finished()) {
            io_.stop();
        }
        poll_timer_.expires_after(poll_interval);
        poll_timer_.async_wait([this](std::error_code /*never_cancelled*/) { poll(); });
    }

    void tick() {
        inbox_.run_waiting();
        if (!due_ || !service.on_the_clock()) {
            return;
        }
        if (const Instant now = service.now(); now - *due_ > longest_catch_up) {
            log_event(service.settings().speed > 1 ? spdlog::level::debug : spdlog::level::warn,
                      "fell_behind", "ticks were over 2 seconds late, so the clock goes on from here");
            due_ = now;
        }
        service.tick();
        *due_ += std::chrono::round<Instant::duration>(service.period());
        tick_timer_.expires_at(*due_);
        tick_timer_.async_wait([this](std::error_code /*never_cancelled*/) { tick(); });
    }

    bool follow_commands() {
        const bool had_task = inbox_.run_one();
        return (control && control->answer_one()) || had_task;
    }

    /// The game may call the server back, so it is told only once the service has finished what it was doing.
    template <class News>
    void queue_callback(const std::function<void(const News&)>& callback, const News& news) {
        if (callback) {
            pending_callbacks_.emplace_back([&callback, news] { callback(news); });
            asio::post(io_, [this] { run_callbacks(); });
        }
    }

    void run_callbacks() {
        for (const std::function<void()>& tell : std::exchange(pending_callbacks_, {})) {
            try {
                tell();
            } catch (const std::exception& error) {
                log_event(spdlog::level::err, "callback_failed",
                          fmt::format("the game's callback threw: {}", error.what()));
            }
        }
    }

    void announce(const Presence& presence) {
        announce(presence.joined ? "joined" : "left",
                 fmt::format(R"("id": {}, "address": {}, "spectator": {}{})", json_string(presence.viewer),
                             json_string(presence.address), presence.spectator,
                             presence.joined ? "" : R"(, "reason": )" + json_string(presence.reason)));
        queue_callback(service.settings().on_presence, presence);
    }

    void announce(std::string_view kind, const std::string& members) const {
        if (control) {
            control->control_server().announce(kind, members);
        }
    }

    /// The first signal ends the timeline, and a second stops waiting for viewers.
    void await_signal() {
        signals_.async_wait([this](std::error_code /*never_cancelled*/, int /*signal*/) {
            if (service.ended()) {
                io_.stop();
            }
            log_event(spdlog::level::info, "stopping", "stopping on a signal");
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
    std::vector<std::function<void()>> pending_callbacks_;

public:
    const std::shared_ptr<Registry> registry =
        std::make_shared<Registry>([this] { asio::post(io_, [this] { commands_.wake(); }); });
    Service service;
    std::optional<ViewerPort> port;
    std::optional<WebSocketPort> websocket;
    std::optional<ControlPort> control;
    Monitor monitor{service.period()};
    std::optional<MonitorPort> metrics;

private:
    Inbox& inbox_ = registry->inbox;
};

ServerLoop::ServerLoop(const ServerSettings& settings)
    : running_(std::make_unique<Running>(settings)), registry_(running_->registry) {
    if (const std::optional<ViewerPort>& port = running_->port) {
        addresses_ = {port->address().url(udp_scheme), port->invitation().url(udp_scheme),
                      port->is_loopback()};
    }
    if (running_->control) {
        addresses_.control = running_->control->url();
        addresses_.control_secret_file = running_->control->secret_file();
    }
    addresses_.metrics = running_->metrics ? running_->metrics->url() : "";
    addresses_.websocket = running_->websocket ? running_->websocket->url() : "";
    serving_ = std::async(std::launch::async, &Running::run, running_.get());
}

ServerLoop::~ServerLoop() {
    try {
        serving_.get();
    } catch (const std::exception& error) {
        if (!awaited_) {
            log_event(spdlog::level::err, "server_failed", error.what());
        }
    }
}

const Service& ServerLoop::service() const {
    return running_->service;
}

void ServerLoop::wait() {
    awaited_ = true;
    std::shared_future(serving_).get(); // each thread needs a copy of its own
}

} // namespace sparkwire
