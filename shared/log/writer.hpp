// Records a timeline, with its effects and textures, in a file.
#pragma once

#include "shared/timeline/entry.hpp"

#include <cstdio>
#include <filesystem>
#include <set>

namespace sparkwire {

/// Every function throws an Error that names the file if writing fails. What was flushed before stays
/// readable.
class LogWriter {
public:
    /// Refuses a file that has anything in it, unless told to `overwrite`. `assets` must outlive this.
    LogWriter(std::filesystem::path path, bool overwrite, const Opening& opening, const Assets& assets);

    void write(const Frame& frame);

    /// Hands the open chunk to the system, so that it outlives this process.
    void flush();

    /// Marks the timeline as ended, and waits until the log is on the disk.
    void close();

private:
    void add(const Bytes& record);
    void put(ByteSpan bytes);

    std::filesystem::path path_;
    const Assets& assets_;
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
    std::set<ContentHash> written_;
    Bytes chunk_;
};

} // namespace sparkwire
