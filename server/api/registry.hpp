// Which of a game's handles are live, so that a call on any thread can be checked at once.
//
// A handle's number is never given again in a process, so a stale one, or another server's, is simply not
// found. The table keeps only what decides when a handle goes stale. All else is the authority's to know.
#pragma once

#include "server/api/inbox.hpp"
#include "shared/commands/command_calls.hpp"

#include <set>
#include <unordered_map>

namespace sparkwire {

/// The id of a handle's object. Commands in JSON can use it too.
std::string id_of_handle(std::uint64_t number);
std::optional<std::string> id_of_anchor(const AnchorRef& anchor);

struct KnownEffect {
    std::string name;
    std::atomic<unsigned> priority;
};

/// Safe from any thread. Every function throws an Error if a handle is stale or a command is wrong.
class Registry : public std::enable_shared_from_this<Registry> {
public:
    explicit Registry(std::function<void()> wake) : inbox(std::move(wake)) {}

    Inbox inbox;

    /// Waits for the server, unless the name has been used before.
    EffectHandle effect_named(std::string_view name);

    /// The server has loaded an effect, or changed one. For the server's thread.
    EffectHandle note_effect(Service& service, const std::string& name);

    [[nodiscard]] const KnownEffect& effect(const EffectHandle& handle) const;

    /// The one that is given, or else the one that stands for the entity.
    [[nodiscard]] AnchorRef anchor_of(const AnchorRef& given,
                                      const std::optional<std::uint64_t>& entity) const;

    /// The id of the target's anchor, if it has one.
    [[nodiscard]] std::optional<std::string> id_of_target(const EventTarget& target);

    /// Does the slow part of a command on this thread. It waits for the server.
    void prepare(const Command& command);

    /// With the mesh itself in place of any file that it names.
    Command with_mesh_read(Command command);

    // Each of these returns false if the tick has no room.
    bool emit(EmitCommand&& command, const AnchorRef& anchor, unsigned priority);
    bool move(std::uint64_t number, MoveCommand&& command);
    bool set(std::uint64_t number, const Command& command);
    bool burst(std::uint64_t number, const BurstCommand& command);

    // Each of these throws `Overloaded` instead.

    /// Gives the command a new id, and `handle` the object that it makes.
    void make(Handle& handle, Command command, const AnchorRef& anchor = {},
              std::optional<unsigned> priority = {});

    /// Changes an object's audience, animation, pull or shape, and may put it on another anchor.
    void change(std::uint64_t number, const Command& command, const AnchorRef& anchor = {});

    /// False if it is stale.
    bool end(std::uint64_t number, bool with_particles);
    /// The same for the handle with this id, if there is one.
    void end(std::string_view id);

    /// Ends every handle in a world, and then clears it of all but its level.
    std::size_t end_world(const std::string& world);

    [[nodiscard]] bool has(std::uint64_t number) const;
    [[noreturn]] static void refuse_stale(std::string_view what = "this handle");

private:
    enum class Kind : std::uint8_t { anchor, emitter, attractor_or_collider };

    struct HandleState {
        Kind kind = Kind::anchor;
        std::optional<std::string> world; ///< none is its anchor's, or else the default world
        std::optional<std::uint64_t> anchor;
        std::optional<std::uint64_t> entity; ///< of an anchor
        std::set<std::uint64_t> followers;
        std::optional<unsigned> priority; ///< of an emitter's bursts
        std::pair<std::string, AnimationChoice> model;
    };

    static std::uint64_t new_number();
    [[nodiscard]] EffectHandle handle_of(const KnownEffect& effect) const;

    /// Compiles it for `command` and waits for the server, unless this animation has been used before.
    void require_model(const std::pair<std::string, AnimationChoice>& model, const Command& command);

    // Each of these needs the inbox's lock.
    HandleState& state_of(std::uint64_t number, std::string_view what = "this handle");
    void require(const AnchorRef& anchor);
    void attach(std::uint64_t number, const AnchorRef& anchor);
    void end(const Inbox::Lock& lock, std::uint64_t number, bool with_particles);
    void forget(std::uint64_t number);

    const std::uint64_t number_ = new_number();
    std::unordered_map<std::uint64_t, HandleState> handles_;
    std::set<std::pair<std::uint64_t, std::uint64_t>> entities_; ///< with the anchors that stand for them

    std::mutex loaded_mutex_; ///< for these two
    std::map<std::string, KnownEffect, std::less<>> effects_;
    std::set<std::pair<std::string, AnimationChoice>> models_;
};

} // namespace sparkwire
