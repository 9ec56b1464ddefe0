// The emitters that one viewer has.
//
// A server keeps one for each of thousands of viewers, so none stays in the cache. Ids rise with time and
// most emitters end in about the order in which they began, so a sorted array is touched only near its two
// ends.
#pragma once

#include "shared/simulation/timeline/entry.hpp"

namespace sparkwire {

class Membership {
public:
    enum class State : std::uint8_t {
        absent,
        arriving, ///< its bytes have yet to be reserved
        had,
        withheld
    };

    [[nodiscard]] State operator[](Id id) const;

    /// Ids that were absent must be set in rising order, and do not show until `settle`. Returns the state
    /// that it had.
    State set(Id id, State state);
    void settle();

    [[nodiscard]] std::size_t size() const { return members_.size() - absent_; }

    /// Asks for the memory that the next tick is likely to need.
    void prefetch() const;

    /// Appends every id, in order.
    void list(std::vector<Id>& ids) const;

private:
    struct Member {
        Id id;
        State state;
    };

    /// Its place among the settled members, or `settled_`.
    [[nodiscard]] std::size_t find(Id id) const;

    std::vector<Member> members_;
    std::size_t settled_ = 0;
    std::size_t absent_ = 0;
    mutable std::size_t last_found_ = 0; ///< the next one sought is most often just after it
};

} // namespace sparkwire
