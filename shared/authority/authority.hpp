// Turns commands into a timeline. It validates them, rounds their numbers once, and stamps them with a tick,
// an id and a seed. It simulates nothing.
#pragma once

#include "shared/authority/handles.hpp"
#include "shared/authority/landscape.hpp"
#include "shared/authority/pins.hpp"
#include "shared/simulation/definitions.hpp"

#include <set>
#include <unordered_map>

namespace sparkwire {

class Authority {
public:
    /// Effects that are used go from `catalogue` into `assets`; both must outlive this. Seeds that commands
    /// leave out are derived from `seed`.
    Authority(Catalogue& catalogue, Assets& assets, std::uint64_t seed);
    Authority(const Authority&) = delete;
    Authority& operator=(const Authority&) = delete;

    /// Adds a command to the open tick, and returns what was odd about it. Throws an Error, which names no
    /// place, if the command cannot be followed; no emitter or block has changed then. The Error
    /// is an `Overloaded` if the tick is full.
    Warnings apply(const Command& command, Provenance origin = {});

    /// Keeps a command for a later tick, and room for it there. Throws an Error if it names no usable effect,
    /// or an `Overloaded` if there is no room; whatever else is wrong with it shows when its tick opens.
    void schedule(Tick tick, Command command, Provenance origin = {});

    /// Those that count against the limit of the open tick, or of a later one.
    [[nodiscard]] std::size_t commands_in(Tick tick) const;

    /// That of the effect which a command would play, if playing it is all that the command does.
    std::optional<unsigned> priority_of(const Command& command);

    [[nodiscard]] Handles handles(Owner owner) const;

    /// Stops, closes and releases an owner's handles, and returns how many there were. Of its scheduled
    /// commands, only events stay.
    std::size_t dismiss(Owner owner);

    /// Why scheduled commands have failed since the last call.
    Warnings take_failures() { return std::exchange(failures_, {}); }

    [[nodiscard]] std::size_t scheduled() const { return scheduled_.size(); }
    [[nodiscard]] Tick open_tick() const { return frame_.tick; }
    [[nodiscard]] bool has_commands() const { return !frame_.entries.empty(); }

    /// Returns the open tick's frame, and opens the next.
    Frame close_tick();

    /// Opens `tick`, if it is later than the open one, and throws away the entries so far. For rehearsals.
    void skip_to(Tick tick);

    // For a cluster.

    /// From now on it answers for this world alone, and keeps a notebook.
    void serve_only(const std::string& world);

    /// Others may write in it too. What they write belongs to the open tick.
    [[nodiscard]] Notebook& notebook() { return notebook_; }

    /// What the last tick to close had changed in that.
    Memos take_memos() { return std::exchange(closed_memos_, {}); }

    /// Carries on after `snapshot`, a fresh frame with every `Define` so far, whose effects and textures
    /// are in `assets`. It must have followed no command. Returns what could not be taken up again.
    Warnings resume(const Frame& snapshot, const Assets& assets, const Memos& memos);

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
    };
    struct Running {
        Start start;
        std::string anchor;
        EmitCommand command;
        std::shared_ptr<const CompiledEffect> effect;
        Owner owner = no_owner;
        std::string text;
    };
    struct Scheduled {
        Command command;
        Owner owner = no_owner;
        std::string text;
        std::uint64_t number = 0;
    };
    /// An emitter that is not running, but may have particles and can still be named.
    struct Lingering {
        Id id = 0;
        Id anchor = 0;
        bool trails = false;
    };
    using Lingerers = std::multimap<std::string, Lingering>;

    void run(const EmitCommand& command, Warnings& warnings);
    void run(const StartCommand& command, Warnings& warnings);
    void run(const StopCommand& command, Warnings& warnings);
    void run(const BurstCommand& command, Warnings& warnings);
    void run(const MoveCommand& command, Warnings& warnings);
    void run(const ReleaseCommand& command, Warnings& warnings);
    void run(const RemoveCommand& command, Warnings& warnings);
    void run(const AudienceCommand& command, Warnings& warnings);
    void run(const DefineCommand& command, Warnings& warnings);
    void run(const Terms& command, Warnings& warnings);
    void run(const PinCommand& command, Warnings& warnings);
    void run(const UnpinCommand& command, Warnings& warnings);
    void run(const Marker& command, Warnings& /*warnings*/) { frame_.entries.emplace_back(command); }
    void run(const BlockCommand& command, Warnings& warnings);
    void run(const EditCommand& command, Warnings& warnings) { landscape_->edit(command, warnings); }
    void run(const PlaceCommand& command, Warnings& warnings) { landscape_->place(command, warnings); }
    void run(const CarveCommand& command, Warnings& warnings);
    void run(const BreakCommand& command, Warnings& warnings);
    void run(const AttractorCommand& command, Warnings& warnings);
    void run(const CloseCommand& command, Warnings& /*warnings*/) { landscape_->close(command.id); }
    void run(const RestoreCommand& command, Warnings& warnings) { landscape_->restore(command, warnings); }
    void run(const GapCommand& command, Warnings& warnings);

    /// Everything about an emitter. This is the last step of a command that can fail.
    Running describe(const EmitCommand& command, Warnings& warnings);
    void begin(const Start& start, const EmitCommand& command);
    /// Stops a running emitter, and lets it linger.
    void stop(const std::string& id);
    void let_linger(const std::string& name, const Running& emitter, Tick ticks);
    /// The running emitters that `name` stands for. Throws an Error if it stands for nothing at all.
    [[nodiscard]] std::set<std::string> running_under(const std::string& name) const;
    void change_world(Anchor& anchor, const std::string& world, const Place& place);
    Running& running_named(const std::string& id);
    Anchor& anchor_named(const std::string& id);
    void require_room_for_anchor() const;
    [[nodiscard]] Tick ticks_of_delay(const EmitCommand& command) const;

    /// Follows what was scheduled for the open tick. `memory` is the closed one's.
    void begin_tick(Tick memory);
    void keep_for_later(Tick tick, Scheduled scheduled);
    void keep_lingering(const std::string& name, const Lingering& lingering, Tick until);

    // Each writes a thing in the notebook as it now is, or takes it out if it has gone.
    void note_anchor(const std::string& id);
    void note_emitter(const std::string& id);
    void note_counters();
    void note_text(std::string_view kind, const std::string& name);

    void resume_names(const Memos& memos, Warnings& warnings);
    void resume_handles(const Memos& memos, const Definitions& definitions);

    Catalogue& catalogue_;
    Assets& assets_;
    BlockBook blocks_{catalogue_};
    Repertoire repertoire_{catalogue_, blocks_, assets_};
    std::uint32_t seed_;
    Frame frame_{.fresh = true};
    Notebook notebook_;
    Memos closed_memos_;
    std::optional<std::string> only_world_;
    std::optional<Landscape> landscape_{std::in_place, catalogue_, blocks_,  repertoire_,
                                        assets_,       frame_,     notebook_};
    std::size_t commands_ = 0; ///< in the open tick
    Provenance origin_;        ///< of the command that is being followed
    std::uint64_t last_scheduled_ = 0;
    Id last_emitter_ = 0;
    Id last_anchor_ = 0;
    std::unordered_map<std::string, Anchor> anchors_;
    std::unordered_map<std::string, Running> running_;
    Lingerers lingering_; ///< by the id that each had, and by its anchor's
    std::multimap<Tick, Lingerers::iterator> lingering_until_;
    std::set<Id> retold_; ///< in the open tick
    std::set<std::string> viewers_with_terms_;
    Pins pins_;
    std::multimap<Tick, Scheduled> scheduled_;
    std::map<Tick, std::size_t> reserved_; ///< room for commands in later ticks
    Warnings failures_;
};

} // namespace sparkwire
