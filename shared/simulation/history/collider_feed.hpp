// Which colliders one viewer has, and which pieces of their meshes.
//
// A piece is named to the viewer once it is within one of the viewer's needs, and stays for as long as the
// viewer has a collider with that piece.
#pragma once

#include "shared/simulation/history/track_feed.hpp"

namespace sparkwire {

class ColliderFeed {
public:
    // As in a `TrackFeed`.
    void add(const ScopedNeed& need) { states_.add(need); }
    void review();
    void forget_sent_states() { states_.forget_sent_states(); }
    void follow(const History& history, Tick past_from, const Interest& interest,
                std::vector<Entry>& entries);

private:
    using Track = Tracks<Collider>::Track;

    /// `ticks` are those of some of the states that the viewer has.
    void want_pieces(const Track& track, std::span<const Tick> ticks, const Interest& interest);
    void forget_unused(const Tracks<Collider>& tracks, const std::set<Id>& ids, std::vector<Entry>& entries);

    TrackFeed<Collider> states_;
    bool reviews_ = false;
    std::set<ContentHash> wanted_;
    /// Those of them that have yet to be named, by their squared distance from the viewer.
    std::multimap<double, ContentHash> unnamed_;
};

} // namespace sparkwire
