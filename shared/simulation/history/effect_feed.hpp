// Which effects one viewer has been told of.
//
// It forgets them by what that viewer has, and not when the timeline does, so that the moment shows nothing
// of emitters that are hidden from it.
#pragma once

#include "shared/platform/compiler/prefetch.hpp"
#include "shared/simulation/history/interest.hpp"

namespace sparkwire {

class EffectFeed {
public:
    /// Adds its `Define` to `frame`, unless the viewer has it.
    void define(const Definition& definition, const Assets& assets, Frame& frame);

    /// Once the viewer has many effects, has it forget those that it is not playing.
    void forget_unused(const History& history, const Interest& interest, Frame& frame);

    /// Names a few more of those that it should fetch ahead of need: the ones that the game has marked, and
    /// those that had been played to everyone in its world when it came there. Essential ones come first, and
    /// need no spare bytes.
    void preload(const History& history, const Interest& interest, bool has_spare_bytes, Frame& frame);

    void prefetch() const { prefetch_to_read(defined_.data()); }

private:
    [[nodiscard]] bool has(EffectNumber number) const { return std::ranges::binary_search(defined_, number); }
    /// Goes on through those that are `essential`, or through the rest, from the preload `next`.
    void name_preloads(const History& history, bool essential, std::uint64_t& next, Frame& frame) const;

    std::vector<EffectNumber> defined_; ///< in order
    std::size_t new_bytes_ = 0;         ///< of the assets of those defined since it last forgot any
    std::optional<std::string> world_;
    std::uint64_t next_essential_preload_ = 0;
    std::uint64_t next_preload_ = 0;
    std::uint64_t last_played_ = 0; ///< the latest preload when it came to that world
};

} // namespace sparkwire
