#include "shared/log/rotating_log.hpp"

namespace sparkwire {
namespace {

/// Each has a thread and a descriptor. With this many waiting for the disk, the open part runs on.
constexpr std::size_t most_full_parts = 64;

/// Parts grow old, and the open one grows, even while none ends.
constexpr std::chrono::minutes prune_interval{1};

} // namespace

RotatingLog::RotatingLog(const Recording& recording, const Rotation& rotation, Warn warn)
    : rotation_(rotation), warn_(std::move(warn)), parts_(recording.path) {
    if (!rotation.splits()) {
        if (rotation.keep_bytes != 0 || rotation.keep_seconds != 0) {
            throw Error(
                "only a log in parts can have its old ones deleted; give --rotate-size or --rotate-time");
        }
        open_ = std::make_unique<LogWriter>(recording);
        return;
    }
    if (std::error_code unknown; !recording.path.has_filename() || is_directory(recording.path, unknown)) {
        throw Error(Location::of_file(recording.path.string()),
                    "it is a folder; name a file in it, and the parts are named after that");
    }
    number_ = parts_.free_number();
    open_ = std::make_unique<LogWriter>(Recording{parts_.path_of(number_)});
    thread_ = std::thread(&RotatingLog::tidy_parts, this, number_);
}

RotatingLog::~RotatingLog() {
    stop_tidying();
}

void RotatingLog::write(const Frame& frame, const History& history, const Opening& opening,
                        const Assets& assets) {
    check_full_parts();
    first_tick_ = first_tick_.value_or(frame.tick);
    if (is_full(frame.tick, opening.tick_rate)) {
        begin_part(frame.tick);
    }
    open_->write(frame, history, opening, assets);
}

void RotatingLog::close() {
    open_->close();
    stop_tidying();
    check_full_parts();
}

// Size waits for a checkpoint, or else a world larger than a part would be stored again at every tick.
bool RotatingLog::is_full(Tick tick, std::uint32_t tick_rate) const {
    return (rotation_.part_seconds != 0 && (tick - *first_tick_) / tick_rate >= rotation_.part_seconds) ||
           (rotation_.part_bytes != 0 && open_->size() >= rotation_.part_bytes &&
            open_->owes_checkpoint(tick));
}

void RotatingLog::begin_part(Tick tick) {
    const std::lock_guard lock(mutex_);
    if (full_.size() < most_full_parts) {
        auto next = std::make_unique<LogWriter>(Recording{.path = parts_.path_of(++number_), .later = true});
        full_.push_back(std::exchange(open_, std::move(next)));
        first_tick_ = tick;
        changed_.notify_all();
    }
}

void RotatingLog::tidy_parts(std::uint64_t oldest_open) {
    for (bool last = false;;) {
        for (const std::string& failure : parts_.prune(rotation_, oldest_open)) {
            warn_(failure);
        }
        if (last) {
            return;
        }
        std::unique_lock lock(mutex_);
        changed_.wait_for(lock, prune_interval, [this] { return stopping_ || !full_.empty(); });
        std::deque<std::unique_ptr<LogWriter>> parts = std::exchange(full_, {});
        last = stopping_;
        lock.unlock();
        for (; !parts.empty(); parts.pop_front(), ++oldest_open) {
            try {
                parts.front()->close();
            } catch (const Error& error) {
                const std::lock_guard relock(mutex_);
                fault_ = fault_.value_or(error);
            }
        }
    }
}

void RotatingLog::stop_tidying() {
    if (thread_.joinable()) {
        {
            const std::lock_guard lock(mutex_);
            stopping_ = true;
        }
        changed_.notify_all();
        thread_.join();
    }
}

void RotatingLog::check_full_parts() {
    const std::lock_guard lock(mutex_);
    if (fault_) {
        throw Error(*fault_);
    }
}

} // namespace sparkwire
