#include "client/editor/player.hpp"

#include "shared/platform/report.hpp"

namespace sparkwire {
namespace {

/// A longer frame is played as if it were not, so that a slow machine does not fall ever further behind.
constexpr std::chrono::duration<double> longest_played_frame{0.25};

} // namespace

Player::Player(std::unique_ptr<Playhead> viewer, bool records)
    : viewer_(std::move(viewer)), winds_(!records && !viewer_->source().link()) {
    if (winds_) {
        viewer_->show(0);
        known_ = {tick(), tick()};
    }
}

void Player::load(std::unique_ptr<Source> source, Tick tick) {
    if (viewer_) {
        viewpoint_ = viewer_->viewpoint();
    }
    viewer_ = std::make_unique<Playhead>(
        std::move(source), PlayheadSettings{.viewpoint = viewpoint_, .interpolate = true, .warn = warn});
    viewer_->seek(tick);
    if (tick == 0) {
        known_ = {};
        loop_.reset();
    }
}

void Player::play(std::chrono::duration<double> elapsed) {
    if (!winds_) {
        viewer_->play(elapsed);
        return;
    }
    if (paused_) {
        viewer_->show(tick()); // takes up a change of caps or of place
        return;
    }
    const double ticks = std::min(elapsed, longest_played_frame).count() * speed_ / seconds_at(1);
    const double moment = viewer_->moment() + ticks;
    if (loop_ && (moment > loop_->last || tick() < loop_->first)) {
        seek(loop_->first);
        return;
    }
    viewer_->show(moment);
    extend_to(tick());
    paused_ = !loop_ && at_end();
}

bool Player::at_end() const {
    return viewer_->source().ended() && tick() == known_.last;
}

void Player::set_paused(bool paused) {
    paused_ = paused && winds_;
    if (!paused && at_end()) {
        seek(known_.first);
    }
}

void Player::step(std::int64_t ticks) {
    if (!winds_) {
        return;
    }
    paused_ = true;
    const auto target = static_cast<Tick>(std::clamp<std::int64_t>(tick() + ticks, 0, limits::last_tick));
    if (target > known_.last) {
        viewer_->show(target); // which, unlike seeking, does not wait for a log that is being written
        extend_to(tick());
    } else {
        seek(target);
    }
}

void Player::seek(Tick tick) {
    if (winds_ && viewer_->tick()) {
        viewer_->seek(std::clamp(tick, known_.first, known_.last));
    }
}

void Player::pause_at(Tick tick) {
    set_paused(true);
    seek(tick);
}

void Player::rewind(std::chrono::duration<double> time) {
    if (const std::optional<Tick> earliest = viewer_->earliest()) {
        viewer_->rewind(std::max<double>(viewer_->moment() - time.count() / seconds_at(1), *earliest));
    }
}

void Player::set_speed(double speed) {
    speed_ = std::clamp(speed, speeds.front(), speeds.back());
}

void Player::speed_up() {
    speed_ = *std::upper_bound(speeds.begin(), speeds.end() - 1, speed_);
}

void Player::slow_down() {
    speed_ = *(std::lower_bound(speeds.begin() + 1, speeds.end(), speed_) - 1);
}

void Player::loop_from_here() {
    loop_ = TickRange{tick(), loop_ && loop_->last > tick() ? loop_->last : known_.last};
}

void Player::loop_to_here() {
    loop_ = TickRange{loop_ && loop_->first < tick() ? loop_->first : known_.first, tick()};
}

double Player::seconds_at(Tick tick) const {
    return static_cast<double>(tick) / viewer_->source().opening().tick_rate;
}

} // namespace sparkwire
