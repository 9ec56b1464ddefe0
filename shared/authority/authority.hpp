// Turns commands into a timeline. It validates them, rounds their numbers once, and stamps them with a tick,
// an id and a seed. It simulates nothing.
#pragma once

#include "shared/authority/repertoire.hpp"

#include <set>
#include <unordered_map>

namespace sparkwire {

class Authority {
public:
    /// Effects that are used go from `catalogue` into `assets`; both must outlive this. Seeds that commands
    /// leave out are derived from `seed`.
    Authority(Catalogue& catalogue, Assets& assets, std::uint64_t seed);

    /// Adds a command to the open tick, and returns what was odd about it. Throws an Error, which names no
    /// place, if the command cannot be followed; nothing has changed then.
    Warnings apply(const Command& command);

    /// Keeps a command for a later tick. Throws an Error if it names no usable effect or too many are
    /// waiting; whatever else is wrong with it shows when its tick opens.
    void schedule(Tick tick, Command command);

    /// Why scheduled commands have failed since the last call.
    Warnings take_failures() { return std::exchange(failures_, {}); }

    [[nodiscard]] std::size_t scheduled() const { return scheduled_.size(); }
    [[nodiscard]] Tick open_tick() const { return frame_.tick; }
    [[nodiscard]] bool has_commands() const { return commands_ != 0; }

    /// Returns the open tick's frame, and opens the next.
    Frame close_tick();

    /// Opens `tick`, unless it is open, and throws away the entries so far. For rehearsals.
    void skip_to(Tick tick);

private:
    struct Anchor {
        Id id = 0;
        Place place;
        std::string world;
        std::set<std::string> followers; ///< ids of the running emitters on it
        bool implied = false; ///< lets `move` reach the emitter of the same id, which follows no other
    };
    struct Running {
        Start start;
        std::string anchor;
    };

    void run(const EmitCommand& command, Warnings& warnings);
    void run(const StartCommand& command, Warnings& warnings);
    void run(const StopCommand& command, Warnings& warnings);
    void run(const MoveCommand& command, Warnings& warnings);
    void run(const ReleaseCommand& command, Warnings& warnings);

    void run(const RemoveCommand& command, Warnings& warnings);
    void run(const AudienceCommand& command, Warnings& warnings);
    void run(const DefineCommand& command, Warnings& warnings);
    void run(const Terms& command, Warnings& warnings);
    void run(const Marker& command, Warnings& warnings);

    /// Everything about an emitter. This is the last step of a command that can fail.
    Start describe(const EmitCommand& command, Warnings& warnings);
    void begin(const Start& start, const EmitCommand& command);
    /// Forgets a running emitter, and returns its number.
    Id retire(const std::string& id);
    Running& running_named(const std::string& id);
    Anchor& anchor_named(const std::string& id);
    void require_room_for_anchor() const;

    Repertoire repertoire_;
    std::uint32_t seed_;
    Frame frame_{.fresh = true};
    std::size_t commands_ = 0; ///< in the open tick
    Id last_emitter_ = 0;
    Id last_anchor_ = 0;
    std::unordered_map<std::string, Anchor> anchors_;
    std::unordered_map<std::string, Running> running_;
    std::set<Id> retold_; ///< in the open tick
    std::set<std::string> viewers_with_terms_;
    std::multimap<Tick, Command> scheduled_;
    Warnings failures_;
};

} // namespace sparkwire
