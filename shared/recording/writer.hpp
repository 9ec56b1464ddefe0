// Records a timeline, with its effects and textures, in a file.
#pragma once

#include "shared/protocol/log/chunk.hpp"
#include "shared/protocol/log/chunk_reader.hpp"
#include "shared/recording/output_file.hpp"
#include "shared/simulation/history/history.hpp"

namespace sparkwire {

/// Every function throws an Error that names the file if writing fails. What was written before stays
/// readable.
class LogWriter {
public:
    /// `opening` gives the version in the header, and whether other users may read the file.
    LogWriter(const Recording& recording, const Opening& opening);

    /// Takes the frame that `history` has just recorded, which for the first may be any. A frame is in the
    /// file within a second, so long as this or `poll` is called. If the disk is too far behind, the frame is
    /// left out and the result is false.
    bool write(const Frame& frame, const History& history, const Opening& opening, const Assets& assets);

    /// Writes the frames that have waited long enough for more.
    void poll();

    /// Marks the timeline as ended, and adds the index.
    void finish();

    /// The same, and waits until the log is on the disk.
    void close();

    [[nodiscard]] const OutputFile& file() const { return file_; }

    /// Whether it has had a checkpoint, and would make another at that tick.
    [[nodiscard]] bool owes_checkpoint(Tick tick) const {
        return next_checkpoint_ && tick >= *next_checkpoint_;
    }

private:
    LogWriter(const Recording& recording, const Opening& opening,
              const std::vector<ChunkReader::Found>& kept);

    void begin_checkpoint(const Frame& snapshot, const History& history, const Opening& opening,
                          const Assets& assets);
    void add(const Frame& frame, const History& history, const Assets& assets);
    /// False if the asset has yet to arrive.
    bool add_pointer(const ContentHash& hash, const Assets& assets);
    void index(Tick tick, std::uint64_t offset);
    void add(const Bytes& record) { records_.insert(records_.end(), record.begin(), record.end()); }
    void flush();

    OutputFile file_;
    std::optional<ChunkHeader> chunk_; ///< the one that is open
    Bytes records_;
    std::chrono::steady_clock::time_point flushed_ = std::chrono::steady_clock::now();
    std::optional<Tick> next_checkpoint_;
    std::set<EffectNumber> defined_;       ///< since the checkpoint
    std::set<ContentHash> awaited_pieces_; ///< that were named before they reached the viewer
    std::map<ContentHash, std::uint64_t> asset_offsets_;
    Bytes index_;
    bool is_first_ = true;
    bool is_finished_ = false;
};

} // namespace sparkwire
