#include "shared/simulation/timeline/flat_lists.hpp"

#include "shared/simulation/timeline/flat_frame.hpp"
#include "shared/simulation/timeline/packed.hpp"

#include <utility>

namespace sparkwire::flat {

namespace {

static_assert(sizeof(proto::Sample) == 20 && sizeof(proto::PathSlice) == 12,
              "stored structs can never change size");

StampedAudience unpack_audience(const proto::Audience* packed) {
    return StampedAudience({packed->listed(), unpack_names(packed->viewers()), unpack_names(packed->groups()),
                            unpack_names(packed->except())},
                           packed->scope());
}

/// Version 1 gave each emitter a path of its own, with its offset added.
Path unpack_path_v1(const proto::Story& history) {
    const Place offset = unpack_place(history.start()->offset());
    std::vector<Sample> path =
        map(history.path_v1(), limits::history_ticks, "samples in a path", [&](const proto::Sample* s) {
            return Sample{s->tick(), unpack_place(s) - offset, s->jumps()};
        });
    if (const auto* attitudes = history.attitudes_v1()) {
        require(attitudes->size() == path.size(), "a path and its attitudes differ in length");
        for (flatbuffers::uoffset_t i = 0; i < attitudes->size(); ++i) {
            path[i].attitude = unpack_attitude(attitudes->Get(i));
        }
    }
    require(std::ranges::is_sorted(path, {}, &Sample::tick), "a path is out of order");
    return Path(std::move(path));
}

/// How many of the last samples of `earlier` are the first of `later`, or 0 if they disagree. If `later` lies
/// within `earlier`, those that come after it count too.
std::size_t overlap(const Path& earlier, const Path& later) {
    const auto shared = static_cast<std::size_t>(
        earlier.end() - std::ranges::lower_bound(earlier, later[0].tick, {}, &Sample::tick));
    const std::size_t compared = std::min(shared, later.size());
    return earlier.last(shared).slice(0, compared) == later.slice(0, compared) ? shared : 0;
}

} // namespace

Names unpack_names(const Strings* packed) {
    Names names = map(packed, limits::audience_names, "names in a list", name);
    std::ranges::sort(names);
    return names;
}

ListWriter::ListWriter(Builder& builder, const Frame& frame) : builder_(builder) {
    std::vector<AnchorPath> of_emitters;
    std::vector<AnchorPath> of_targets;
    for (const Entry& entry : frame.entries) {
        const auto* history = std::get_if<EmitterHistory>(&entry);
        if (history != nullptr && !history->path.empty()) {
            of_emitters.push_back({history->start.anchor, &history->path});
        }
        if (history != nullptr && !history->target_path.empty()) {
            of_targets.push_back({history->start.target->anchor, &history->target_path});
        }
    }
    add_paths(std::move(of_emitters));
    add_paths(std::move(of_targets));
}

// Paths are joined only where they overlap, so no sample is stored that the frame's own histories lack.
void ListWriter::add_paths(std::vector<AnchorPath> listed) {
    std::ranges::stable_sort(
        listed, {}, [](const AnchorPath& one) { return std::pair(one.anchor, (*one.path)[0].tick); });
    for (auto next = listed.begin(); next != listed.end();) {
        Bytes bytes;
        Sample before;
        std::size_t count = 0;
        for (const AnchorPath* furthest = nullptr; next != listed.end(); ++next) {
            const Path& path = *next->path;
            const std::size_t shared =
                furthest != nullptr && furthest->anchor == next->anchor ? overlap(*furthest->path, path) : 0;
            if (furthest != nullptr && shared == 0) {
                break;
            }
            slices_[&path] = {static_cast<std::uint32_t>(paths.size()),
                              static_cast<std::uint32_t>(count - shared),
                              static_cast<std::uint32_t>(path.size())};
            for (std::size_t i = shared; i < path.size(); ++i, ++count) {
                put_sample(bytes, std::exchange(before, path[i]), path[i]);
                furthest = &*next;
            }
        }
        paths.push_back(proto::CreatePathDirect(builder_, static_cast<std::uint32_t>(count), &bytes));
    }
}

std::uint32_t ListWriter::index_of(const StampedAudience& audience) {
    if (audience == StampedAudience()) {
        return 0;
    }
    const auto [listed, is_new] = indices_.try_emplace(audience, audiences.size() + 1);
    if (is_new) {
        const auto pack_names = [&](const Names& list) {
            return list.empty() ? 0 : builder_.CreateVectorOfStrings(list);
        };
        const Audience& names = audience.names();
        const std::array lists{pack_names(names.viewers), pack_names(names.groups), pack_names(names.except)};
        audiences.push_back(
            proto::CreateAudience(builder_, names.listed, lists[0], lists[1], lists[2], audience.scope()));
    }
    return listed->second;
}

const proto::PathSlice* ListWriter::slice_of(const Path& path) const {
    return path.empty() ? nullptr : &slices_.at(&path);
}

ListReader::ListReader(const proto::Frame& frame)
    : audiences_(map(frame.audiences(), limits::entries_per_frame, "audiences", unpack_audience)),
      paths_(map(frame.paths(), limits::entries_per_frame, "paths", [](const proto::Path* path) {
          return unpack_path({path->bytes()->data(), path->bytes()->size()}, path->count());
      })) {}

StampedAudience ListReader::audience(std::uint32_t index, const proto::Audience* v1) const {
    require(index <= audiences_.size(), "an audience is not in the frame's list");
    return index != 0 ? audiences_[index - 1] : v1 != nullptr ? unpack_audience(v1) : StampedAudience();
}

Path ListReader::path(const proto::Story& history) const {
    return history.path() == nullptr && history.path_v1() != nullptr ? unpack_path_v1(history)
                                                                     : path(history.path());
}

Path ListReader::path(const proto::PathSlice* slice) const {
    if (slice == nullptr) {
        return {};
    }
    require(slice->path() < paths_.size() &&
                std::uint64_t{slice->first()} + slice->count() <= paths_[slice->path()].size(),
            "a path is not in the frame's list");
    return paths_[slice->path()].slice(slice->first(), slice->count());
}

} // namespace sparkwire::flat
