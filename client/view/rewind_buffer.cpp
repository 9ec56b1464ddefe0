#include "client/view/rewind_buffer.hpp"

#include "shared/simulation/timeline/footprint.hpp"

#include <cmath>
#include <utility>

namespace sparkwire {
namespace {

/// Seconds between checkpoints. One that is n times `small_checkpoint_bytes` puts the next off n times as
/// long, so a large world is not copied over and over.
constexpr Tick seconds_between_checkpoints = 2;
constexpr std::size_t small_checkpoint_bytes = 2 * limits::mebibyte;

} // namespace

void RewindBuffer::write(Frame frame, const std::optional<Request>& served, const ViewerTimeline& present,
                         std::uint32_t tick_rate) {
    const Tick tick = frame.tick;
    if (frame.fresh) {
        drop_from(tick); // another edge may be a little behind the last
    }
    if (frame.fresh || !kept_.empty()) {
        add(std::move(frame), served, tick_rate);
    }
    if (tick >= next_checkpoint_) {
        add(present.checkpoint(), served, tick_rate);
    }
    const auto before = [&](double seconds) {
        return tick - std::min(tick, static_cast<Tick>(std::ceil(seconds * tick_rate)));
    };
    wanted_from_ =
        std::max(std::min(before(seconds_), retained_.value_or(tick)), before(limits::rewind_seconds));
    drop_old();
    held_.set(bytes_);
}

void RewindBuffer::add(Frame frame, const std::optional<Request>& served, std::uint32_t tick_rate) {
    const std::size_t bytes = sizeof(Kept) + footprint(frame);
    spend(bytes * cost::byte);
    if (frame.fresh) {
        const auto intervals = static_cast<Tick>(std::max<std::size_t>(bytes / small_checkpoint_bytes, 1));
        next_checkpoint_ = frame.tick + intervals * seconds_between_checkpoints * tick_rate;
        checkpoints_.push_back(frame.tick);
    }
    bytes_ += bytes;
    kept_.push_back({std::move(frame), served, bytes});
}

void RewindBuffer::drop_from(Tick tick) {
    for (; !kept_.empty() && kept_.back().tick() >= tick; kept_.pop_back()) {
        bytes_ -= kept_.back().bytes;
    }
    std::erase_if(checkpoints_, [=](Tick checkpoint) { return checkpoint >= tick; });
    if (next_tick_ > tick) {
        next_tick_ = tick;
    }
}

void RewindBuffer::drop_old() {
    while (bytes_ > most_bytes_ || (checkpoints_.size() > 1 && checkpoints_[1] <= wanted_from_)) {
        checkpoints_.pop_front();
        do {
            bytes_ -= kept_.front().bytes;
            kept_.pop_front();
        } while (!kept_.empty() && !kept_.front().frame.fresh);
    }
}

void RewindBuffer::clear() {
    drop_from(0);
    release();
}

std::optional<Tick> RewindBuffer::earliest() const {
    const auto first = std::ranges::lower_bound(kept_, wanted_from_, {}, &Kept::tick);
    return first != kept_.end() ? std::optional(first->tick()) : std::nullopt;
}

bool RewindBuffer::has(Tick tick) const {
    return tick >= wanted_from_ && std::ranges::binary_search(kept_, tick, {}, &Kept::tick);
}

bool RewindBuffer::skip_to(Tick tick) {
    const bool goes_on = next_tick_ && !skipped_ && *next_tick_ <= tick + 1;
    const auto later = std::ranges::upper_bound(checkpoints_, tick);
    if (later == checkpoints_.begin() || (goes_on ? *std::prev(later) < *next_tick_ : !has(tick))) {
        return false;
    }
    next_tick_ = *std::prev(later);
    skipped_ = true;
    return true;
}

std::optional<Frame> RewindBuffer::next() {
    auto found = std::ranges::lower_bound(kept_, next_tick_.value(), {}, &Kept::tick);
    if (found == kept_.end()) {
        return std::nullopt;
    }
    if (std::exchange(skipped_, false) && !found->frame.fresh) {
        ++found;
    }
    next_tick_ = found->tick() + 1;
    served_ = found->served;
    return found->frame;
}

} // namespace sparkwire
