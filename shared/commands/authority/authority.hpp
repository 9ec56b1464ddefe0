// Turns commands into a timeline. It validates them, rounds their numbers once, and stamps them with a tick,
// an id and a seed. It simulates nothing.
#pragma once

#include "shared/commands/authority/handles.hpp"
#include "shared/commands/authority/lingering_emitters.hpp"
#include "shared/commands/authority/pins.hpp"
#include "shared/commands/authority/viewer_records.hpp"
#include "shared/commands/authority/world_objects.hpp"
#include "shared/simulation/particles/definitions.hpp"

#include <chrono>
#include <set>
#include <unordered_map>

namespace sparkwire {

struct Preparation;

class Authority {
public:
    /// Effects that are used go from `catalogue` into `assets`; both must outlive this. Seeds that commands
    /// leave out are derived from `seed`.
    Authority(Catalogue& catalogue, Assets& assets, std::uint64_t seed);
    Authority(const Authority&) = delete;
    Authority& operator=(const Authority&) = delete;

    /// Adds a command to the open tick, and returns what was odd about it. Throws an Error, which names no
    /// place, if the command cannot be followed; no emitter or block has changed then. The Error
    /// is an `Overloaded` if the tick or the timeline is full.
    Warnings apply(const Command& command, Provenance origin = {});

    /// Keeps a command for a later tick, and room for it there. Throws an Error if it names no usable effect
    /// or mesh, or an `Overloaded` if there is no room; whatever else is wrong with it shows when its tick
    /// opens.
    void schedule(Tick tick, Command command, Provenance origin = {});

    /// Null unless `command` plays a model in a way that may not have been compiled yet, or names a mesh that
    /// has not been read. To spare the tick, run the result on another thread, and give it to `take` before
    /// following the command.
    [[nodiscard]] std::shared_ptr<Preparation> preparation_for(const Command& command) const;
    void take(const Preparation& preparation);

    EncodedMesh collider_mesh(const Json& name) { return catalogue_.collider_mesh(name); }

    /// Puts what a viewer's token allows on the timeline. Throws an Error if no reader would take it.
    void note_grant(const ViewerGrant& given);

    /// The catalogue's files have been read, or read again. Returns what is odd about that.
    Warnings note_reload();

    /// Once the commands that were scheduled for a tick have taken this long, the rest wait for the next.
    std::optional<std::chrono::steady_clock::duration> longest_scheduled_work;

    [[nodiscard]] StateBudget& budget() { return budget_; }
    [[nodiscard]] const StateBudget& budget() const { return budget_; }

    /// Those that count against the limit of the open tick, or of a later one.
    [[nodiscard]] std::size_t commands_in(Tick tick) const;

    /// The `precedence` of the effect which a command would play, if playing it is all that the command does.
    std::optional<unsigned> priority_of(const Command& command);

    [[nodiscard]] Handles handles(Owner owner) const;

    /// Stops, closes and releases an owner's handles, and returns how many there were. Of its scheduled
    /// commands, only events stay.
    std::size_t release_handles(Owner owner);

    /// Told the id of each of the host's handles that a `clear` has ended.
    std::function<void(const std::string& id)> on_cleared;

    /// Why scheduled commands have failed since the last call.
    Warnings take_failures() { return std::exchange(failures_, {}); }

    [[nodiscard]] std::size_t scheduled() const { return scheduled_.size(); }
    [[nodiscard]] Tick open_tick() const { return frame_.tick; }
    [[nodiscard]] bool has_commands() const { return !frame_.entries.empty(); }

    /// Returns the open tick's frame, and opens the next.
    Frame close_tick();

    /// Opens `tick`, if it is later than the open one, and throws away the entries so far. For dry runs.
    void skip_to(Tick tick);

    // For a cluster.

    /// From now on the authority serves only this world, and records its failover state.
    void serve_only(const std::string& world);

    /// Others may write in it too. What they write belongs to the open tick.
    [[nodiscard]] FailoverState& failover_state() { return failover_state_; }

    /// What the last tick to close had changed in that.
    FailoverRecords take_failover_records() { return std::exchange(closed_records_, {}); }

    /// Carries on after `snapshot`, a fresh frame with every `Define` so far, whose effects and textures
    /// are in `assets`. It must have followed no command. Returns what could not be taken up again.
    Warnings resume(const Frame& snapshot, const Assets& assets, const FailoverRecords& failover_records);

private:
    struct Anchor {
        Id id = 0;
        Place place;
        std::string world;
        std::set<std::string> followers; ///< ids of the running emitters on it
        bool implied = false; ///< lets `move` reach the emitter of the same id, which follows no other
        Attitude attitude;
        std::optional<std::uint64_t> entity;
        Owner owner = no_owner;

        Tick path_ticks = 0;              ///< the longest that any emitter on it keeps a sample
        Sample before{limits::last_tick}; ///< where it was in the tick before its last sample
        std::size_t sample_bytes = 0;     ///< reserved for that sample
        RecentBytes samples;

        std::set<std::string> aimers;    ///< ids of the running emitters whose target it is
        std::optional<Tick> aimed_until; ///< the last tick in which an event may have it as its target

        [[nodiscard]] bool is_target(Tick tick) const { return !aimers.empty() || aimed_until >= tick; }
    };
    struct Running {
        Start start; ///< with its latest arguments and extent
        std::string anchor;
        EmitCommand command; ///< with its latest parameters
        std::shared_ptr<LiveEmitter> live;
        Owner owner = no_owner;
        std::string text;
        std::optional<VersionKey> unplayed; ///< as in its `ResolvedEffect`
        std::unique_ptr<EmitterParameters> parameters;
        /// It stopped when its anchor changed world, or its target was lost.
        bool is_left_behind = false;
        /// The id of the anchor that is its target. Once that is released, `start.target` has no anchor.
        std::optional<std::string> target;
    };

    /// An emitter of the open tick that may be the first of its version that everyone in its world sees.
    struct FirstPlay {
        VersionKey version;
        std::string world;
        std::shared_ptr<LiveEmitter> emitter;
    };

    struct Scheduled {
        Command command;
        Owner owner = no_owner;
        std::string text;
        std::uint64_t number = 0;
        /// For an event whose delay has begun. "audience" on its anchor changes it.
        std::optional<AudienceRef> audience;
        std::uint64_t essential_particles = 0; ///< that such an event keeps room for
        StateBudget::Reservation room;
    };
    using Schedule = std::multimap<Tick, Scheduled>;

    void start_afresh();
    Warnings follow(const Command& command, Provenance origin);

    void run(const EmitCommand& command, Warnings& warnings);
    void run(const StartCommand& command, Warnings& warnings);
    void run(const StopCommand& command, Warnings& warnings);
    void run(const SetCommand& command, Warnings& warnings);
    void run(const AnimateCommand& command, Warnings& warnings);
    void run(const BurstCommand& command, Warnings& warnings);
    void run(const MoveCommand& command, Warnings& warnings);
    void run(const ReleaseCommand& command, Warnings& warnings);
    void run(const RemoveCommand& command, Warnings& warnings);
    void run(const AudienceCommand& command, Warnings& warnings);
    void run(const DefineCommand& command, Warnings& warnings);
    void run(const Terms& command, Warnings& /*warnings*/) { viewers_->amend(command); }
    void run(const PinCommand& command, Warnings& warnings);
    void run(const UnpinCommand& command, Warnings& /*warnings*/) { pins_->unpin(command.viewer); }
    void run(const Marker& command, Warnings& /*warnings*/) { frame_.entries.emplace_back(command); }
    void run(const BlockCommand& command, Warnings& warnings);
    void run(const EditCommand& command, Warnings& warnings) { world_editor_->edit(command, warnings); }
    void run(const PlaceCommand& command, Warnings& warnings) { world_editor_->place(command, warnings); }
    void run(const CarveCommand& command, Warnings& warnings);
    void run(const BreakCommand& command, Warnings& warnings);
    void run(const AttractorCommand& command, Warnings& warnings);
    void run(const ColliderCommand& command, Warnings& warnings);
    void run(const CloseCommand& command, Warnings& /*warnings*/) { objects_->close(command.id); }
    void run(const ClearCommand& command, Warnings& warnings);
    void run(const RestoreCommand& command, Warnings& warnings);
    void run(const GapCommand& command, Warnings& warnings);

    /// Everything about an emitter. This is the last step of a command that can fail.
    Running describe(const EmitCommand& command, const AudienceRef& audience, bool once, Warnings& warnings);
    void emit(const EmitCommand& command, const AudienceRef& audience, Warnings& warnings);
    void begin(const Running& emitter, const EmitCommand& command);
    /// Reserves room for the path and the audience changes of a history that is already on the timeline.
    void reserve_past(const EmitterHistory& history, const EffectLoad& load);
    /// Keeps the effect, the audience and room for an emitter.
    std::shared_ptr<LiveEmitter> make_live(const Start& start, std::shared_ptr<const EffectVersion> version,
                                           const AudienceRef& audience);
    /// Reserves room for a change to an emitter, for as long as its history may have that.
    void reserve_change(LiveEmitter& emitter, Tick tick, const Load& load);
    void keep_until(Tick last, std::shared_ptr<const void> used);
    /// Stops a running emitter, and lets it linger.
    void stop(const std::string& id);
    /// Frees a running emitter's id, with no entry.
    Running take_running(const std::string& id);
    /// It has births in so many more ticks.
    void let_linger(const std::set<std::string>& names, const std::shared_ptr<LiveEmitter>& emitter,
                    Tick ticks);

    /// False if the world had none.
    bool clear_emitters(const std::string& world);
    void clear_delayed_events(const std::string& world);
    void clear_anchors(const std::string& world, Warnings& warnings);

    /// The running emitters that `name` stands for. Throws an Error if it stands for nothing at all.
    [[nodiscard]] std::set<std::string> running_under(const std::string& name) const;
    void change_world(Anchor& anchor, const std::string& world, const Place& place);
    /// Stops a running emitter, and begins it afresh from its anchors if it can go on.
    void restart(const std::string& id);

    /// Puts the start's target on the anchor that the command names, if it names one.
    void aim(const EmitCommand& command, Start& start, Warnings& warnings);
    /// Null unless the emitter's target is an anchor, and that has not been released.
    Anchor* target_of(const Running& emitter);
    /// Its target is an anchor that has been released, or is in another world.
    [[nodiscard]] bool has_lost_target(const Running& emitter) const;
    [[nodiscard]] bool has_lost_target(const EmitCommand& event) const;
    void release_aimers(const std::string& anchor);

    /// What moving an anchor there would add.
    [[nodiscard]] Load load_of_move(const std::string& name, const Anchor& anchor,
                                    const Sample& sample) const;
    Running& running_named(const std::string& id);
    Anchor& anchor_named(const std::string& id);
    std::optional<AnchorPose> pose_of(const std::optional<std::string>& anchor);
    void require_room_for_anchor() const;
    [[nodiscard]] Id next_emitter() const;

    /// Follows what was scheduled for the open tick. `memory` is the closed one's.
    void begin_tick(Tick memory);
    [[nodiscard]] Tick ticks_of_delay(const EmitCommand& command) const;
    void require_room_in(Tick tick) const;
    void keep_for_later(Tick tick, Scheduled scheduled);
    Schedule::iterator list(Tick tick, Scheduled scheduled);
    Scheduled unlist(Schedule::iterator listed);
    [[nodiscard]] std::vector<Schedule::iterator> delayed_on(const std::string& anchor) const;
    void follow_due(const Scheduled& scheduled);

    // Each saves one object in the failover state, or erases it if the object is gone.
    void note_anchor(const std::string& id);
    void note_emitter(const std::string& id);
    void note_parameters(const std::string& id);
    void note_counters();
    void note_text(std::string_view kind, const std::string& name);

    void note_scheduled(Schedule::iterator listed);
    void resume_names(const FailoverRecords& failover_records, Warnings& warnings);
    using Effects = std::map<EffectNumber, std::shared_ptr<const EffectVersion>>;
    void resume_emitters(const Frame& snapshot, const FailoverRecords& failover_records,
                         const Effects& effects);
    void resume_parameters(const Frame& snapshot, const FailoverRecords& failover_records);
    void resume_schedule(const FailoverRecords& failover_records, Warnings& warnings);

    // What keeps room, an audience or an effect in use comes after what it has that from.
    Catalogue& catalogue_;
    Assets& assets_;
    std::set<std::pair<std::string, AnimationChoice>> compiled_models_; ///< that `take` has been given
    BlockTypeTable blocks_{catalogue_};
    EffectTable effect_table_{catalogue_, blocks_, assets_};
    std::uint32_t seed_;
    Frame frame_{.fresh = true};
    FailoverState failover_state_;
    FailoverRecords closed_records_;
    std::optional<std::string> only_world_;
    StateBudget budget_{frame_, [this] {
                            return world_editor_->stored_bytes() + effect_table_.stored_bytes() +
                                   failover_state_.bytes();
                        }};
    AudienceTable audiences_{budget_, failover_state_};
    // A gap in a dumped log makes these anew.
    std::optional<WorldEditor> world_editor_;
    std::optional<WorldObjects> objects_;
    std::optional<ViewerRecords> viewers_;
    std::optional<Pins> pins_;
    std::optional<LingeringEmitters> lingering_;

    std::size_t commands_ = 0; ///< in the open tick
    Provenance origin_;        ///< of the command that is being followed
    bool is_due_ = false;      ///< that command was accepted in an earlier tick
    Id last_emitter_ = 0;
    Id last_anchor_ = 0;
    std::unordered_map<std::string, Anchor> anchors_;
    std::unordered_map<std::string, Running> running_;
    std::map<Tick, std::vector<std::shared_ptr<const void>>> in_use_;  ///< by the last tick in which each is
    std::map<Tick, std::vector<std::shared_ptr<LiveEmitter>>> ending_; ///< the same, for emitters
    std::vector<FirstPlay> first_plays_;
    std::set<Id> replaced_; ///< in the open tick
    /// The same, by anchor: of emitters' paths, and of targets'.
    std::map<Id, std::pair<std::size_t, std::size_t>> replaced_samples_;

    std::uint64_t last_scheduled_ = 0;
    Schedule scheduled_;
    std::map<std::pair<std::string, std::uint64_t>, Schedule::iterator> delayed_; ///< by anchor and number
    std::map<Tick, std::size_t> reserved_; ///< room for commands in later ticks
    Warnings failures_;
};

} // namespace sparkwire
