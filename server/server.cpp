#include "server/server.hpp"

#include "server/control_port.hpp"
#include "server/producer.hpp"
#include "server/viewer_port.hpp"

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

/// After a longer hold-up, such as a suspended process, the clock restarts instead of racing to catch up.
constexpr std::chrono::seconds longest_catch_up{2};

Opening opening_for(const Producer& producer, const ServerSettings& settings) {
    Opening opening = producer.opening();
    opening.speed = settings.speed;
    for (const auto& [key, value] : settings.labels) {
        opening.labels[key] = value;
    }
    if (opening.labels.size() > limits::labels) {
        throw Error(fmt::format("a log can have {} labels at most", limits::labels));
    }
    return opening;
}

std::string describe(const Accepted& accepted) {
    std::vector<std::string> warnings;
    std::ranges::transform(accepted.warnings, std::back_inserter(warnings), json_string);
    return fmt::format(R"("tick": {})", accepted.tick) +
           (warnings.empty() ? "" : fmt::format(R"(, "warnings": [{}])", fmt::join(warnings, ", ")));
}

std::string describe(const Distributor& distributor, const Producer& producer) {
    std::vector<std::string> viewers;
    for (const ViewerReport& viewer : distributor.viewers()) {
        const Traffic& traffic = viewer.traffic;
        viewers.push_back(fmt::format(
            R"({{"name": {}, "address": {}, "emitters": {}, "withheld": {}, "bytes": {}, "asset_bytes": {}, "queued_bytes": {}, "resent": {}, "round_trip_ms": {:.1f}}})",
            json_string(viewer.name), json_string(viewer.address), viewer.emitters, viewer.withheld,
            traffic.bytes, traffic.asset_bytes, traffic.queued, traffic.resent,
            traffic.round_trip.count() * 1000));
    }
    const std::optional<Tick> last = distributor.history().tick();
    return fmt::format(
        R"("tick": {}, "emitters": {}, "scheduled": {}, "gaps": {}, "bad_datagrams": {}, "viewers": [{}])",
        last ? *last + 1 : 0, distributor.history().size(), producer.scheduled(), distributor.counters().gaps,
        distributor.counters().bad_datagrams, fmt::join(viewers, ", "));
}

} // namespace

/// Everything runs on the one thread that calls `run`.
class Server::Loop {
public:
    explicit Loop(ServerSettings given) : settings_(std::move(given)) {
        if (settings_.control) {
            control_.emplace(io_, Address::parse(*settings_.control, tcp_scheme),
                             [this](const Json& line) { return answer(line); });
        }
        if (settings_.stop_on_signal) {
            signals_.add(SIGINT);
            signals_.add(SIGTERM);
        }
        // Last, so that a server which cannot start leaves no file behind.
        if (settings_.record) {
            log_.emplace(Recording{*settings_.record, settings_.overwrite});
        }
    }

    [[nodiscard]] std::string address() const { return port_.address().url(udp_scheme); }
    [[nodiscard]] std::string invitation() const { return port_.invitation().url(udp_scheme); }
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
        if (producer_->damaged()) {
            throw Error(Location::of_file(settings_.replay->string()), "the log is damaged");
        }
    }

    std::future<Tick> submit(Command command) {
        std::packaged_task<Tick()> task([this, given = std::move(command)] { return accept(given, 0).tick; });
        std::future<Tick> result = task.get_future();
        asio::post(io_, [work = std::make_shared<decltype(task)>(std::move(task))] { (*work)(); });
        return result;
    }

    void stop() {
        asio::post(io_, [this] { close(); });
    }

private:
    enum class Phase : std::uint8_t { waiting, running, closed };

    std::string answer(const Json& line) {
        if (const Json* op = line.find("op");
            op != nullptr && op->is(Json::Kind::text) && op->text() == "stats") {
            return describe(distributor_, *producer_);
        }
        Command command = read_command(line);
        Tick tick = 0;
        Fields(line, "a command").read("tick", tick, [](const Json& json) {
            return json.whole(0, limits::last_tick);
        });
        return describe(accept(std::move(command), tick));
    }

    Accepted accept(Command command, Tick tick) {
        if (phase_ == Phase::closed) {
            throw Error("the timeline has ended");
        }
        if (tick > settings_.last_tick.value_or(limits::last_tick)) {
            throw Error(fmt::format("the timeline will end at tick {}", *settings_.last_tick));
        }
        return producer_->submit(std::move(command), tick);
    }

    void poll() {
        const Instant now = Clock::now();
        distributor_.poll(now);
        if (phase_ == Phase::waiting && distributor_.joined() >= settings_.wait_for_viewers) {
            phase_ = Phase::running;
            due_ = now;
            tick();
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
        if (!publish(now) ||
            distributor_.history().tick() >= settings_.last_tick.value_or(limits::last_tick)) {
            end_timeline();
            return;
        }
        due_ = now - due_ > longest_catch_up ? now : due_;
        due_ += std::chrono::round<Clock::duration>(Seconds(1 / (opening_.tick_rate * opening_.speed)));
        tick_timer_.expires_at(due_);
        tick_timer_.async_wait([this](std::error_code /*never_cancelled*/) { tick(); });
    }

    /// False if there are no more frames.
    bool publish(Instant now) {
        std::optional<Frame> frame = producer_->next();
        if (!frame) {
            return false;
        }
        const bool has_terms = std::ranges::any_of(
            frame->entries, [](const Entry& entry) { return std::holds_alternative<Terms>(entry); });
        if ((frame->fresh || (settings_.replay && has_terms)) && !settings_.terms.settings.empty()) {
            // Commands can override the server's own terms, but those override a log's.
            frame->entries.insert(settings_.replay ? frame->entries.end() : frame->entries.begin(),
                                  settings_.terms);
        }
        if (opening_.started == 0) {
            opening_.started =
                std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
            distributor_.set_started(opening_.started, now);
        }
        distributor_.publish(*frame, now);
        record([&](LogWriter& log) {
            log.write(*frame, distributor_.history(), opening_, producer_->assets());
        });
        return true;
    }

    void close() {
        // A command that was answered with "ok" belongs to the open tick, and must not be lost with it.
        if (phase_ != Phase::closed && producer_->owes_frame()) {
            publish(Clock::now());
        }
        end_timeline();
    }

    void end_timeline() {
        if (std::exchange(phase_, Phase::closed) == Phase::closed) {
            return;
        }
        if (producer_->scheduled() != 0) {
            spdlog::warn("the timeline ends before the ticks of {} commands", producer_->scheduled());
        }
        distributor_.close(Clock::now());
        record([](LogWriter& log) { log.close(); });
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
    asio::io_context io_{1};
    std::unique_ptr<Producer> producer_ =
        make_producer(settings_, [this](std::function<void()> work) { asio::post(io_, std::move(work)); });
    Opening opening_ = opening_for(*producer_, settings_);
    Distributor distributor_{producer_->assets(), opening_, settings_.admission};
    std::optional<LogWriter> log_;
    bool recording_failed_ = false;
    Phase phase_ = Phase::waiting;
    Instant due_;

    asio::steady_timer tick_timer_{io_};
    asio::steady_timer poll_timer_{io_};
    asio::signal_set signals_{io_};
    ViewerPort port_{io_, Address::parse(settings_.listen, udp_scheme), settings_.admission, distributor_};
    std::optional<ControlPort> control_;
};

Server::Server(const ServerSettings& settings) : loop_(std::make_unique<Loop>(settings)) {}

Server::~Server() = default;

std::string Server::address() const {
    return loop_->address();
}

std::string Server::invitation() const {
    return loop_->invitation();
}

std::optional<std::string> Server::control_address() const {
    return loop_->control_address();
}

void Server::run() {
    loop_->run();
}

std::future<Tick> Server::submit(Command command) {
    return loop_->submit(std::move(command));
}

void Server::stop() {
    loop_->stop();
}

} // namespace sparkwire
