// Turns commands into a timeline. It validates them, rounds their numbers once, and stamps them with a tick,
// an id and a seed. It simulates nothing.
#pragma once

#include "shared/authority/handles.hpp"
#include "shared/authority/landscape.hpp"
#include "shared/authority/pins.hpp"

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
    Warnings apply(const Command& command, Owner owner = no_owner);

    /// Keeps a command for a later tick, and room for it there. Throws an Error if it names no usable effect,
    /// or an `Overloaded` if there is no room; whatever else is wrong with it shows when its tick opens.
    void schedule(Tick tick, Command command, Owner owner = no_owner);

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
    };
    struct Scheduled {
        Command command;
        Owner owner = no_owner;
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
    void run(const DefineCommand& command, Warnings& warnings) { warnings = repertoire_.define(command); }
    void run(const Terms& command, Warnings& warnings);
    void run(const PinCommand& command, Warnings& warnings);
    void run(const UnpinCommand& command, Warnings& warnings);
    void run(const Marker& command, Warnings& /*warnings*/) { frame_.entries.emplace_back(command); }
    void run(const BlockCommand& command, Warnings& warnings) { landscape_->define(command, warnings); }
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

    Catalogue& catalogue_;
    Assets& assets_;
    BlockBook blocks_{catalogue_};
    Repertoire repertoire_{catalogue_, blocks_, assets_};
    std::uint32_t seed_;
    Frame frame_{.fresh = true};
    std::optional<Landscape> landscape_{std::in_place, catalogue_, blocks_, repertoire_, assets_, frame_};
    std::size_t commands_ = 0; ///< in the open tick
    Owner owner_ = no_owner;   ///< of the command that is being followed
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
