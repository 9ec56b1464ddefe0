// The authority's side of blocks and attractors. It keeps the same environment as a reader of the timeline
// will, so whatever would pass a limit there is refused here first.
#pragma once

#include "shared/commands/authority/audience_table.hpp"
#include "shared/commands/authority/effect_table.hpp"
#include "shared/commands/authority/failover_state.hpp"
#include "shared/commands/authority/handles.hpp"
#include "shared/simulation/world/block_reader.hpp"
#include "shared/simulation/world/environment.hpp"

namespace sparkwire {

/// Where an anchor is.
using AnchorLocation = WorldLocation;

/// Each function adds to the open frame, or throws an Error if the command cannot be followed.
class WorldEditor {
public:
    /// All must outlive this.
    WorldEditor(Catalogue& catalogue, BlockTypeTable& block_types, EffectTable& effect_table, Assets& assets,
                Frame& open_frame, StateBudget& budget, AudienceTable& audiences,
                FailoverState& failover_state)
        : catalogue_(catalogue), block_types_(block_types), effect_table_(effect_table), assets_(assets),
          frame_(open_frame), budget_(budget), audiences_(audiences), failover_state_(failover_state) {}

    /// Takes up a predecessor's world and attractors.
    void resume(const Frame& snapshot, const FailoverRecords& failover_records, Id last_attractor,
                const std::map<EffectNumber, std::shared_ptr<const EffectVersion>>& effects);
    [[nodiscard]] std::size_t stored_bytes() const { return environment_.stored_bytes(); }
    [[nodiscard]] Id last_attractor() const { return last_attractor_; }

    /// The open frame is now that of a later tick. `memory` is the closed one's.
    void begin_tick(Tick memory);

    void define(const BlockCommand& command, Warnings& warnings);
    void edit(const EditCommand& command, Warnings& warnings);
    void place(const PlaceCommand& command, Warnings& warnings);
    /// One of the command's entries.
    void restore(Entry entry, const RestoreCommand& command, Warnings& warnings);

    /// Throws an Error if there is no room for all of them. `add` then cannot fail.
    void require_room(std::span<const Edit> edits);
    void add(Entry entry);

    [[nodiscard]] const BlockType& block_at(const std::string& world, const Cell& cell) const;

    /// How many blocks a carve could throw. If it `removes` none, the game's own edit may have come already.
    [[nodiscard]] std::size_t surface_of(const std::string& world, const Ball& ball, bool removes) const;

    /// `anchor` is where the command's anchor is, if it names one.
    void attract(const AttractorCommand& command, const std::optional<Place>& at,
                 const std::optional<AnchorLocation>& anchor, Owner owner);
    void close(const std::string& id);

    /// The ids of those that are open, in order.
    [[nodiscard]] std::vector<std::string> attractors_of(Owner owner) const;

    void readdress(const std::string& anchor, const AudienceRef& audience);

    /// Takes along the attractors on an anchor, or with nowhere to go closes them.
    void follow(const std::string& anchor, const std::optional<AnchorLocation>& location);

private:
    struct Open {
        Attractor attractor;
        std::optional<std::string> anchor;
        Place offset;
        Owner owner = no_owner;
        AudienceRef audience;
    };
    /// What a number for a type of block keeps in use.
    struct Numbered {
        std::shared_ptr<const EffectVersion> ambient;
        StateBudget::Reservation room;
    };

    BlockNumber number(const std::string& name, Warnings& warnings);
    ResolvedEffect resolve_ambient(const EmitCommand& event, Warnings& warnings);
    void keep_type(const BlockType& type, std::shared_ptr<const EffectVersion> ambient);
    void free_unused_types();
    void set_audience(Open& open, AudienceRef audience);
    void set_aside(const AudienceRef& audience);
    [[nodiscard]] Names attractors_on(const std::string& anchor) const;
    void relocate(const std::string& id, const AnchorLocation& location);

    Catalogue& catalogue_;
    BlockTypeTable& block_types_;
    EffectTable& effect_table_;
    Assets& assets_;
    Frame& frame_;
    StateBudget& budget_;
    AudienceTable& audiences_;
    FailoverState& failover_state_;
    Environment environment_;
    std::vector<Numbered> types_;
    bool is_restored_ = false; ///< a dumped log has numbered the types, and may use any of them later
    std::set<BlockNumber> free_types_;
    std::size_t new_types_ = 0;  ///< asked for since unused ones were last freed
    std::size_t used_types_ = 0; ///< at that time
    /// Each stays for as long as some past state of an attractor may have it.
    std::multimap<Tick, AudienceRef> past_audiences_;
    std::map<std::string, Open> attractors_;
    std::set<std::pair<std::string, std::string>> followers_; ///< anchor, attractor
    Id last_attractor_ = 0;
};

} // namespace sparkwire
