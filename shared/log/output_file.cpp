#include "shared/log/output_file.hpp"

#include "shared/asset/file.hpp"
#include "shared/text/limits.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace sparkwire {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t most_queued_bytes = 256 * limits::mebibyte;
constexpr std::chrono::seconds longest_wait_for_room{1};
constexpr std::chrono::seconds sync_interval{1};

/// A pipe has no disk to wait for.
bool sync(int descriptor) {
    return fdatasync(descriptor) == 0 || errno == EINVAL;
}

} // namespace

OutputFile::OutputFile(Recording recording) : recording_(std::move(recording)) {
    if (!recording_.later) {
        create();
    }
    thread_ = std::thread([this] {
        try {
            if (recording_.later) {
                create();
            }
            write_queue();
        } catch (const Error& error) {
            const std::lock_guard lock(mutex_);
            fault_ = error;
            changed_.notify_all();
        }
    });
}

OutputFile::~OutputFile() {
    finish();
    if (descriptor_ >= 0) {
        ::close(descriptor_);
    }
}

void OutputFile::create() {
    const int file = open(recording_.path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (file < 0) {
        throw_file_error(recording_.path, "record to it");
    }
    const bool overwrite = recording_.overwrite;
    const bool is_busy = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (is_busy || (lseek(file, 0, SEEK_END) > 0 && (!overwrite || ftruncate(file, 0) != 0))) {
        ::close(file);
        throw Error(Location::of_file(recording_.path.string()),
                    is_busy     ? "another program is recording to it"
                    : overwrite ? "cannot empty it"
                                : "the file exists; choose another, or pass --overwrite");
    }
    descriptor_ = file;
}

void OutputFile::append(Bytes bytes) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_for(lock, longest_wait_for_room,
                           [this] { return fault_ || queued_bytes_ < most_queued_bytes; })) {
        fault_ = Error(Location::of_file(recording_.path.string()),
                       "cannot record to it: the disk is not keeping up");
    }
    if (fault_) {
        throw Error(*fault_);
    }
    size_ += bytes.size();
    queued_bytes_ += bytes.size();
    queue_.push_back(std::move(bytes));
    changed_.notify_all();
}

void OutputFile::close() {
    finish();
    append({});
}

void OutputFile::finish() {
    if (thread_.joinable()) {
        {
            const std::lock_guard lock(mutex_);
            closing_ = true;
        }
        changed_.notify_all();
        thread_.join();
    }
}

void OutputFile::write_queue() {
    Clock::time_point synced = Clock::now();
    for (bool last = false; !last;) {
        std::unique_lock lock(mutex_);
        changed_.wait(lock, [this] { return closing_ || !queue_.empty(); });
        const std::deque<Bytes> blocks = std::exchange(queue_, {});
        last = closing_ || fault_;
        lock.unlock();

        bool good =
            std::ranges::all_of(blocks, [this](const Bytes& block) { return write_all(descriptor_, block); });
        if (good && (last || Clock::now() - synced >= sync_interval)) {
            good = sync(descriptor_);
            synced = Clock::now();
        }
        if (!good) {
            throw_file_error(recording_.path, "record to it");
        }

        lock.lock();
        for (const Bytes& block : blocks) {
            queued_bytes_ -= block.size();
        }
        changed_.notify_all();
    }
}

} // namespace sparkwire
