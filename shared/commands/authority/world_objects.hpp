// The authority's open attractors and colliders. They share one set of ids, and are alike in all but their
// states: each has an owner and an audience, may follow an anchor, and stays open until it is closed.
#pragma once

#include "shared/commands/authority/audience_table.hpp"
#include "shared/commands/authority/handles.hpp"
#include "shared/commands/authority/mesh_pieces.hpp"

namespace sparkwire {

/// Where an anchor is, and how it stands.
struct AnchorPose {
    WorldLocation location;
    Attitude attitude;
    bool jumps = false;
};

/// Each function adds to the open frame, or throws an Error if the command cannot be followed.
class WorldObjects {
public:
    /// All must outlive this.
    WorldObjects(WorldEditor& editor, Assets& assets, const Frame& open_frame, StateBudget& budget,
                 AudienceTable& audiences, FailoverState& failover_state)
        : editor_(editor), frame_(open_frame), budget_(budget), audiences_(audiences),
          failover_state_(failover_state), pieces_(editor, assets, open_frame) {}

    /// Takes up a predecessor's, once the editor has taken up its world.
    void resume(const Frame& snapshot, const FailoverRecords& failover_records, Id last_number);
    [[nodiscard]] Id last_number() const { return last_number_; }

    /// Keeps clear of the numbers that a dumped log has used.
    void note_restored(const Entry& entry);

    /// The editor has begun a later tick.
    void begin_tick();

    /// Each opens or changes one. `anchor` is the command's, if it names one. A mesh's file must have been
    /// read.
    void put(const AttractorCommand& command, const std::optional<AnchorPose>& anchor, Owner owner);
    void put(const ColliderCommand& command, const std::optional<AnchorPose>& anchor, Owner owner,
             Warnings& warnings);

    void close(const std::string& id);

    /// Closes a world's attractors and, unless it `keeps_colliders`, those too.
    void clear(const std::string& world, bool keeps_colliders);

    /// It is an open collider that follows no anchor.
    [[nodiscard]] bool is_free_collider(const std::string& id) const;

    [[nodiscard]] Names ids_on(const std::string& anchor) const;

    /// Adds the ids of an owner's, in order.
    void list(Owner owner, Handles& handles) const;

    /// What a new audience, or a new world, for all on an anchor would add.
    [[nodiscard]] Load load_of_restating(const std::string& anchor) const;

    void readdress(const std::string& anchor, const AudienceRef& audience);

    /// Takes along those on an anchor, or with nowhere to go closes them.
    void follow(const std::string& anchor, const std::optional<AnchorPose>& pose);

private:
    struct Object {
        std::variant<Attractor, Collider> state;
        std::optional<std::string> anchor;
        Place offset; ///< of an attractor; a collider's is in its body
        Owner owner = no_owner;
        AudienceRef audience;
    };

    /// Null if the id is free. Throws an Error if the other kind has it.
    template <class State>
    [[nodiscard]] const Object* find(const std::string& id) const;
    /// Makes the object if it is new, and gives it a command's anchor and audience.
    template <class State>
    Object& adjust(const std::string& id, const std::optional<std::string>& anchor,
                   const std::optional<Audience>& audience, Owner owner);
    /// Puts the object's next state on the timeline.
    template <class State>
    void update(const std::string& id, Object& object, State next);
    void follow(const std::string& id, Object& object, const AnchorPose& pose);
    void note(const std::string& id, const Object& object);
    void set_audience(Object& object, AudienceRef audience);
    void set_aside(const AudienceRef& audience);

    WorldEditor& editor_;
    const Frame& frame_;
    StateBudget& budget_;
    AudienceTable& audiences_;
    FailoverState& failover_state_;
    MeshPieces pieces_;
    std::map<std::string, Object> objects_;
    std::size_t attractors_ = 0;                              ///< among those
    std::set<std::pair<std::string, std::string>> followers_; ///< anchor, object
    /// Each stays for as long as some past state may have it.
    std::multimap<Tick, AudienceRef> past_audiences_;
    Id last_number_ = 0;
};

} // namespace sparkwire
