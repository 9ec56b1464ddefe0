// The audiences that are in use on a timeline. Commands that give the same "to" get the same scope, for as
// long as any emitter, attractor or collider has it.
#pragma once

#include "shared/commands/authority/failover_state.hpp"
#include "shared/commands/authority/state_budget.hpp"

namespace sparkwire {

/// Keeps an audience in its table, which must outlive it. Null is everyone.
using AudienceRef = std::shared_ptr<const StampedAudience>;

inline StampedAudience stamped(const AudienceRef& audience) {
    return audience ? *audience : StampedAudience();
}

class AudienceTable {
public:
    /// Both must outlive this.
    AudienceTable(StateBudget& budget, FailoverState& failover_state)
        : budget_(budget), failover_state_(failover_state) {}

    /// A dumped log gives its own `scope`.
    AudienceRef stamp(Audience names, std::optional<AudienceScope> scope = std::nullopt);

    /// One from a predecessor's checkpoint, or from a failover record that has only its scope. Release 0.1
    /// gave no scopes, so one that has none gets one.
    AudienceRef adopt(const StampedAudience& audience);

    /// What a failover record stores of it. The names go in a failover record of their own, so that they are
    /// stored once.
    StampedAudience note(const AudienceRef& audience);

    /// Restores the audiences from their failover records. They stay for as long as the result does.
    std::vector<AudienceRef> resume(const FailoverRecords& failover_records, AudienceScope last_scope);

    [[nodiscard]] AudienceScope last_scope() const { return last_scope_; }

private:
    struct Row {
        StampedAudience key;
        std::weak_ptr<const StampedAudience> audience;
        StateBudget::Reservation room;
        bool is_noted = false;
    };

    AudienceRef add(const StampedAudience& audience);
    void remove(AudienceScope scope);

    StateBudget& budget_;
    FailoverState& failover_state_;
    std::map<AudienceScope, Row> rows_;
    std::map<StampedAudience, AudienceScope> scopes_; ///< by names alone
    AudienceScope last_scope_ = 0;
};

} // namespace sparkwire
