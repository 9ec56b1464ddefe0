#pragma once

#include <cstdint>

namespace sparkwire {

/// Splits a log into parts that each play alone, and deletes old ones. 0 is no limit.
struct Rotation {
    /// A part ends at the first checkpoint after it has this size.
    std::uint64_t part_bytes = 0;
    /// A part ends when it has this much of the timeline.
    std::uint32_t part_seconds = 0;
    /// The oldest parts are deleted while all of them together have more.
    std::uint64_t keep_bytes = 0;
    /// A part is deleted this long after it was last written.
    std::uint32_t keep_seconds = 0;

    [[nodiscard]] bool splits() const { return part_bytes != 0 || part_seconds != 0; }
};

} // namespace sparkwire
