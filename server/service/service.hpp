// All that a server does for a game, whether the game calls the library or the control port. It has no socket
// and no timer, and belongs to one thread.
#pragma once

#include "server/producer/producer.hpp"
#include "server/recorder/recorder.hpp"
#include "server/service/overload.hpp"
#include "server/service/sight_history.hpp"
#include "server/service/stats.hpp"
#include "server/viewers/distributor.hpp"
#include "sparkwire/sight.hpp"

namespace sparkwire {

struct Accepted {
    Tick tick = 0; ///< at which the command takes effect
    Warnings warnings;
};

class Service {
public:
    using ReadClock = std::function<Instant()>;

    /// `post` is needed only to watch files, and in a cluster. Throws an Error if the settings cannot be
    /// used.
    Service(ServerSettings settings, const Post& post, ReadClock clock);

    /// Told why a command that was accepted has failed.
    std::function<void(const std::string& cause)> on_failure;

    /// Called once each tick has closed, and once the timeline has ended.
    std::function<void()> on_tick;

    /// Adds the counters of what is in front of the service.
    std::function<void(ServerStats&)> count_more;

    /// Creates the log, if there is to be one. Throws an Error if it cannot.
    void open_log();

    /// Lets ticks begin once enough viewers have joined, and sees to viewers. Call it every few milliseconds.
    void poll();

    /// Closes the open tick, and sends and records it. Call it each `period` while `on_the_clock`.
    void tick();

    /// A tick that the game asks for. Returns its number, or throws an Error if there cannot be one.
    /// `on_closing` is called with that number once it is sure, while the tick is still open.
    Tick advance(const std::function<void(Tick)>& on_closing = {});

    /// Applies a command at `tick`, or at the open one if that is later. Throws an Error to refuse it, which
    /// is an `Overloaded` if nothing is wrong with the command. One of a batch is given when that began.
    /// The host's own were given their room at the call, so load and a cluster's faults do not refuse them.
    Accepted submit(Command command, Tick tick, Provenance origin,
                    std::optional<Instant> batch_began = std::nullopt);

    /// Why no command can be taken for now, which is only ever so in a cluster.
    [[nodiscard]] std::optional<std::string> fault() const { return producer_->fault(); }

    /// In a cluster a command is safe only once its tick has settled. Elsewhere there is no failover state,
    /// and it is safe once it has been accepted.
    [[nodiscard]] bool settles_late() const {
        return authority_ != nullptr && authority_->failover_state().is_open();
    }

    /// How many ticks must have settled before a command that comes now is safe.
    [[nodiscard]] Tick ticks_to_settle() const { return settles_late() ? open_tick() + 1 : 0; }

    /// How many ticks have settled.
    [[nodiscard]] Tick settled() const;

    /// Why those that have not may never do so.
    [[nodiscard]] std::optional<std::string> doubt() const;

    /// Calls back once the open tick has settled, or with the `doubt` that it will.
    void when_settled(std::function<void(const std::optional<std::string>& doubt)> callback);

    /// For what the control port must hand down to a successor, and what a predecessor handed down to it.
    [[nodiscard]] FailoverState& failover_state() {
        return authority_ != nullptr ? authority_->failover_state() : no_failover_state_;
    }
    [[nodiscard]] FailoverRecords take_inherited_records() { return producer_->take_inherited_records(); }

    /// Counts and logs the failure of a command that was accepted.
    void report_failure(const std::string& cause);

    /// Of the effect or the model that `command` names. Throws an Error if there is no such thing.
    unsigned priority_of(const EmitCommand& command);

    /// Each is as in `Authority`.
    [[nodiscard]] std::shared_ptr<Preparation> preparation_for(const Command& command) const {
        return authority_ != nullptr ? authority_->preparation_for(command) : nullptr;
    }
    EncodedMesh collider_mesh(const Json& name) { return authority().collider_mesh(name); }
    void take(const Preparation& preparation) { authority().take(preparation); }

    [[nodiscard]] Handles handles(Owner owner) const;

    /// As `Authority::on_cleared`.
    void on_cleared(std::function<void(const std::string& id)> tell) {
        if (authority_ != nullptr) {
            authority_->on_cleared = std::move(tell);
        }
    }

    /// Ends each of an owner's handles, and returns how many there were.
    std::size_t release_handles(Owner owner);

    /// True if the viewer was connected to this server. Throws an Error if the kick cannot be kept.
    bool kick(const std::string& viewer, const std::string& reason);

    /// `claims` are given their times. Safe from any thread. Throws an Error if there is no token key.
    [[nodiscard]] std::string mint(Claims claims, std::chrono::seconds lifetime) const;

    /// Safe from any thread. Throws an Error if the question cannot be answered.
    [[nodiscard]] SightAnswer sight(const Position& from, const Position& to,
                                    const SightSettings& asked) const;

    /// Ends the timeline with the commands that the open tick has, and gives viewers a little time to finish.
    void stop();

    /// Throws an Error if the recording failed, the log that was broadcast is damaged, or it lost its place
    /// in a cluster.
    void check() const;

    [[nodiscard]] Instant now() const { return clock_(); }
    [[nodiscard]] const ServerSettings& settings() const { return settings_; }
    [[nodiscard]] std::uint32_t tick_rate() const { return opening_.tick_rate; }
    [[nodiscard]] std::chrono::duration<double> period() const;
    [[nodiscard]] Tick open_tick() const;
    [[nodiscard]] bool on_the_clock() const {
        return phase_ == Phase::running && !settings_.driven && producer_->has_clock();
    }
    /// It takes no more commands.
    [[nodiscard]] bool ended() const { return phase_ >= Phase::finishing; }
    /// It has ended, and has no more to do for any viewer.
    [[nodiscard]] bool finished() const;
    [[nodiscard]] ServerStats stats() const;
    [[nodiscard]] Distributor& distributor() { return distributor_; }
    [[nodiscard]] const Assets& assets() const { return producer_->assets(); }
    [[nodiscard]] const Admission& admission() const { return distributor_.admission(); }
    [[nodiscard]] const OverloadPolicy& overload() const { return overload_; }
    [[nodiscard]] CommandCounters& command_counters() { return commands_; }

private:
    enum class Phase : std::uint8_t { waiting, running, finishing, ended };

    /// Throws an Error if there is none.
    [[nodiscard]] Authority& authority() const;
    void check_tick(Tick tick) const;
    void check_priority(const Command& command, Tick tick) const;
    /// Publishes the frames that have settled, and ends once there will be no more.
    void take_frames();

    /// An edge cannot slow the timeline down. So one that is behind sends several ticks together, which costs
    /// little more than one, and catches up.
    void relay_frames();
    std::optional<Frame> next_frame();
    void take_notices();
    /// Puts what a token allows on the timeline, so that a log shows its viewer the same.
    void note_grant(const ViewerNotice& notice);
    void run_tick();
    void publish(Frame& frame);
    void note_work(Instant start);
    void report_outcomes();
    void finish(Producer::Ending ending);
    void end_timeline(Producer::Ending ending);
    void call_back_waiters();

    ServerSettings settings_;
    ReadClock clock_;
    std::optional<LogEnd> recorded_; ///< by an earlier run, if this one goes on from there
    std::unique_ptr<Producer> producer_;
    Authority* authority_ = producer_->authority();
    Opening opening_;
    Distributor distributor_{producer_->assets(), opening_, settings_.admission, settings_.threads};
    SightHistory sight_history_{distributor_.history(), opening_.tick_rate};
    /// A server that is asked to run faster than it can is not overloaded, only slower than was asked.
    OverloadPolicy overload_{period() * std::max(opening_.speed, 1.0)};
    std::optional<Recorder> recorder_;
    FailoverState no_failover_state_;
    std::multimap<Tick, std::function<void(const std::optional<std::string>&)>> waiters_; ///< by tick
    bool had_fault_ = false;
    Phase phase_ = Phase::waiting;
    std::optional<Instant> stopped_;
    TickTimes tick_times_;
    CommandCounters commands_;
};

} // namespace sparkwire
