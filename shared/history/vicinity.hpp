// Which chunks and attractors one viewer has.
//
// It has those around its own place, and those within the reach of anywhere that one of its emitters has been
// in the last horizon, if that emitter senses them. Each comes with its past, so its particles can be
// rebuilt. What is no longer needed is taken away only now and then.
#pragma once

#include "shared/history/interest.hpp"

namespace sparkwire {

class Vicinity {
public:
    /// `margin` is how many blocks the viewer may be from where it has said that it is.
    explicit Vicinity(double margin) : margin_(static_cast<std::int32_t>(margin) + 1) {}

    /// The entries that keep the viewer up, after `interest` has made `update`. Sets `memory` if that has
    /// changed.
    std::vector<Entry> follow(const History& history, const Interest& interest, const Update& update,
                              Tick& memory);

private:
    /// Chunks in which something senses.
    struct Need {
        NameKey world = 0;
        CellBox chunks;
        bool blocks = false;
        bool attractors = false;

        [[nodiscard]] bool covers(const Attractors::Track& track) const;
        auto operator<=>(const Need&) const = default;
    };

    void pass_on(const Terrain::Change& change, std::set<ChunkKey>& arriving);
    void pass_on(Id attractor, bool was_retold);
    void need_around(const Vantage& vantage, const History& history);
    void need_along(const Story& story, const Definition& definition);
    void need(const std::string& world, const Place& place, std::uint32_t blocks, const Senses& senses);
    void take_away_unneeded();
    [[nodiscard]] bool needs(const ChunkKey& key) const;
    [[nodiscard]] bool needs(const Attractors::Track& track) const;
    void send_chunk(const ChunkKey& key);
    void send_attractor(Id id);
    void send_types(std::span<const Run> runs, BlockNumber block = air);

    std::int32_t margin_;
    const Environment* environment_ = nullptr;
    bool needs_all_ = false;
    std::set<Need> needs_;
    std::optional<Tick> reviewed_;           ///< when `needs_` were last worked out afresh
    std::map<ChunkKey, std::string> chunks_; ///< with the name of the world
    std::set<Id> attractors_;
    std::set<BlockNumber> types_{air};
    Tick memory_ = 0;
    std::vector<Entry> entries_;
};

} // namespace sparkwire
