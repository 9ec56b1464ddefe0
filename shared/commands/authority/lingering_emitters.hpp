// Events, and emitters that have been stopped, for as long as they may have particles. "remove" and
// "audience" still reach them, by the id that they were started with and by their anchor's.
#pragma once

#include "shared/commands/authority/audience_table.hpp"
#include "shared/commands/authority/effect_table.hpp"

namespace sparkwire {

/// What an emitter keeps in use, from its start until its particles are gone.
struct LiveEmitter {
    Id id = 0;
    NameKey world = 0;
    std::shared_ptr<const EffectVersion> effect;
    AudienceRef audience;
    EffectLoad load; ///< at its own horizon
    StateBudget::Reservation room;
    RecentBytes changes; ///< of its parameters and its audience
    bool is_removed = false;
};

class LingeringEmitters {
public:
    /// `failover_state` must outlive this.
    explicit LingeringEmitters(FailoverState& failover_state) : failover_state_(failover_state) {}

    void add(const std::string& name, const std::shared_ptr<LiveEmitter>& emitter, Tick last);

    /// A name stays known after `clear`, for as long as it would have.
    [[nodiscard]] bool knows(const std::string& name) const { return names_.contains(name); }
    [[nodiscard]] std::size_t count(const std::string& name) const;

    /// Those that have not been removed, in order of id.
    std::vector<std::shared_ptr<LiveEmitter>> find(const std::string& name);

    /// The name no longer reaches any.
    void clear(const std::string& name);

    /// No name reaches that world's emitters, or stays known for their sake.
    void clear_world(NameKey world);

    void forget_before(Tick tick);

    void resume(const FailoverRecords& failover_records,
                const std::map<Id, std::shared_ptr<LiveEmitter>>& live);

private:
    struct Named {
        std::map<Id, std::shared_ptr<LiveEmitter>> emitters;
        std::size_t expiring = 0; ///< entries of `expiries_`
    };
    using ByName = std::map<std::string, Named>;
    using Expiries = std::multimap<Tick, std::pair<ByName::iterator, Id>>;

    void erase(ByName::iterator named, Id id);
    void expire(Expiries::iterator expiry);

    FailoverState& failover_state_;
    ByName names_;
    Expiries expiries_;
};

} // namespace sparkwire
