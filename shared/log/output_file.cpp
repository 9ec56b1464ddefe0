#include "shared/log/output_file.hpp"

#include "shared/asset/file.hpp"
#include "shared/text/limits.hpp"
#include "sparkwire/error.hpp"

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

bool write_all(int descriptor, ByteSpan bytes) {
    while (!bytes.empty()) {
        const ssize_t written = write(descriptor, bytes.data(), bytes.size());
        if (written < 0 && errno != EINTR) {
            return false;
        }
        bytes = bytes.subspan(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
    }
    return true;
}

/// A pipe has no disk to wait for.
bool sync(int descriptor) {
    return fdatasync(descriptor) == 0 || errno == EINVAL;
}

} // namespace

OutputFile::OutputFile(std::filesystem::path path, bool overwrite)
    : path_(std::move(path)),
      descriptor_(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
    if (descriptor_ < 0) {
        throw_file_error(path_, "record to it");
    }
    const bool is_busy = flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (is_busy || (lseek(descriptor_, 0, SEEK_END) > 0 && (!overwrite || ftruncate(descriptor_, 0) != 0))) {
        ::close(descriptor_);
        throw Error(Location::of_file(path_.string()),
                    is_busy     ? "another program is recording to it"
                    : overwrite ? "cannot empty it"
                                : "the file exists; choose another, or pass --overwrite");
    }
    thread_ = std::thread([this] { write_queue(); });
}

OutputFile::~OutputFile() {
    finish();
    ::close(descriptor_);
}

void OutputFile::append(Bytes bytes) {
    std::unique_lock lock(mutex_);
    if (!changed_.wait_for(lock, longest_wait_for_room,
                           [this] { return fault_ || queued_bytes_ < most_queued_bytes; })) {
        fault_ = "the disk is not keeping up";
    }
    if (fault_) {
        throw Error(Location::of_file(path_.string()), "cannot record to it: " + *fault_);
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
        const int cause = errno;

        lock.lock();
        for (const Bytes& block : blocks) {
            queued_bytes_ -= block.size();
        }
        if (!good) {
            fault_ = std::generic_category().message(cause);
            last = true;
        }
        changed_.notify_all();
    }
}

} // namespace sparkwire
