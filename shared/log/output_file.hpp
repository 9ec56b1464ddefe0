// A file that is written and synced on a thread of its own, so that a slow disk never holds up a tick.
#pragma once

#include "shared/timeline/assets.hpp"
#include "sparkwire/error.hpp"

#include <condition_variable>
#include <deque>
#include <filesystem>
#include <optional>
#include <thread>

namespace sparkwire {

struct Recording {
    std::filesystem::path path;
    bool overwrite = false;
    /// Leave even creating the file to its thread, so that a refusal comes from a later call.
    bool later = false;
};

/// Every function throws an Error that names the file if writing has failed. What was written before stays.
class OutputFile {
public:
    /// Refuses a file that has anything in it, unless told to `overwrite`, and one that another is recording
    /// to.
    explicit OutputFile(Recording recording);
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
    void create();
    void write_queue();
    void finish();

    const Recording recording_;
    int descriptor_ = -1;
    std::uint64_t size_ = 0;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Bytes> queue_;
    std::size_t queued_bytes_ = 0;
    bool closing_ = false;
    std::optional<Error> fault_;
    std::thread thread_;
};

} // namespace sparkwire
