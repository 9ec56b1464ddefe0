// Records a timeline in one log or in many parts. Only the constructor and `close` wait for the disk: a new
// part is created by its own thread, and full ones are finished and old ones deleted by this class's.
#pragma once

#include "shared/log/parts.hpp"
#include "shared/log/writer.hpp"

#include <functional>

namespace sparkwire {

/// Every function throws an Error that names the file if writing any part has failed.
class RotatingLog {
public:
    /// Told, on another thread, of a part that could not be deleted.
    using Warn = std::function<void(const std::string& cause)>;

    /// Unless `rotation` splits the log, it is the one file that `recording` names.
    RotatingLog(const Recording& recording, const Rotation& rotation, Warn warn);
    RotatingLog(const RotatingLog&) = delete;
    RotatingLog& operator=(const RotatingLog&) = delete;
    ~RotatingLog();

    /// As `LogWriter::write`.
    void write(const Frame& frame, const History& history, const Opening& opening, const Assets& assets);

    /// Finishes the last part, and waits until all are on the disk.
    void close();

private:
    [[nodiscard]] bool is_full(Tick tick, std::uint32_t tick_rate) const;
    void begin_part(Tick tick);
    void tidy_parts(std::uint64_t oldest_open);
    void stop_tidying();
    void check_full_parts();

    const Rotation rotation_;
    const Warn warn_;
    const LogParts parts_;
    std::uint64_t number_ = 0; ///< of the open part
    std::unique_ptr<LogWriter> open_;
    std::optional<Tick> first_tick_; ///< of the open part

    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<std::unique_ptr<LogWriter>> full_;
    bool stopping_ = false;
    std::optional<Error> fault_;
    std::thread thread_;
};

} // namespace sparkwire
