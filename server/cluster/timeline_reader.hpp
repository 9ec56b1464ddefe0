// Reads a world's timeline from its latest checkpoint on, for an edge or for an authority that is taking
// over.
#pragma once

#include "server/cluster/passage.hpp"
#include "server/cluster/stream_reader.hpp"
#include "server/cluster/streams.hpp"

namespace sparkwire {

class TimelineReader {
public:
    /// Effects and textures go into `assets` before the passage that names them is returned. Both must
    /// outlive this.
    TimelineReader(const Streams& streams, Assets& assets) : streams_(streams), assets_(assets) {}

    /// False if the stream has no checkpoint. Call it until it is true, and only then `next`.
    bool find_checkpoint();

    /// A checkpoint first, and then what follows on from the last. If the stream has dropped that, it is a
    /// later checkpoint. Nothing if there is none just now. Throws an Error if the stream is damaged, or a
    /// `NatsTrouble`, after which it can be asked again.
    std::optional<Passage> next();

    /// It has dealt with every message up to this sequence.
    [[nodiscard]] std::uint64_t read_to() const { return waiting_ ? 0 : reader_->position() - 1; }

private:
    std::optional<Passage> assemble(NatsMessage message);
    bool follows_on(const Passage& passage);

    const Streams& streams_;
    Assets& assets_;
    std::optional<StreamReader> reader_;
    std::vector<Bytes> parts_;
    std::optional<Passage> waiting_; ///< for its assets
    std::uint64_t timeline_ = 0;
    std::optional<Tick> tick_;
};

} // namespace sparkwire
