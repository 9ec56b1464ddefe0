// What a game's handles stand for, as its own threads know it.
//
// A handle's number is never given again in a process, so a stale one, or another server's, is simply not
// found. A command goes into the inbox under the same lock as its handles are checked, so the two orders
// agree.
#pragma once

#include "server/embedding/inbox.hpp"
#include "shared/builder/command_builder.hpp"
#include "sparkwire/handles.hpp"

#include <set>
#include <unordered_map>

namespace sparkwire {

struct KnownEffect {
    std::string name;
    std::atomic<unsigned> priority;
};

/// Safe from any thread. Every function throws an Error if a handle is stale or a command is wrong.
class Registry : public std::enable_shared_from_this<Registry> {
public:
    enum class Kind : std::uint8_t { anchor, emitter, attractor };

    explicit Registry(std::function<void()> wake) : inbox(std::move(wake)) {}

    Inbox inbox;

    /// Waits for the server, unless the name has been used before.
    EffectHandle effect_named(std::string_view name);

    /// The server has loaded an effect, or changed one.
    EffectHandle note_effect(const std::string& name, unsigned priority);

    [[nodiscard]] const KnownEffect& effect(const EffectHandle& handle) const;

    /// Waits for the server, unless this act has been used before.
    void require_model(const std::string& model, const Act& act);

    /// The event's own, or else the one that stands for its entity.
    [[nodiscard]] AnchorRef anchor_of(const Event& event) const;

    /// False if there is no room for it.
    bool offer(Inbox::Task&& task, const AnchorRef& anchor, unsigned priority);

    /// Makes a thing with a command that lacks only its "id" and its anchor, and gives it to `handle`. Throws
    /// `Overloaded` if there is no room for it.
    void make(Handle& handle, Kind kind, CommandBuilder builder, const AnchorRef& anchor = {});

    /// Sends a command that is about a thing. False if there is no room for it.
    bool change(std::uint64_t number, Command command, const AnchorRef& anchor = {});

    /// The command that started a model.
    [[nodiscard]] StartCommand start_of(std::uint64_t number) const;

    /// False if it is stale.
    bool end(std::uint64_t number, bool with_particles);
    std::size_t end_world(const std::string& world);

    [[nodiscard]] bool has(std::uint64_t number) const;

    [[noreturn]] static void refuse_stale(std::string_view what = "this handle");

private:
    struct Thing {
        Kind kind = Kind::anchor;
        std::string world;
        Position at{};
        Attitude attitude;
        std::optional<std::uint64_t> anchor;
        std::optional<std::uint64_t> entity; ///< of an anchor
        std::set<std::uint64_t> followers;
        std::optional<unsigned> priority;
        std::shared_ptr<const StartCommand> model;
    };

    static std::uint64_t new_number();

    // Each of these needs the lock.
    Thing& thing(std::uint64_t number, std::string_view what = "this handle");
    void require(const AnchorRef& anchor);
    /// Keeps a thing as `command` will leave it.
    void note(std::uint64_t number, Thing& changed, const Command& command, const AnchorRef& anchor);
    void end(std::uint64_t number, const Thing& ended, bool with_particles);
    void forget(std::uint64_t number);

    const std::uint64_t number_ = new_number();
    mutable std::mutex mutex_;
    std::unordered_map<std::uint64_t, Thing> things_;
    std::set<std::pair<std::uint64_t, std::uint64_t>> entities_; ///< with the anchors that stand for them
    std::map<std::string, KnownEffect, std::less<>> effects_;
    std::set<std::pair<std::string, Act>> acts_;
};

} // namespace sparkwire
