// Turns commands into a timeline. It validates them, rounds their numbers once, and stamps them with a tick,
// an id and a seed. It simulates nothing.
#pragma once

#include "shared/authority/command.hpp"
#include "shared/catalogue/catalogue.hpp"
#include "shared/timeline/entry.hpp"

#include <set>
#include <unordered_map>

namespace sparkwire {

class Authority {
public:
    /// Effects that are used go from `catalogue` into `assets`; both must outlive this. Seeds that commands
    /// leave out are derived from `seed`.
    Authority(Catalogue& catalogue, Assets& assets, std::uint64_t seed);

    /// Announces an effect ahead of its first use, so that viewers have it by then. Throws as `apply` does.
    void define(const std::string& effect);

    /// Adds a command to the open tick, and returns what was odd about it. Throws an Error, which names no
    /// place, if the command cannot be followed; nothing has changed then.
    Warnings apply(const Command& command);

    [[nodiscard]] Tick open_tick() const { return frame_.tick; }
    [[nodiscard]] bool has_commands() const { return commands_ != 0; }

    /// Returns the open tick's frame, and opens the next.
    Frame close_tick();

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

    /// Everything about an emitter but its id. This is the last step of a command that can fail.
    Start describe(const EmitCommand& command, Warnings& warnings);
    void stop(const std::string& id);
    Anchor& anchor_named(const std::string& id);
    void require_room_for_anchor() const;

    Catalogue& catalogue_;
    Assets& assets_;
    std::uint32_t seed_;
    Frame frame_;
    std::size_t commands_ = 0; ///< in the open tick
    Id last_emitter_ = 0;
    Id last_anchor_ = 0;
    std::unordered_map<std::string, EffectNumber> effects_;
    std::unordered_map<std::string, Anchor> anchors_;
    std::unordered_map<std::string, Running> running_;
};

} // namespace sparkwire
