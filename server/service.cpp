#include "server/service.hpp"

#include "server/journal.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>

#include <ctime>

namespace sparkwire {
namespace {

/// How long viewers have to take the last ticks, once the server has been told to stop.
constexpr std::chrono::seconds longest_farewell{3};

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

double thread_cpu_seconds() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

} // namespace

Service::Service(ServerSettings settings, const Post& post, ReadClock clock)
    : settings_(std::move(settings)), clock_(std::move(clock)), producer_(make_producer(settings_, post)),
      opening_(opening_for(*producer_, settings_)) {}

void Service::open_log() {
    if (settings_.record) {
        log_.emplace(
            Recording{*settings_.record, settings_.overwrite}, settings_.rotation,
            [](const std::string& cause) { journal(spdlog::level::warn, "part_not_deleted", cause); });
    }
}

void Service::poll() {
    distributor_.poll(now());
    if (phase_ == Phase::waiting && distributor_.joined() >= settings_.wait_for_viewers) {
        phase_ = Phase::running;
    }
}

void Service::tick() {
    const Instant start = now();
    const bool published = publish(start);
    const std::chrono::duration<double> work = now() - start;
    overload_.note_tick(work);
    tick_times_.add(work.count());
    if (!published || open_tick() > settings_.last_tick.value_or(limits::last_tick)) {
        end_timeline();
    } else if (on_tick) {
        on_tick();
    }
}

Tick Service::advance() {
    if (!settings_.driven) {
        throw Error("this server ticks by its own clock; start it with --driven, or `driven` in its "
                    "settings, for the game to do so");
    }
    if (phase_ != Phase::running) {
        throw Error(ended() ? "the timeline has ended" : "the server is waiting for viewers");
    }
    tick();
    return distributor_.history().tick().value_or(0);
}

void Service::check_tick(Tick tick) const {
    if (ended()) {
        throw Error("the timeline has ended");
    }
    if (const Tick last = settings_.last_tick.value_or(limits::last_tick); tick > last) {
        throw Error(fmt::format("the timeline will end at tick {}", last));
    }
    if (tick - open_tick() > limits::seconds_ahead * tick_rate()) {
        throw Error(fmt::format("tick {} is more than {} seconds ahead of the next, which is {}", tick,
                                limits::seconds_ahead, open_tick()));
    }
}

void Service::check_priority(const Command& command, Tick tick) const {
    const unsigned least = overload_.least_priority(authority_->commands_in(tick));
    if (const std::optional<unsigned> priority = least == 0 ? std::nullopt : authority_->priority_of(command);
        priority && *priority < least) {
        throw Overloaded(
            fmt::format("the server is overloaded, so it refuses effects below priority {}, and this "
                        "one has {}",
                        least, *priority),
            least);
    }
}

Authority& Service::authority() const {
    if (authority_ == nullptr) {
        throw Error("the server is broadcasting a log, so it takes no commands");
    }
    return *authority_;
}

Accepted Service::submit(Command command, Tick tick, Owner owner) try {
    Authority& taker = authority();
    if (std::holds_alternative<GapCommand>(command)) {
        throw Error(R"("gap" is for dumped scripts only)");
    }
    Accepted accepted{std::max(tick, open_tick())};
    check_tick(accepted.tick);
    check_priority(command, accepted.tick);
    if (accepted.tick == open_tick()) {
        accepted.warnings = taker.apply(command, owner);
    } else {
        taker.schedule(accepted.tick, std::move(command), owner);
    }
    ++commands_.accepted;
    return accepted;
} catch (const Overloaded& error) {
    ++commands_.overloaded;
    journal(spdlog::level::warn, "overloaded", error.what());
    throw;
}

bool Service::follow(const Command& command) try {
    check_tick(open_tick());
    for (const std::string& warning : authority().apply(command)) {
        journal(spdlog::level::warn, "command_warning", warning);
    }
    ++commands_.accepted;
    return true;
} catch (const Error& error) {
    report_failure(error.what());
    return false;
}

void Service::report_failure(const std::string& cause) {
    ++commands_.failed;
    journal(spdlog::level::warn, "command_failed", cause);
    if (on_failure) {
        on_failure(cause);
    }
}

unsigned Service::priority_of(const EmitCommand& command) {
    return authority().priority_of(command).value();
}

Handles Service::handles(Owner owner) const {
    return authority_ != nullptr ? authority_->handles(owner) : Handles();
}

std::size_t Service::dismiss(Owner owner) {
    return authority_ != nullptr && !ended() ? authority_->dismiss(owner) : 0;
}

bool Service::kick(const std::string& viewer, const std::string& reason) {
    if (viewer.empty()) {
        throw Error("a viewer is kicked by its name, which cannot be empty");
    }
    return distributor_.kick(viewer, reason) != 0;
}

std::string Service::mint(Claims claims, std::chrono::seconds lifetime) const {
    if (!settings_.admission.token_key) {
        throw Error("the server has no token key; start it with --token-key FILE");
    }
    claims.issued = std::max(calendar_now(), distributor_.admission().earliest_issue(claims.viewer));
    claims.expires = claims.issued + lifetime.count();
    return mint_token(claims, *settings_.admission.token_key);
}

void Service::stop() {
    // A command that was answered with "ok" belongs to the open tick, and must not be lost with it.
    if (!ended() && authority_ != nullptr && authority_->has_commands()) {
        publish(now());
    }
    end_timeline();
    stopped_ = stopped_.value_or(now());
}

void Service::check_logs() const {
    if (recording_failed_) {
        throw Error(Location::of_file(settings_.record->string()), "the recording is incomplete");
    }
    if (producer_->damaged()) {
        throw Error(Location::of_file(settings_.replay->string()), "the log is damaged");
    }
}

std::chrono::duration<double> Service::period() const {
    return std::chrono::duration<double>(1 / (opening_.tick_rate * opening_.speed));
}

Tick Service::open_tick() const {
    const std::optional<Tick> last = distributor_.history().tick();
    return authority_ != nullptr ? authority_->open_tick() : last ? *last + 1 : 0;
}

bool Service::finished() const {
    return distributor_.finished() || (stopped_ && now() - *stopped_ >= longest_farewell);
}

ServerStats Service::stats() const {
    ServerStats stats{.tick = open_tick(),
                      .on_the_clock = on_the_clock(),
                      .ended = ended(),
                      .recording_failed = recording_failed_,
                      .emitters = distributor_.history().size(),
                      .scheduled = authority_ != nullptr ? authority_->scheduled() : 0,
                      .connected = distributor_.joined(),
                      .load = overload_.load(),
                      .least_priority = overload_.least_priority(0),
                      .cpu_seconds = thread_cpu_seconds(),
                      .tick_times = tick_times_,
                      .commands = commands_,
                      .distributor = distributor_.counters()};
    if (count_more) {
        count_more(stats);
    }
    return stats;
}

bool Service::publish(Instant now) {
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
        opening_.started = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
        distributor_.set_started(opening_.started, now);
    }
    distributor_.publish(*frame, now);
    record(
        [&](RotatingLog& log) { log.write(*frame, distributor_.history(), opening_, producer_->assets()); });
    for (const std::string& cause : authority_ != nullptr ? authority_->take_failures() : Warnings()) {
        report_failure(cause);
    }
    return true;
}

void Service::end_timeline() {
    if (std::exchange(phase_, Phase::ended) == Phase::ended) {
        return;
    }
    if (authority_ != nullptr && authority_->scheduled() != 0) {
        journal(spdlog::level::warn, "commands_cut_off",
                fmt::format("the timeline ends before the ticks of {} commands", authority_->scheduled()));
    }
    distributor_.close(now());
    record([](RotatingLog& log) { log.close(); });
    if (on_tick) {
        on_tick();
    }
}

void Service::record(const std::function<void(RotatingLog&)>& action) {
    try {
        if (log_) {
            action(*log_);
        }
    } catch (const Error& error) {
        journal(spdlog::level::err, "recording_failed",
                fmt::format("{}; carrying on without recording", error.what()));
        recording_failed_ = true;
        log_.reset();
    }
}

} // namespace sparkwire
