// A file that is written and synced on a thread of its own, so that a slow disk never holds up a tick.
#pragma once

#include "shared/timeline/assets.hpp"

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <optional>
#include <thread>

namespace sparkwire {

/// Every function throws an Error that names the file if writing has failed. What was written before stays.
class OutputFile {
public:
    /// Refuses a file that has anything in it, unless told to `overwrite`, and one that another is recording
    /// to.
    OutputFile(std::filesystem::path path, bool overwrite);
    OutputFile(const OutputFile&) = delete;
    OutputFile& operator=(const OutputFile&) = delete;

    /// Writes what is waiting.
    ~OutputFile();

    void append(Bytes bytes);

    /// Waits until everything is on the disk.
    void close();

    /// Bytes appended so far.
    [[nodiscard]] std::uint64_t size() const { return size_; }

private:
    void write_queue();
    void finish();

    std::filesystem::path path_;
    int descriptor_;
    std::uint64_t size_ = 0;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Bytes> queue_;
    std::size_t queued_bytes_ = 0;
    bool closing_ = false;
    std::optional<std::string> fault_;
    std::thread thread_;
};

} // namespace sparkwire
