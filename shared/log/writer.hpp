// Records a timeline, with its effects and textures, in a file.
#pragma once

#include "shared/history/history.hpp"
#include "shared/log/chunk.hpp"
#include "shared/log/output_file.hpp"

namespace sparkwire {

/// Every function throws an Error that names the file if writing fails. What was written before stays
/// readable.
class LogWriter {
public:
    explicit LogWriter(const Recording& recording);

    /// Takes the frame that `history` has just recorded, which for the first may be any. A frame is in the
    /// file within a second.
    void write(const Frame& frame, const History& history, const Opening& opening, const Assets& assets);

    /// Marks the timeline as ended, adds the index, and waits until the log is on the disk.
    void close();

    /// Bytes so far, without the last second's.
    [[nodiscard]] std::uint64_t size() const { return file_.size(); }

    /// Whether it has had a checkpoint, and would make another at that tick.
    [[nodiscard]] bool owes_checkpoint(Tick tick) const {
        return next_checkpoint_ && tick >= *next_checkpoint_;
    }

private:
    void begin_checkpoint(const Frame& snapshot, const History& history, const Opening& opening,
                          const Assets& assets);
    void add(const Frame& frame, const History& history, const Assets& assets);
    void add_texture(const ContentHash& hash, const Assets& assets);
    void add(const Bytes& record) { records_.insert(records_.end(), record.begin(), record.end()); }
    void flush();

    OutputFile file_;
    std::optional<ChunkHeader> chunk_; ///< the one that is open
    Bytes records_;
    std::chrono::steady_clock::time_point flushed_ = std::chrono::steady_clock::now();
    std::optional<Tick> next_checkpoint_;
    std::set<EffectNumber> defined_; ///< since the checkpoint
    std::map<ContentHash, std::uint64_t> texture_offsets_;
    Bytes index_;
};

} // namespace sparkwire
