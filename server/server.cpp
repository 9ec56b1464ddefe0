#include "server/server.hpp"

#include "server/control_port.hpp"
#include "server/viewer_port.hpp"
#include "shared/authority/script.hpp"
#include "shared/catalogue/report.hpp"
#include "shared/log/writer.hpp"

#include <asio/post.hpp>
#include <asio/signal_set.hpp>
#include <spdlog/spdlog.h>

#include <csignal>

namespace sparkwire {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr std::chrono::milliseconds poll_interval{10};
constexpr std::chrono::seconds flush_interval{1};

/// After a longer hold-up, such as a suspended process, the clock restarts instead of racing to catch up.
constexpr std::chrono::seconds longest_catch_up{2};

} // namespace

/// Everything runs on the one thread that calls `run`.
class Server::Loop {
public:
    explicit Loop(ServerSettings given) : settings_(std::move(given)) {
        if (settings_.script) {
            script_ = Script::load(*settings_.script);
            report(catalogue_.take_warnings());
            report(script_.rehearse(catalogue_));
        }
        if (settings_.control) {
            catalogue_.load_all();
            control_.emplace(io_, Address::parse(*settings_.control, tcp_scheme),
                             [this](const Command& command) { return apply(command); });
        }
        report(catalogue_.take_warnings());
        if (settings_.stop_on_signal) {
            signals_.add(SIGINT);
            signals_.add(SIGTERM);
        }
        // Last, so that a server which cannot start leaves no file behind.
        if (settings_.record) {
            log_.emplace(*settings_.record, settings_.overwrite, Opening{settings_.tick_rate}, assets_);
        }
    }

    [[nodiscard]] std::string address() const { return port_.url(); }
    [[nodiscard]] std::optional<std::string> control_address() const {
        return control_ ? std::optional(control_->url()) : std::nullopt;
    }

    void run() {
        if (settings_.wait_for_viewers != 0) {
            spdlog::info("waiting for {} viewer{}", settings_.wait_for_viewers,
                         settings_.wait_for_viewers == 1 ? "" : "s");
        }
        await_signal();
        poll();
        io_.run();
        if (recording_failed_) {
            throw Error(Location::of_file(settings_.record->string()), "the recording is incomplete");
        }
    }

    void stop() {
        asio::post(io_, [this] { close(); });
    }

private:
    enum class Phase : std::uint8_t { waiting, running, closed };

    ControlPort::Outcome apply(const Command& command) {
        if (phase_ == Phase::closed) {
            throw Error("the timeline has ended");
        }
        return {authority_.open_tick(), authority_.apply(command)};
    }

    void poll() {
        const Instant now = Clock::now();
        distributor_.poll(now);
        if (phase_ == Phase::waiting && distributor_.joined() >= settings_.wait_for_viewers) {
            phase_ = Phase::running;
            due_ = now;
            tick();
        }
        if (now - flushed_ >= flush_interval) {
            flushed_ = now;
            record([](LogWriter& log) { log.flush(); });
        }
        if (distributor_.finished()) {
            io_.stop();
        }
        poll_timer_.expires_after(poll_interval);
        poll_timer_.async_wait([this](std::error_code /*never_cancelled*/) { poll(); });
    }

    void tick() {
        if (phase_ != Phase::running) {
            return;
        }
        const Instant now = Clock::now();
        report(script_.play(authority_));
        const Frame frame = authority_.close_tick();
        distributor_.publish(frame, now);
        record([&](LogWriter& log) { log.write(frame); });
        if (frame.tick == settings_.last_tick.value_or(limits::last_tick)) {
            close();
            return;
        }
        due_ = now - due_ > longest_catch_up ? now : due_;
        due_ += std::chrono::round<Clock::duration>(Seconds(1 / (settings_.tick_rate * settings_.speed)));
        tick_timer_.expires_at(due_);
        tick_timer_.async_wait([this](std::error_code /*never_cancelled*/) { tick(); });
    }

    void close() {
        // A command that was answered with "ok" belongs to the open tick, and must not be lost with it.
        if (phase_ != Phase::closed && authority_.has_commands()) {
            phase_ = Phase::running;
            settings_.last_tick = authority_.open_tick();
            tick();
        } else if (std::exchange(phase_, Phase::closed) != Phase::closed) {
            distributor_.close(Clock::now());
            record([](LogWriter& log) { log.close(); });
        }
    }

    /// The first signal ends the timeline, and a second stops waiting for viewers.
    void await_signal() {
        signals_.async_wait([this](std::error_code /*never_cancelled*/, int /*signal*/) {
            if (phase_ == Phase::closed) {
                io_.stop();
            }
            close();
            await_signal();
        });
    }

    /// A failed recording does not stop the live service.
    void record(const std::function<void(LogWriter&)>& action) {
        try {
            if (log_) {
                action(*log_);
            }
        } catch (const Error& error) {
            spdlog::error("{}; carrying on without recording", error.what());
            recording_failed_ = true;
            log_.reset();
        }
    }

    ServerSettings settings_;
    Catalogue catalogue_{settings_.effects, settings_.tick_rate};
    Assets assets_;
    Authority authority_{catalogue_, assets_, settings_.seed};
    Script script_;
    Distributor distributor_{assets_, settings_.tick_rate};
    std::optional<LogWriter> log_;
    bool recording_failed_ = false;
    Phase phase_ = Phase::waiting;
    Instant due_;
    Instant flushed_;

    asio::io_context io_{1};
    asio::steady_timer tick_timer_{io_};
    asio::steady_timer poll_timer_{io_};
    asio::signal_set signals_{io_};
    ViewerPort port_{
        io_, Address::parse(settings_.listen, udp_scheme),
        [this](ByteSpan datagram, const Peer& from) { distributor_.receive(datagram, from, Clock::now()); }};
    std::optional<ControlPort> control_;
};

Server::Server(const ServerSettings& settings) : loop_(std::make_unique<Loop>(settings)) {}

Server::~Server() = default;

std::string Server::address() const {
    return loop_->address();
}

std::optional<std::string> Server::control_address() const {
    return loop_->control_address();
}

void Server::run() {
    loop_->run();
}

void Server::stop() {
    loop_->stop();
}

} // namespace sparkwire
