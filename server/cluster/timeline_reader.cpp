#include "server/cluster/timeline_reader.hpp"

#include "shared/log/chunk.hpp"

#include <fmt/core.h>

namespace sparkwire {

bool TimelineReader::find_checkpoint() {
    Nats& nats = streams_.nats();
    const std::optional<StreamState> state = nats.state(streams_.timeline.name);
    const std::optional<NatsMessage> last =
        state ? nats.last_message(streams_.timeline.name, streams_.checkpoint) : std::nullopt;
    if (last) {
        reader_.emplace(nats, streams_.timeline, state->identity,
                        last->sequence - std::min<std::uint64_t>(last->parts, last->sequence) + 1);
    }
    return last.has_value();
}

std::optional<Passage> TimelineReader::next() {
    if (!waiting_) {
        const std::uint64_t wanted = reader_->position();
        std::optional<NatsMessage> message = reader_->next();
        if (message && message->sequence != wanted) {
            parts_.clear();
        }
        std::optional<Passage> passage = message ? assemble(std::move(*message)) : std::nullopt;
        if (!passage || !follows_on(*passage)) {
            return std::nullopt;
        }
        waiting_ = std::move(passage);
    }
    for (const Frame& frame : waiting_->frames) {
        for (const Entry& entry : frame.entries) {
            for (const ContentHash& hash : assets_named(entry)) {
                if (!assets_.find(hash)) {
                    assets_.insert(streams_.fetch(hash));
                }
            }
        }
    }
    return std::exchange(waiting_, std::nullopt);
}

// An authority that dies between parts leaves them behind, and its successor's first message discards them.
std::optional<Passage> TimelineReader::assemble(NatsMessage message) {
    if (message.subject == streams_.part &&
        parts_.size() <= log_format::largest_chunk_bytes / nats_part_bytes) {
        parts_.push_back(std::move(message.data));
        return std::nullopt;
    }
    std::vector<Bytes> parts = std::exchange(parts_, {});
    parts.push_back(std::move(message.data));
    if ((message.subject != streams_.ticks && message.subject != streams_.checkpoint) ||
        parts.size() != message.parts) {
        return std::nullopt;
    }
    Bytes whole;
    for (const Bytes& part : parts) {
        whole.insert(whole.end(), part.begin(), part.end());
    }
    try {
        return decode_passage(whole);
    } catch (const Error& error) {
        throw Error(fmt::format("message {} of the stream {} cannot be read: {}", message.sequence,
                                streams_.timeline.name, error.what()));
    }
}

bool TimelineReader::follows_on(const Passage& passage) {
    if (passage.opening && tick_ && passage.opening->timeline != timeline_) {
        throw Error(streams_.world + " has begun a new timeline");
    }
    if (passage.frames.empty()) {
        return tick_.has_value();
    }
    const Tick first = passage.frames.front().tick;
    if (passage.opening ? tick_ && first <= *tick_ : !tick_ || first != *tick_ + 1) {
        return false;
    }
    timeline_ = passage.opening ? passage.opening->timeline : timeline_;
    tick_ = passage.frames.back().tick;
    return true;
}

} // namespace sparkwire
