// Plays a log from its start, holding one chunk at a time.
#pragma once

#include "shared/timeline/record.hpp"

#include <filesystem>
#include <fstream>

namespace sparkwire {

class LogReader {
public:
    /// Throws an Error if the file is not a log, or is from a newer version.
    explicit LogReader(std::filesystem::path path);

    /// Whether the file begins as a log does.
    static bool is_log(const std::filesystem::path& path);

    [[nodiscard]] const Opening& opening() const { return opening_; }

    /// Holds whatever the frames returned so far refer to.
    [[nodiscard]] const Assets& assets() const { return assets_; }

    /// Nothing once the timeline has ended. Every frame before a cut or damage is returned; then it throws an
    /// Error that names the byte and the last good tick.
    std::optional<Frame> next();

    [[nodiscard]] bool ended() const { return ended_; }

private:
    Record next_record();
    void read_chunk();
    /// Appends exactly `count` bytes.
    void read(Bytes& bytes, std::size_t count);
    [[noreturn]] void fail(std::string_view cause) const;

    std::filesystem::path path_;
    std::ifstream file_;
    std::uint64_t offset_ = 0;
    std::uint64_t chunk_offset_ = 0;
    RecordReader records_;
    Opening opening_;
    Assets assets_;
    std::optional<Tick> last_tick_;
    bool ended_ = false;
};

} // namespace sparkwire
