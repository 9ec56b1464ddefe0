// The authority's side of blocks. It keeps the same environment as a reader of the timeline
// will, so whatever would pass a limit there is refused here first.
#pragma once

#include "shared/commands/authority/effect_table.hpp"
#include "shared/commands/authority/state_budget.hpp"
#include "shared/simulation/world/block_reader.hpp"
#include "shared/simulation/world/environment.hpp"

namespace sparkwire {

/// Each function adds to the open frame, or throws an Error if the command cannot be followed.
class WorldEditor {
public:
    /// All must outlive this.
    WorldEditor(Catalogue& catalogue, BlockTypeTable& block_types, EffectTable& effect_table, Assets& assets,
                Frame& open_frame, StateBudget& budget)
        : catalogue_(catalogue), block_types_(block_types), effect_table_(effect_table), assets_(assets),
          frame_(open_frame), budget_(budget) {}

    /// Takes up a predecessor's world.
    void resume(const Frame& snapshot,
                const std::map<EffectNumber, std::shared_ptr<const EffectVersion>>& effects);
    [[nodiscard]] std::size_t stored_bytes() const { return environment_.stored_bytes(); }
    [[nodiscard]] const Environment& environment() const { return environment_; }

    /// No reader has a state of an attractor or a collider that ended before this tick.
    [[nodiscard]] Tick oldest_remembered() const;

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

private:
    /// What a number for a type of block keeps in use.
    struct Numbered {
        std::shared_ptr<const EffectVersion> ambient;
        StateBudget::Reservation room;
    };

    BlockNumber number(const std::string& name, Warnings& warnings);
    ResolvedEffect resolve_ambient(const EmitCommand& event, Warnings& warnings);
    void keep_type(const BlockType& type, std::shared_ptr<const EffectVersion> ambient);
    void free_unused_types();

    Catalogue& catalogue_;
    BlockTypeTable& block_types_;
    EffectTable& effect_table_;
    Assets& assets_;
    Frame& frame_;
    StateBudget& budget_;
    Environment environment_;
    std::vector<Numbered> types_;
    bool is_restored_ = false; ///< a dumped log has numbered the types, and may use any of them later
    std::set<BlockNumber> free_types_;
    std::size_t new_types_ = 0;  ///< asked for since unused ones were last freed
    std::size_t used_types_ = 0; ///< at that time
};

} // namespace sparkwire
