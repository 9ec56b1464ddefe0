#include "server/service/service.hpp"

#include "server/cluster/roles.hpp"
#include "server/logging/logging.hpp"
#include "shared/commands/authority/confinement.hpp"
#include "shared/commands/command_calls.hpp"
#include "shared/platform/this_process.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

/// How long viewers have to take the last ticks, once the server has been told to stop.
constexpr std::chrono::seconds longest_shutdown{3};

/// Between these, the thread does its other work.
constexpr int most_frames_relayed = 10;

ServerSettings completed(ServerSettings settings) {
    if (settings.cluster && settings.admission.spectator_worlds.empty()) {
        settings.admission.spectator_worlds = {settings.cluster->world};
    }
    if (!settings.state && settings.admission.private_key) {
        settings.state = settings.admission.private_key->parent_path() / "state";
    }
    return settings;
}

std::unique_ptr<Producer> make_producer(const ServerSettings& settings, const std::optional<LogEnd>& recorded,
                                        const Post& post, std::function<void()> wake) {
    if (!settings.cluster) {
        return settings.replay ? make_log_producer(settings) : make_live_producer(settings, post);
    }
    if (settings.replay) {
        throw Error("a log cannot be broadcast through a cluster");
    }
    if (settings.cluster->role == ClusterSettings::Role::authority) {
        return make_cluster_authority(settings, post, std::move(wake));
    }
    if (settings.script || !settings.effects.empty() || !settings.archives.empty() || settings.driven ||
        settings.wait_for_viewers != 0) {
        throw Error(
            "a script, effects, driving the ticks and waiting for viewers are for the authority alone");
    }
    return make_edge(*settings.cluster, recorded, std::move(wake));
}

Opening opening_for(const Producer& producer, const ServerSettings& settings) {
    Opening opening = producer.opening();
    for (const auto& [key, value] : settings.labels) {
        opening.labels[key] = value;
    }
    if (opening.labels.size() > limits::labels) {
        throw Error(fmt::format("a log can have {} labels at most", limits::labels));
    }
    return opening;
}

} // namespace

Service::Service(ServerSettings settings, const Post& post, ReadClock clock)
    : settings_(completed(std::move(settings))), clock_(std::move(clock)),
      recorded_(recorded_so_far(settings_)),
      producer_(make_producer(settings_, recorded_, post, [this, post] { post([this] { take_frames(); }); })),
      opening_(opening_for(*producer_, settings_)) {
    if (settings_.cluster) {
        distributor_.only_world = settings_.cluster->world;
    }
    distributor_.on_record = [this] { sight_history_.follow(); };
    distributor_.on_notice = [this](const ViewerNotice& notice) {
        note_grant(notice);
        producer_->share(notice);
    };
    take_notices();
}

void Service::take_notices() {
    for (const ViewerNotice& notice : producer_->take_notices()) {
        note_grant(notice);
        distributor_.hear(notice);
    }
}

void Service::note_grant(const ViewerNotice& notice) try {
    if (const auto* arrival = std::get_if<Arrival>(&notice);
        arrival != nullptr && authority_ != nullptr && !ended()) {
        authority_->note_grant({arrival->viewer, arrival->grant});
    }
} catch (const Error& error) {
    log_event(spdlog::level::warn, "grant_not_recorded", error.what());
}

void Service::open_log() {
    if (settings_.record) {
        recorder_.emplace(settings_, opening_, recorded_);
    }
}

void Service::poll() {
    take_frames();
    take_notices();
    if (!ended()) {
        distributor_.turn_away(producer_->is_cut_off());
    }
    if (const std::optional<std::string> cause = fault();
        !ended() && std::exchange(had_fault_, cause.has_value()) != had_fault_) {
        log_event(cause ? spdlog::level::err : spdlog::level::info,
                  cause ? "cluster_fault" : "cluster_mended",
                  cause.value_or("the timeline is going on again"));
    }
    distributor_.poll(now());
    if (recorder_ && phase_ != Phase::ended) {
        recorder_->poll();
    }
    if (phase_ == Phase::waiting && distributor_.joined() >= settings_.wait_for_viewers) {
        phase_ = Phase::running;
    }
}

void Service::tick() {
    if (!fault()) { // or else the timeline stands still, so that nothing piles up
        run_tick();
    }
}

void Service::run_tick() {
    const Instant start = now();
    const bool has_ticked = producer_->tick();
    report_outcomes();
    take_frames();
    note_work(start);
    if (!has_ticked || open_tick() > settings_.last_tick.value_or(limits::last_tick)) {
        finish(Producer::Ending::closed);
    } else if (on_tick) {
        on_tick();
    }
}

void Service::note_work(Instant start) {
    const std::chrono::duration<double> work = now() - start;
    overload_.note_tick(work);
    tick_times_.add(work.count());
}

void Service::report_outcomes() {
    auto [followed, failures] = producer_->take_outcomes();
    commands_.accepted += followed;
    std::ranges::move(authority_ != nullptr ? authority_->take_failures() : Warnings(),
                      std::back_inserter(failures));
    std::ranges::for_each(failures, [this](const std::string& cause) { report_failure(cause); });
}

void Service::take_frames() {
    if (producer_->has_clock()) {
        while (std::optional<Frame> frame = next_frame()) {
            publish(*frame);
        }
    } else {
        relay_frames();
    }
    if (const std::optional<Producer::Ending> ending = producer_->ending()) {
        end_timeline(*ending);
    }
    call_back_waiters();
}

void Service::relay_frames() {
    const Instant start = now();
    int taken = 0;
    while (std::optional<Frame> frame = taken < most_frames_relayed ? next_frame() : std::nullopt) {
        ++taken;
        publish(*frame);
        if (frame->tick >= settings_.last_tick.value_or(limits::last_tick)) {
            producer_->finish(Producer::Ending::closed);
        }
    }
    if (taken != 0) {
        distributor_.poll(now());
        note_work(start);
    }
}

std::optional<Frame> Service::next_frame() {
    return phase_ != Phase::ended ? producer_->take() : std::nullopt;
}

Tick Service::settled() const {
    const std::optional<Tick> last = distributor_.history().tick();
    return last ? *last + 1 : 0;
}

std::optional<std::string> Service::doubt() const {
    const std::optional<std::string> cause = fault();
    return cause || phase_ != Phase::ended ? cause : "the authority has stopped";
}

void Service::when_settled(std::function<void(const std::optional<std::string>&)> callback) {
    if (settles_late()) {
        waiters_.emplace(open_tick(), std::move(callback));
    } else {
        callback(std::nullopt);
    }
}

void Service::call_back_waiters() {
    const std::optional<std::string> cause = waiters_.empty() ? std::nullopt : doubt();
    while (!waiters_.empty() && (cause || waiters_.begin()->first < settled())) {
        const auto waiter = waiters_.extract(waiters_.begin());
        waiter.mapped()(waiter.key() < settled() ? std::nullopt : cause);
    }
}

Tick Service::advance(const std::function<void(Tick)>& on_closing) {
    if (!settings_.driven) {
        throw Error("this server ticks by its own clock; start it with --driven, or `driven` in its "
                    "settings, for the game to do so");
    }
    if (phase_ != Phase::running) {
        throw Error(ended() ? "the timeline has ended" : "the server is waiting for viewers");
    }
    check_tick(open_tick());
    if (on_closing) {
        on_closing(open_tick());
    }
    run_tick();
    return open_tick() - 1;
}

void Service::check_tick(Tick tick) const {
    if (ended()) {
        throw Error("the timeline has ended");
    }
    if (const std::optional<std::string> cause = fault()) {
        throw Unavailable(*cause + ", so the server takes no commands for now");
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
        throw Error(settings_.cluster ? "this is an edge; commands go to the world's authority"
                                      : "the server is broadcasting a log, so it takes no commands");
    }
    return *authority_;
}

Accepted Service::submit(Command command, Tick tick, Provenance origin,
                         std::optional<Instant> batch_began) try {
    Authority& taker = authority();
    Accepted accepted{std::max(tick, open_tick())};
    if (origin.owner != host_owner || ended()) {
        check_tick(accepted.tick);
        check_priority(command, accepted.tick);
    }
    if (batch_began && !ends_something(command) && now() - *batch_began > longest_work_at_once) {
        throw Overloaded("the batch has held up the server for a second; send the rest in another");
    }
    if (accepted.tick == open_tick()) {
        accepted.warnings = taker.apply(command, origin);
    } else {
        taker.schedule(accepted.tick, std::move(command), origin);
    }
    ++commands_.accepted;
    return accepted;
} catch (const Overloaded& error) {
    if (origin.owner != host_owner) { // the host's was accepted at the call, so it counts as failed
        ++commands_.overloaded;
        log_event(spdlog::level::warn, "overloaded", error.what());
    }
    throw;
}

void Service::report_failure(const std::string& cause) {
    ++commands_.failed;
    log_event(spdlog::level::warn, "command_failed", cause);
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

std::size_t Service::release_handles(Owner owner) {
    return authority_ != nullptr && !ended() ? authority_->release_handles(owner) : 0;
}

bool Service::kick(const std::string& viewer, const std::string& reason) {
    if (viewer.empty()) {
        throw Error("a viewer is kicked by its name, which cannot be empty");
    }
    // In a cluster its answer then waits as a command's does, but not for a driven game that has paused.
    commands_.accepted += settles_late() && !settings_.driven ? 1 : 0;
    return distributor_.kick(viewer, reason) != 0;
}

std::string Service::mint(Claims claims, std::chrono::seconds lifetime) const {
    if (!settings_.admission.token_key) {
        throw Error("the server has no token key; start it with --token-key FILE");
    }
    claims.issued = std::max(unix_time_now(), distributor_.admission().earliest_issue(claims.viewer));
    claims.expires = claims.issued + lifetime.count();
    return mint_token(claims, *settings_.admission.token_key);
}

SightAnswer Service::sight(const Position& from, const Position& to, const SightSettings& asked) const {
    if (settings_.cluster) {
        require_only_world(asked.world, settings_.cluster->world);
    }
    return sight_history_.ask({checked_position(from), checked_position(to)},
                              settings_.cluster ? settings_.cluster->world : asked.world, asked.viewer,
                              asked.tick);
}

void Service::stop() {
    // A command that was answered with "ok" belongs to the open tick, and must not be lost with it.
    if (!ended() && authority_ != nullptr && (authority_->has_commands() || settles_late())) {
        producer_->tick();
        report_outcomes();
    }
    finish(Producer::Ending::left);
    stopped_ = stopped_.value_or(now());
}

void Service::finish(Producer::Ending ending) {
    if (!ended()) {
        phase_ = Phase::finishing;
        producer_->finish(ending);
        take_frames();
    }
}

void Service::check() const {
    if (const std::optional<std::string> trouble = recorder_ ? recorder_->trouble() : std::nullopt) {
        throw Error(Location::of_file(settings_.record->string()),
                    "the recording is incomplete: " + *trouble);
    }
    producer_->check();
}

std::chrono::duration<double> Service::period() const {
    return std::chrono::duration<double>(1 / (opening_.tick_rate * opening_.speed));
}

Tick Service::open_tick() const {
    return authority_ != nullptr ? authority_->open_tick() : settled();
}

bool Service::finished() const {
    return distributor_.finished() || (stopped_ && now() - *stopped_ >= longest_shutdown);
}

ServerStats Service::stats() const {
    ServerStats stats{.tick = open_tick(),
                      .on_the_clock = on_the_clock(),
                      .ended = ended(),
                      .recording_failed = recorder_ && recorder_->trouble(),
                      .cluster_fault = fault(),
                      .unsettled = open_tick() - settled(),
                      .emitters = distributor_.history().size(),
                      .scheduled = authority_ != nullptr ? authority_->scheduled() : 0,
                      .connected = distributor_.joined(),
                      .load = overload_.load(),
                      .least_priority = overload_.least_priority(0),
                      .cpu_seconds = std::chrono::duration<double>(thread_cpu_time()).count(),
                      .tick_times = tick_times_,
                      .commands = commands_,
                      .distributor = distributor_.counters(),
                      .recording_trouble = recorder_ ? recorder_->trouble() : std::nullopt,
                      .unrecorded_ticks = recorder_ ? recorder_->lost_ticks() : 0,
                      .state_bytes = authority_ != nullptr ? authority_->budget().bytes() : 0};
    if (count_more) {
        count_more(stats);
    }
    return stats;
}

void Service::publish(Frame& frame) {
    // The terms of a server that broadcasts a log override the log's. An edge's come first, for the game to
    // override.
    if (const auto is_terms = [](const Entry& entry) { return std::holds_alternative<Terms>(entry); };
        authority_ == nullptr && !settings_.terms.settings.empty() &&
        (frame.fresh || (settings_.replay && std::ranges::any_of(frame.entries, is_terms)))) {
        frame.entries.emplace(settings_.replay ? frame.entries.end() : frame.entries.begin(),
                              settings_.terms);
    }
    if (opening_.started == 0) {
        opening_.started = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
        distributor_.set_started(opening_.started, now());
    }
    producer_->has_clock() ? distributor_.publish(frame, now()) : distributor_.write(frame, now());
    if (recorder_) {
        recorder_->write(frame, distributor_.history(), opening_);
    }
}

void Service::end_timeline(Producer::Ending ending) {
    if (std::exchange(phase_, Phase::ended) == Phase::ended) {
        return;
    }
    const bool is_closed = ending == Producer::Ending::closed;
    if (is_closed && authority_ != nullptr && authority_->scheduled() != 0) {
        log_event(spdlog::level::warn, "commands_cut_off",
                  fmt::format("the timeline ends before the ticks of {} commands", authority_->scheduled()));
    }
    is_closed ? distributor_.close(now()) : distributor_.turn_away_for_good();
    if (recorder_) {
        recorder_->close();
    }
    if (on_tick) {
        on_tick();
    }
}

} // namespace sparkwire
