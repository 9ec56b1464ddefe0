#include "server/cluster/timeline_writer.hpp"

#include "shared/log/chunk.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

/// A write that has taken this long is a fault.
constexpr std::chrono::seconds longest_write{2};

/// Neither a checkpoint nor what follows it takes more than this share of the stream, so the latest whole one
/// is never dropped while the next is being written.
constexpr std::uint64_t stream_shares = 4;

/// What NATS stores for a message besides its data.
constexpr std::uint64_t message_overhead = 256;

} // namespace

TimelineWriter::TimelineWriter(const Streams& streams, Pen& pen, const Assets& assets, const Opening& opening,
                               const std::optional<Passage>& inherited, std::function<void()> wake)
    : streams_(streams), pen_(pen), assets_(assets), wake_(std::move(wake)), replica_(assets, opening) {
    if (inherited) {
        replica_.record(*inherited);
        settled_.push_back(inherited->frames.front());
        for (const Entry& entry : settled_.front().entries) {
            std::ranges::copy(assets_named(entry), std::inserter(stored_, stored_.end()));
        }
    }
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
}

void TimelineWriter::push(Frame frame, const Memos& memos) {
    const std::lock_guard lock(mutex_);
    pending_.frames.push_back(std::move(frame));
    for (const auto& [key, text] : memos) {
        pending_.memos[key] = text;
    }
    changed_.notify_one();
}

std::optional<Frame> TimelineWriter::take() {
    const std::lock_guard lock(mutex_);
    if (settled_.empty()) {
        return std::nullopt;
    }
    Frame frame = std::move(settled_.front());
    settled_.pop_front();
    return frame;
}

void TimelineWriter::finish(Producer::Ending ending) {
    const std::lock_guard lock(mutex_);
    finishing_ = ending;
    changed_.notify_one();
}

void TimelineWriter::fail(const std::string& cause) {
    std::unique_lock lock(mutex_);
    failure_ = failure_.value_or(cause);
    lock.unlock();
    thread_.request_stop();
}

std::optional<Producer::Ending> TimelineWriter::ending() const {
    const std::lock_guard lock(mutex_);
    return settled_.empty() ? ending_ : std::nullopt;
}

std::optional<std::string> TimelineWriter::fault() const {
    const std::lock_guard lock(mutex_);
    if (failure_ || !trying_since_ || Clock::now() - *trying_since_ < longest_write) {
        return failure_;
    }
    return trouble_.empty() ? "NATS is not answering" : trouble_;
}

std::optional<std::string> TimelineWriter::failure() const {
    const std::lock_guard lock(mutex_);
    return failure_;
}

void TimelineWriter::run(const std::stop_token& stop) {
    std::optional<Producer::Ending> ending;
    std::optional<std::string> failure;
    try {
        while (!ending && !stop.stop_requested()) {
            std::unique_lock lock(mutex_);
            changed_.wait_for(lock, stop, heartbeat,
                              [this] { return finishing_ || !pending_.frames.empty(); });
            Passage passage = std::exchange(pending_, {});
            ending = finishing_;
            lock.unlock();
            passage.closes = ending == Producer::Ending::closed;
            write(std::move(passage), stop);
        }
        insist([this] { pen_.write({streams_.left}); }, stop);
    } catch (const std::exception& error) {
        failure = error.what();
    }
    std::unique_lock lock(mutex_);
    failure_ = failure_ ? failure_ : failure;
    ending_ = failure_ ? Producer::Ending::left : ending;
    lock.unlock();
    wake_();
}

void TimelineWriter::write(Passage passage, const std::stop_token& stop) {
    for (const Frame& frame : passage.frames) {
        for (const Entry& entry : frame.entries) {
            for (const ContentHash& hash : assets_named(entry)) {
                if (stored_.insert(hash).second) {
                    insist([&] { streams_.store({hash, assets_.find(hash)}); }, stop);
                }
            }
        }
    }
    const bool is_empty = passage.frames.empty() && !passage.closes;
    write_whole(is_empty ? streams_.beat : streams_.ticks, is_empty ? Bytes() : encode(passage), stop);
    replica_.record(passage);

    // Nobody can read a new timeline's first ticks until it has a checkpoint, so they settle after that.
    if (!passage.frames.empty() && passage.frames.front().fresh) {
        write_checkpoint(stop);
        if (passage.closes) {
            write_whole(streams_.ticks, encode(Passage{.closes = true}), stop);
        }
    }
    std::unique_lock lock(mutex_);
    std::ranges::move(passage.frames, std::back_inserter(settled_));
    lock.unlock();
    wake_();

    const bool is_due = replica_.tick() >= next_checkpoint_ ||
                        (pen_.room() != 0 && bytes_since_checkpoint_ > pen_.room() / stream_shares);
    if (is_due && !passage.closes && replica_.tick()) {
        write_checkpoint(stop);
    }
}

void TimelineWriter::write_checkpoint(const std::stop_token& stop) {
    const Bytes whole = encode(replica_.checkpoint());
    if (pen_.room() != 0 && whole.size() > pen_.room() / stream_shares) {
        throw Error(fmt::format(
            "a checkpoint of {} bytes needs a stream {} times as large; raise --stream-size for {}",
            whole.size(), stream_shares, streams_.timeline.name));
    }
    write_whole(streams_.checkpoint, whole, stop);
    bytes_since_checkpoint_ = 0;
    // A large one is written more seldom.
    next_checkpoint_ = replica_.tick().value_or(0) +
                       parts_in(whole) * log_format::checkpoint_seconds * replica_.opening().tick_rate;
}

void TimelineWriter::write_whole(const std::string& subject, const Bytes& whole,
                                 const std::stop_token& stop) {
    const std::uint32_t parts = parts_in(whole);
    for (std::uint32_t number = 0; number < parts; ++number) {
        insist(
            [&] {
                pen_.write({number + 1 < parts ? streams_.part : subject, part_of(whole, number), "", parts});
            },
            stop);
    }
    bytes_since_checkpoint_ += whole.size() + parts * message_overhead;
}

void TimelineWriter::insist(const std::function<void()>& attempt, const std::stop_token& stop) {
    std::unique_lock lock(mutex_);
    trying_since_ = Clock::now();
    trouble_.clear();
    while (!stop.stop_requested()) {
        lock.unlock();
        try {
            attempt();
            lock.lock();
            trying_since_.reset();
            return;
        } catch (const NatsTrouble& trouble) {
            lock.lock();
            trouble_ = trouble.what();
        }
        changed_.wait_for(lock, stop, nats_retry_interval, [] { return false; });
    }
    throw Error("the server stopped before the stream had its last ticks");
}

} // namespace sparkwire
