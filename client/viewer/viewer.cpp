#include "client/viewer/viewer.hpp"

#include "shared/text/error.hpp"
#include "shared/timeline/footprint.hpp"

#include <spdlog/spdlog.h>

#include <cmath>

namespace sparkwire {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

/// The picture's pace differs from the clock's by this much at most, to close an error in about
/// `settling_time`.
constexpr double most_slew = 0.15;
constexpr Seconds settling_time = 0.5s;

/// A larger error is not worked off, but jumped.
constexpr Seconds largest_slewed_error = 1s;

/// Offline, a longer frame is played as if it were not, so that a slow machine does not fall ever further
/// behind.
constexpr Seconds longest_frame = 0.25s;

/// Particle steps that one call of `show` may spend on rebuilding, a few milliseconds' worth, and what an
/// emitter counts as besides the particles that it has.
constexpr std::uint64_t rebuild_allowance = 1'000'000;
constexpr std::uint64_t emitter_weight = 50;

/// What the latest frame has brought a past for.
Senses retold_in(const Environment& environment) {
    return {.blocks = std::ranges::any_of(environment.terrain.changes(),
                                          [](const auto& change) { return !change.edit; }),
            .attractors = std::ranges::any_of(environment.attractors.changes(),
                                              [](const auto& change) { return change.second; })};
}

} // namespace

Viewer::Viewer(std::unique_ptr<Source> source, const ViewerSettings& settings)
    : source_(std::move(source)), live_(source_->link().has_value()), history_(source_->assets()),
      interest_({}, 0),
      simulation_(history_.definitions(),
                  {.caps = settings.viewpoint.caps,
                   .interpolate = settings.interpolate,
                   .kernels = settings.kernels,
                   .environment = &history_.environment(),
                   .sound_memory = settings.on_sound ? source_->opening().tick_rate / 2 : 0}),
      listener_(settings.on_sound), opening_(source_->opening()) {
    if (live_) {
        thrift_.emplace(settings.means);
    }
    look(settings.viewpoint);
    if (settings.record) {
        log_.emplace(*settings.record);
    }
}

Viewer::~Viewer() {
    try {
        if (log_) {
            finish_recording();
        }
    } catch (const std::exception& error) {
        spdlog::error("{}", error.what());
    }
}

void Viewer::look(const Viewpoint& viewpoint) {
    if (live_ &&
        (viewpoint.caps.film || viewpoint.access != Viewpoint::Access::addressed || !viewpoint.vantage)) {
        throw Error("only the server can let a viewer film, or see what is addressed to others");
    }
    source_->look(viewpoint);
    interest_.set_viewpoint(viewpoint);
    simulation_.look_from(viewpoint.vantage.value_or(Vantage()).place);
}

std::optional<Tick> Viewer::tick() const {
    return history_.tick() ? std::optional(simulation_.next_tick() - 1) : std::nullopt;
}

bool Viewer::settled() const {
    return tick() && tick() == history_.tick() && counters().queued == 0 && source_->covers_viewpoint();
}

ViewerCounters Viewer::counters() const {
    ViewerCounters counters = counters_;
    counters.queued = stale_.size() + lobby_.size();
    return counters;
}

template <class Action>
void Viewer::within_means(Action action) {
    if (!thrift_) {
        action();
        return;
    }
    if (fault_) {
        throw Error(*fault_);
    }
    try {
        const Allowance::InForce in_force(&thrift_->allowance());
        thrift_->begin_call();
        action();
        thrift_->count_drawing(simulation_);
    } catch (const Error& error) {
        // The tick was left half done.
        fault_ = error.what();
        simulation_.restart(simulation_.next_tick(), {});
        throw;
    }
}

bool Viewer::step() {
    bool has_stepped = false;
    within_means([&] {
        const std::optional<Tick> shown = tick();
        do {
            if (!take_frame(true)) {
                return;
            }
            keep_up(interest_.follow(history_), true);
        } while (history_.tick() <= shown && !history_.was_fresh());
        rebuild(true);
        moment_ = *tick();
        has_stepped = true;
    });
    return has_stepped;
}

bool Viewer::seek(Tick target) {
    within_means([&] { travel(target, true); });
    moment_ = tick().value_or(0);
    return tick() >= target;
}

void Viewer::show(double moment) {
    moment = moment > 0 ? std::min<double>(moment, limits::last_tick) : 0;
    within_means([&] { travel(static_cast<Tick>(std::ceil(moment)), false); });
    moment_ = tick() ? std::clamp<double>(moment, *tick() - 1.0, *tick()) : 0;
}

void Viewer::play(Seconds elapsed) {
    const std::optional<Link> link = source_->link();
    if (!link || !link->playout || source_->ended()) {
        show(moment_ + std::min(elapsed, longest_frame).count() * opening_.tick_rate);
        return;
    }
    const double ticks_per_second = opening_.tick_rate * opening_.speed;
    const double advance = elapsed.count() * ticks_per_second;
    const Seconds error{(*link->playout - moment_ - advance) / ticks_per_second};
    const bool jumps = link->interrupted || std::chrono::abs(error) > largest_slewed_error;
    show(jumps ? *link->playout
               : moment_ + advance * (1 + std::clamp(error / settling_time, -most_slew, most_slew)));
}

Tick Viewer::furthest_guess() const {
    const bool may_guess = live_ && !source_->ended();
    return *history_.tick() + (may_guess ? static_cast<Tick>(longest_wait.count()) * opening_.tick_rate : 0);
}

void Viewer::travel(Tick target, bool waits) {
    if (!tick() || (!waits && live_ && source_->link()->interrupted)) {
        skipping_ = !tick() && !log_ && source_->skip_to(target);
        bool taken = take_frame(waits);
        while (taken && !history_.was_fresh()) {
            taken = take_frame(waits);
        }
        if (!history_.tick()) {
            return;
        }
        start_over(*history_.tick());
    }
    keep_up(interest_.refresh(history_), false);
    // Stepping through one horizon costs what rebuilding does.
    if (target < *tick() ||
        target - *tick() > std::max(history_.definitions().longest_horizon(), opening_.tick_rate)) {
        jump(target, waits);
    }
    while (*history_.tick() < target && take_frame(waits)) {
        keep_up(interest_.follow(history_), true);
    }
    if (*tick() > furthest_guess() || (waits && tick() != history_.tick())) {
        start_over(*history_.tick());
    }
    while (!waits && *tick() < std::min(target, furthest_guess()) && !must_yield(waits)) {
        simulation_.run_tick();
    }
    rebuild(waits);
}

void Viewer::jump(Tick target, bool waits) {
    skipping_ = !log_ && source_->skip_to(target);
    bool moved = skipping_ && take_frame(waits);
    while (*history_.tick() < target && take_frame(waits)) {
        moved = true;
    }
    const Tick reached = waits ? *history_.tick() : std::clamp(target, *history_.tick(), furthest_guess());
    if (moved || reached < *tick()) {
        start_over(reached);
    }
}

std::optional<Frame> Viewer::next_frame(bool waits) {
    std::optional<Frame> frame = source_->next(waits ? 1000ms : 0ms);
    while (!frame && waits && !source_->ended()) {
        frame = source_->next(1000ms);
    }
    return frame;
}

bool Viewer::take_frame(bool waits) {
    std::optional<Frame> frame;
    if (!thrift_) {
        frame = next_frame(waits);
    } else if (!must_yield(waits)) {
        const Allowance::InForce none(nullptr); // a source may be a server in this very thread
        frame = next_frame(waits);
    }
    if (!frame) {
        return false;
    }
    if (frame->fresh) {
        notice_gap(*frame);
    }
    if (live_) {
        thrift_->count_frame(*frame, history_, ambience_, lobby_);
        lobby_.pass(*frame, [this](const Define& define) { return source_->has(define); });
    }
    counters_.withheld += frame->withheld;
    history_.record(*frame);
    record(*frame);
    return true;
}

void Viewer::notice_gap(const Frame& frame) {
    const std::uint64_t timeline = std::exchange(opening_, source_->opening()).timeline;
    if (std::exchange(skipping_, false) || !history_.tick()) {
        return;
    }
    if (timeline != opening_.timeline) {
        ++counters_.gaps;
        spdlog::warn("the server was restarted: its new timeline is known from tick {}", frame.tick);
        if (log_) {
            spdlog::warn("a log holds one timeline, so the recording ends here");
            finish_recording();
        }
    } else if (frame.tick > *history_.tick() + 1) {
        ++counters_.gaps;
        spdlog::warn("there is a gap: ticks {} to {} cannot be known", *history_.tick() + 1, frame.tick - 1);
    }
}

void Viewer::record(const Frame& frame) {
    try {
        if (log_) {
            Opening opening = opening_;
            opening.scope = live_ ? "viewer " + interest_.viewpoint().viewer : opening.scope;
            log_->write(frame, history_, opening, source_->assets());
        }
    } catch (const Error& error) {
        spdlog::error("{}; carrying on without recording", error.what());
        recording_fault_ = error.what();
        log_.reset();
    }
}

void Viewer::finish_recording() {
    try {
        if (log_) {
            log_->close();
        }
    } catch (const Error& error) {
        recording_fault_ = error.what();
    }
    log_.reset();
    if (recording_fault_) {
        throw Error("the recording is incomplete: " + *recording_fault_);
    }
}

void Viewer::keep_up(const Update& update, bool has_frame) {
    const Tick settled_tick = *history_.tick();
    if (update.fresh || !interest_.caps().admit_as(simulation_.settings().caps)) {
        start_over(update.fresh ? settled_tick : std::max(settled_tick, *tick()));
        return;
    }
    simulation_.drop(update.dropped);
    for (const Kept* kept : update.entered) {
        mark(kept->story.start.id);
    }
    const bool is_in_time = has_frame && settled_tick >= simulation_.next_tick();
    const Ambience::Changes& ambient = follow_ambience();
    simulation_.drop(ambient.dropped);
    for (const Story* story : ambient.found) {
        if (is_in_time && story->since == settled_tick) {
            simulation_.start(story->start);
        } else {
            mark(story->start.id);
        }
    }
    if (!is_in_time) {
        if (has_frame) {
            mark_late(update);
        }
        return;
    }
    // What an emitter senses comes with it, but a viewer that has jumped may have played ambient events
    // before the rest of their surroundings came.
    mark_ambient(retold_in(history_.environment()));
    for (const Kept* kept : update.begun) {
        simulation_.start(kept->story.start);
    }
    for (const Kept* kept : update.stopped) {
        simulation_.stop(kept->story.start.id);
    }
    for (const Kept* kept : update.moved) {
        simulation_.move(kept->story.start.id, kept->story.place(), kept->story.attitude(),
                         kept->news.jumped);
    }
    simulation_.run_tick();
}

void Viewer::mark_late(const Update& update) {
    for (const auto* list : {&update.begun, &update.stopped, &update.moved}) {
        counters_.late += list->size();
        for (const Kept* kept : *list) {
            mark(kept->story.start.id);
        }
    }
    const Environment& environment = history_.environment();
    const Senses changed{.blocks = !environment.terrain.changes().empty(),
                         .attractors = !environment.attractors.changes().empty()};
    if (!changed.any()) {
        return;
    }
    ++counters_.late;
    for (const Kept* kept : interest_.sensing(history_)) {
        mark_if_sensing(kept->story.start, changed);
    }
    mark_ambient(changed);
}

void Viewer::mark_ambient(const Senses& changed) {
    for (const Id id : changed.any() ? ambience_.ids() : std::vector<Id>()) {
        mark_if_sensing(ambience_.story(id)->start, changed);
    }
}

void Viewer::mark_if_sensing(const Start& start, const Senses& changed) {
    const Senses& senses = history_.definitions().at(start.effect)->senses;
    if ((senses.blocks && changed.blocks) || (senses.attractors && changed.attractors)) {
        mark(start.id);
    }
}

const Ambience::Changes& Viewer::follow_ambience() {
    return ambience_.follow(interest_.caps().off ? std::nullopt : interest_.vantage());
}

void Viewer::start_over(Tick tick) {
    const Update& update = interest_.restart(history_);
    if (tick > simulation_.next_tick() || tick + 1 < simulation_.next_tick()) {
        listener_.begin_at(tick);
    }
    simulation_.restart(tick + 1, interest_.caps());
    stale_.clear();
    is_stale_.clear();
    for (const Kept* kept : update.entered) {
        mark(kept->story.start.id);
    }
    ambience_.clear();
    for (const Story* story : follow_ambience().found) {
        mark(story->start.id);
    }
}

void Viewer::mark(Id id) {
    if (is_stale_.insert(id).second) {
        stale_.push_back(id);
    }
}

void Viewer::rebuild(bool everything) {
    std::vector<Story> stories;
    std::vector<Id> gone;
    for (std::uint64_t spent = 0; !stale_.empty() && (everything || spent < rebuild_allowance);
         stale_.pop_front()) {
        const Id id = stale_.front();
        is_stale_.erase(id);
        const Story* ambient = ambience_.story(id);
        if (std::optional<Story> story = ambient != nullptr ? *ambient : interest_.story(history_, id)) {
            const Tick ticks =
                std::min(*tick() - story->since, history_.definitions().at(story->start.effect)->horizon) + 1;
            spent += ticks * (emitter_weight + simulation_.live(id));
            spend(cost::entry + footprint(*story) * 4 * cost::byte);
            stories.push_back(std::move(*story));
        } else {
            gone.push_back(id);
        }
    }
    simulation_.drop(gone);
    simulation_.rebuild(stories);
    counters_.rebuilt += stories.size();
    listener_.listen(simulation_);
}

} // namespace sparkwire
