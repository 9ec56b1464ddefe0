// Recorded timelines, each with a digest for every tick, that every platform must play alike.
//
// A recording is a timeline's records as a log has them, but with no chunks, compression or textures, so that
// the simulation library is enough to read it. A `Pointer` before each effect gives its hash.
#pragma once

#include "shared/simulation/history/viewer_simulation.hpp"

namespace sparkwire {

/// Who watches a recording. It stands at the origin with no caps, until the timeline pins it or sets terms.
inline constexpr const char* conformance_viewer = "ana";

struct RecordedTimeline {
    std::string_view name;
    ByteSpan records;
    std::string_view digests; ///< as `digests_of` gave them when it was recorded
};

/// In order of name.
std::vector<RecordedTimeline> conformance_suite();

/// Calls `visit` after each tick, with its frame. Throws an Error if the records cannot be played.
void play_records(ByteSpan records, const Kernels& kernels,
                  const std::function<void(const Frame&, const ViewerSimulation&)>& visit,
                  Listener::Callback on_sound = {});

/// A line for each tick: the tick, the number of particles, and a digest of them, of one line of sight and of
/// the sounds so far.
std::string digests_of(ByteSpan records, const Kernels& kernels);

/// Says where it first plays otherwise than it did, if it does.
std::optional<std::string> first_difference(const RecordedTimeline& recording, const Kernels& kernels);

/// For each vector target that this build and this CPU both have, from the widest.
std::vector<const Kernels*> every_target();

/// Plays the suite on every target, and prints how each fared. The result is an exit status.
int run_selftest();

} // namespace sparkwire
