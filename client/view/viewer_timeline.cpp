#include "client/view/viewer_timeline.hpp"

#include <iterator>

namespace sparkwire {

Frame ViewerTimeline::checkpoint() const {
    Frame frame = history().snapshot();
    Frame rest{frame.tick};
    PendingEmitters(pending_emitters).pass(rest, [](const auto& /*awaited*/) { return true; });
    for (const auto& [number, definition] : history().definitions().all()) {
        rest.entries.emplace_back(definition->define);
    }
    // Emitter histories apply last, wherever they are in a frame, so the definitions are in time for them.
    std::ranges::move(rest.entries, std::back_inserter(frame.entries));
    return frame;
}

} // namespace sparkwire
