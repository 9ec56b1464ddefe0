// Which chunks, attractors and colliders one viewer has.
//
// It has those around its own place, and those within the reach of anywhere that one of its emitters has been
// in the last horizon, if that emitter senses them. Each comes with its past, so its particles can be
// rebuilt. What is no longer needed is taken away only now and then.
#pragma once

#include "shared/simulation/history/collider_feed.hpp"

namespace sparkwire {

class WorldInterest {
public:
    /// `margin` is how many blocks the viewer may be from where it has said that it is.
    explicit WorldInterest(double margin) : margin_(static_cast<std::int32_t>(margin) + 1) {}

    /// The entries that keep the viewer up, after `interest` has made `update`. Sets `memory` if that has
    /// changed.
    std::vector<Entry> follow(const History& history, const Interest& interest, const Update& update,
                              Tick& memory);

private:
    /// Chunks in which something senses blocks.
    struct Need {
        NameKey world = 0;
        CellBox chunks;

        auto operator<=>(const Need&) const = default;
    };

    /// True if the viewer now needs more of the past than it has.
    bool note_past_needed(const History& history, const Interest& interest, const Update& update);
    void pass_on_clears(const History& history, const Interest& interest);
    void pass_on_changes(const Interest& interest);
    void pass_on(const Terrain::Change& change, const Interest& interest, std::set<ChunkKey>& arriving);
    void note_needs(const History& history, const Interest& interest, const Update& update, bool reviews);
    void need_around(const WorldLocation& location, const History& history);
    void need_along(const EmitterHistory& history, const Definition& definition);
    void need(const Need& wanted, const Senses& senses, AudienceScope scope);
    void take_away_unneeded(const Interest& interest);
    [[nodiscard]] bool needs(const ChunkKey& key, const Interest& interest) const;
    void send_chunk(const ChunkKey& key);
    void send_types(std::span<const Run> runs, BlockNumber block = air);

    std::int32_t margin_;
    const Environment* environment_ = nullptr;
    std::set<Need> needs_;
    std::optional<Tick> reviewed_;           ///< when the needs were last worked out afresh
    std::map<ChunkKey, std::string> chunks_; ///< with the name of the world
    TrackFeed<Attractor> attractors_;
    ColliderFeed colliders_;
    std::set<BlockNumber> types_{air};
    Tick past_from_ = ~Tick{0}; ///< the viewer has the changes of this tick and later ones
    Tick memory_ = 0;
    std::vector<Entry> entries_;
};

} // namespace sparkwire
