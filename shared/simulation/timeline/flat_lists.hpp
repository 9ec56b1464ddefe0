// What a frame stores once for all its entries: audiences and paths. Include it from source files only.
#pragma once

#include "proto/timeline_generated.h"
#include "shared/simulation/timeline/entry.hpp"
#include "shared/simulation/timeline/flat.hpp"

#include <map>

namespace sparkwire::flat {

using Strings = Tables<flatbuffers::String>;

/// Sorted.
Names unpack_names(const Strings* packed);

class ListWriter {
public:
    /// `frame` must outlive this.
    ListWriter(Builder& builder, const Frame& frame);

    std::uint32_t index_of(const StampedAudience& audience);
    /// The path must be in one of the frame's entries. Null if it is empty.
    [[nodiscard]] const proto::PathSlice* slice_of(const Path& path) const;

    std::vector<Offset<proto::Audience>> audiences;
    std::vector<Offset<proto::Path>> paths;

private:
    struct AnchorPath {
        Id anchor = 0;
        const Path* path = nullptr;
    };

    void add_paths(std::vector<AnchorPath> listed);

    Builder& builder_;
    std::map<StampedAudience, std::uint32_t> indices_;
    std::map<const Path*, proto::PathSlice> slices_;
};

/// Every function throws an Error if what it reads is out of range.
class ListReader {
public:
    explicit ListReader(const proto::Frame& frame);

    [[nodiscard]] StampedAudience audience(std::uint32_t index, const proto::Audience* v1 = nullptr) const;
    [[nodiscard]] Path path(const proto::Story& history) const;
    /// Null is empty.
    [[nodiscard]] Path path(const proto::PathSlice* slice) const;

private:
    std::vector<StampedAudience> audiences_;
    std::vector<Path> paths_;
};

} // namespace sparkwire::flat
