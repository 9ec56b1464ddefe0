#include "client/app/load/crowd.hpp"

#include "client/sources/remote_server.hpp"
#include "shared/platform/content.hpp"
#include "shared/platform/this_process.hpp"

#include <asio/steady_timer.hpp>

#include <cmath>
#include <random>

namespace sparkwire {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

constexpr std::chrono::milliseconds crowd_poll_interval{50};
constexpr Seconds longest_stall{8};
constexpr double walk_length = 100; ///< blocks

/// Enough to keep a server's handshakes at their limit. With more, this thread would be late to answer for
/// those who are in already.
constexpr std::ptrdiff_t most_joining = 64;

double milliseconds_late(const Opening& opening, Tick tick) {
    const std::chrono::duration<double, std::milli> now = std::chrono::system_clock::now().time_since_epoch();
    return now.count() - static_cast<double>(opening.started) -
           1000.0 * tick / (opening.tick_rate * opening.speed);
}

} // namespace

std::int64_t CrowdReport::delay(double share) const {
    double rest = 0;
    for (const auto& [milliseconds, count] : delays) {
        rest += static_cast<double>(count);
    }
    rest *= share;
    for (const auto& [milliseconds, count] : delays) {
        if (rest -= static_cast<double>(count); rest <= 0) {
            return milliseconds;
        }
    }
    return 0;
}

class Crowd::Loop {
public:
    explicit Loop(CrowdSettings settings)
        : settings_(std::move(settings)),
          remote_(io_, Address::parse(settings_.address, udp_scheme), join_settings(0)),
          loses_(settings_.loss) {
        raise_descriptor_limit(); // each viewer has a socket
        poll();
    }

    ~Loop() {
        for (const auto& member : members_) {
            member->dialer->leave();
        }
    }

    [[nodiscard]] Place place_of(std::size_t viewer) const {
        const auto side = static_cast<std::size_t>(std::ceil(std::sqrt(settings_.viewers)));
        const auto along = [&](std::size_t step) {
            return ((static_cast<double>(step) + 0.5) / static_cast<double>(side) - 0.5) * settings_.spread;
        };
        return Place::nearest({along(viewer % side), 0, along(viewer / side)});
    }

    /// Until `seconds` have passed, or every viewer has left or is `done`.
    CrowdReport run(double seconds, bool (*done)(const ViewerEnd&)) {
        report_ = {};
        const Instant began = Clock::now();
        const auto is_over = [&](const auto& member) { return member->end.has_left() || done(member->end); };
        while (report_.seconds < seconds &&
               (members_.size() < settings_.viewers || !std::ranges::all_of(members_, is_over))) {
            send_in_more();
            io_.run_for(crowd_poll_interval);
            const double before = std::exchange(report_.seconds, Seconds(Clock::now() - began).count());
            if (std::isfinite(seconds)) {
                disturb(report_.seconds - before);
            }
        }
        for (const auto& member : members_) {
            report_.connected += member->end.link(began).connected ? 1 : 0;
            if (const std::optional<std::string>& fault = member->end.fault()) {
                ++report_.faults[*fault];
            }
        }
        return report_;
    }

private:
    struct Member {
        Member(Loop& loop, std::size_t its_number)
            : number(its_number), end(loop.join_settings(number), random_connection(), loop.assets_, nullptr,
                                      make_asset, Clock::now()),
              dialer(loop.remote_.dial(end, {[this, &loop](Dialer::SocketId socket, ByteSpan datagram) {
                                                 loop.receive(*this, socket, datagram);
                                             },
                                             [&loop] { return loop.loses_(loop.luck_); }})) {}

        std::size_t number;
        ViewerEnd end;
        std::unique_ptr<Dialer> dialer;
        std::optional<Tick> tick; ///< of its last frame
        Instant thaws;
        Instant made = Clock::now();
    };

    [[nodiscard]] Viewpoint viewpoint_of(std::size_t number, const Place& away = {}) const {
        return {WorldLocation{settings_.world, place_of(number) + away}, "load-" + std::to_string(number)};
    }

    [[nodiscard]] JoinSettings join_settings(std::size_t number) const {
        JoinSettings settings{.viewpoint = viewpoint_of(number), .authorities = settings_.authorities};
        if (settings_.token) {
            settings.token = [this, name = settings.viewpoint.viewer] { return settings_.token(name); };
        }
        return settings;
    }

    std::unique_ptr<Member> new_member(std::size_t number) {
        auto member = std::make_unique<Member>(*this, number);
        member->dialer->poll(Clock::now());
        return member;
    }

    void send_in_more() {
        const auto is_joining = [](const auto& member) {
            return !member->end.opening() && !member->end.has_left();
        };
        if (members_.size() < settings_.viewers) {
            for (auto joining = std::ranges::count_if(members_, is_joining);
                 joining < most_joining && members_.size() < settings_.viewers; ++joining) {
                members_.push_back(new_member(members_.size()));
            }
        }
    }

    void receive(Member& member, Dialer::SocketId socket, ByteSpan datagram) {
        if (const Instant now = Clock::now(); now >= member.thaws && !loses_(luck_)) {
            report_.bytes += datagram.size();
            ++report_.datagrams;
            member.dialer->receive(socket, datagram, now);
            member.dialer->poll(now);
            take_frames(member);
        }
    }

    void take_frames(Member& member) {
        while (const std::optional<Frame> frame = member.end.take_frame(false)) {
            const Tick last = std::exchange(member.tick, frame->tick).value_or(frame->tick);
            ++report_.ticks;
            report_.missed_ticks += frame->tick > last ? frame->tick - last - 1 : 0;
            report_.withheld += frame->withheld;
            for (const Entry& entry : frame->entries) {
                report_.events += std::holds_alternative<Start>(entry) ? 1 : 0;
            }
            if (!frame->fresh && !frame->entries.empty()) {
                ++report_.delays[std::llround(milliseconds_late(*member.end.opening(), frame->tick))];
            }
            if (settings_.on_frame) {
                settings_.on_frame(member.number, *frame);
            }
        }
    }

    void walk(Member& member, Instant now) const {
        if (settings_.walk != 0) {
            const double walked = settings_.walk * Seconds(now - member.made).count();
            const Place away = Place::nearest({std::abs(std::remainder(walked, 2 * walk_length)), 0, 0});
            member.end.look(viewpoint_of(member.number, away));
        }
    }

    void poll() {
        const Instant now = Clock::now();
        for (const auto& member : members_) {
            if (now >= member->thaws) {
                walk(*member, now);
                member->dialer->poll(now);
            }
        }
        timer_.expires_after(crowd_poll_interval);
        timer_.async_wait([this](std::error_code /*never_cancelled*/) { poll(); });
    }

    void disturb(double seconds) {
        const auto anyone = [this]() -> std::unique_ptr<Member>& {
            return members_[luck_() % members_.size()];
        };
        for (owed_churn_ += settings_.churn * seconds; owed_churn_ >= 1; --owed_churn_) {
            if (std::unique_ptr<Member>& member = anyone(); !member->end.has_left()) {
                if (luck_() % 2 == 0) {
                    member->dialer->leave();
                }
                member = new_member(member->number);
            }
        }
        for (owed_stalls_ += settings_.stalls * seconds; owed_stalls_ >= 1; --owed_stalls_) {
            const Seconds stall = longest_stall * std::uniform_real_distribution()(luck_);
            // One that froze before it was let in would take that for the server's silence.
            if (Member& member = *anyone(); member.end.opening() && member.thaws < Clock::now()) {
                member.thaws = Clock::now() + std::chrono::round<Clock::duration>(stall);
            }
        }
    }

    CrowdSettings settings_;
    Assets assets_;
    asio::io_context io_{1};
    RemoteServer remote_;
    std::bernoulli_distribution loses_;
    std::mt19937 luck_;
    std::vector<std::unique_ptr<Member>> members_;
    asio::steady_timer timer_{io_};
    double owed_churn_ = 0;
    double owed_stalls_ = 0;
    CrowdReport report_;
};

Crowd::Crowd(CrowdSettings settings) : loop_(std::make_unique<Loop>(std::move(settings))) {}

Crowd::~Crowd() = default;

Place Crowd::place_of(std::size_t viewer) const {
    return loop_->place_of(viewer);
}

CrowdReport Crowd::join() {
    return loop_->run(INFINITY, [](const ViewerEnd& end) { return end.opening().has_value(); });
}

CrowdReport Crowd::run(double seconds) {
    return loop_->run(seconds, [](const ViewerEnd& /*end*/) { return false; });
}

} // namespace sparkwire
