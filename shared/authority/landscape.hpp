// The authority's side of blocks and attractors. It keeps the same environment as a reader of the timeline
// will, so whatever would pass a limit there is refused here first.
#pragma once

#include "shared/authority/handles.hpp"
#include "shared/authority/notebook.hpp"
#include "shared/authority/repertoire.hpp"
#include "shared/world/block_reader.hpp"
#include "shared/world/environment.hpp"

namespace sparkwire {

/// Where an anchor is.
using Whereabouts = Vantage;

/// Each function adds to the open frame, or throws an Error if the command cannot be followed.
class Landscape {
public:
    /// All must outlive this.
    Landscape(Catalogue& catalogue, BlockBook& book, Repertoire& repertoire, Assets& assets,
              Frame& open_frame, Notebook& notebook)
        : catalogue_(catalogue), book_(book), repertoire_(repertoire), assets_(assets), frame_(open_frame),
          notebook_(notebook) {}

    /// Takes up a predecessor's world and attractors.
    void resume(const Frame& snapshot, const Memos& memos, Id last_attractor);
    [[nodiscard]] Id last_attractor() const { return last_attractor_; }

    /// The open frame is now that of a later tick. `memory` is the closed one's.
    void begin_tick(Tick memory);

    void define(const BlockCommand& command, Warnings& warnings);
    void edit(const EditCommand& command, Warnings& warnings);
    void place(const PlaceCommand& command, Warnings& warnings);
    void restore(const RestoreCommand& command, Warnings& warnings);
    void add(Entry entry);

    [[nodiscard]] const BlockType& block_at(const std::string& world, const Cell& cell) const;

    /// How many blocks a carve could throw. If it `removes` none, the game's own edit may have come already.
    [[nodiscard]] std::size_t surface_of(const std::string& world, const Ball& ball, bool removes) const;

    /// `anchor` is where the command's anchor is, if it names one.
    void attract(const AttractorCommand& command, const std::optional<Place>& at,
                 const std::optional<Whereabouts>& anchor, Owner owner);
    void close(const std::string& id);

    /// The ids of those that are open, in order.
    [[nodiscard]] std::vector<std::string> attractors_of(Owner owner) const;

    /// Takes along the attractors on an anchor, or with nowhere to go closes them.
    void follow(const std::string& anchor, const std::optional<Whereabouts>& whereabouts);

private:
    struct Open {
        Attractor attractor;
        std::optional<std::string> anchor;
        Place offset;
        Owner owner = no_owner;
    };

    BlockNumber number(const std::string& name, Warnings& warnings);
    void relocate(const std::string& id, const Whereabouts& whereabouts);

    Catalogue& catalogue_;
    BlockBook& book_;
    Repertoire& repertoire_;
    Assets& assets_;
    Frame& frame_;
    Notebook& notebook_;
    Environment environment_;
    std::size_t runs_in_tick_ = 0;
    std::map<std::string, Open> attractors_;
    std::set<std::pair<std::string, std::string>> followers_; ///< anchor, attractor
    Id last_attractor_ = 0;
};

} // namespace sparkwire
