#include "server/recorder/recorder.hpp"

#include "server/logging/logging.hpp"
#include "shared/recording/log_file.hpp"

#include <fmt/format.h>

namespace sparkwire {

namespace {

/// A server that has viewers must serve the present instead.
bool goes_on_in_its_log(const ServerSettings& settings) {
    return settings.cluster && settings.cluster->role == ClusterSettings::Role::edge && settings.record &&
           !settings.listen && !settings.websocket.listen && !settings.overwrite;
}

Recording recording_for(const ServerSettings& settings, const Opening& opening,
                        const std::optional<LogEnd>& recorded) {
    const std::filesystem::path& path = settings.record.value();
    if (recorded && recorded->timeline != opening.timeline && !settings.rotation.splits()) {
        throw Error(Location::of_file(path.string()),
                    "it is the log of an earlier timeline; choose another file, or give --rotate-time for a "
                    "new part at each start");
    }
    const bool has_no_tick = goes_on_in_its_log(settings) && !recorded && is_log(path);
    return {.path = path, .overwrite = settings.overwrite || has_no_tick, .appends = recorded.has_value()};
}

} // namespace

std::optional<LogEnd> recorded_so_far(const ServerSettings& settings) {
    return goes_on_in_its_log(settings) ? end_of_log(*settings.record, settings.rotation) : std::nullopt;
}

Recorder::Recorder(const ServerSettings& settings, const Opening& opening,
                   const std::optional<LogEnd>& recorded)
    : log_(recording_for(settings, opening, recorded), opening, settings.rotation,
           [](const std::string& cause) { log_event(spdlog::level::warn, "part_not_deleted", cause); }),
      is_clustered_(settings.cluster.has_value()) {
    if (recorded) {
        next_ = recorded->timeline == opening.timeline ? recorded->tick + 1 : 0;
    }
}

void Recorder::write(const Frame& frame, const History& history, const Opening& opening) try {
    if (frame.tick < next_) {
        return;
    }
    // Only a cluster's stream can drop ticks. Any other gap is the timeline's own, as in a log that is
    // broadcast.
    if (!next_ || (!is_clustered_ && frame.fresh && last_seen_ < next_)) {
        next_ = frame.tick;
    }
    last_seen_ = frame.tick;
    std::optional<Opening> after_loss;
    if (frame.tick != next_) {
        after_loss.emplace(opening).lost_from = next_;
    }
    if (log_.write(frame, history, after_loss ? *after_loss : opening, history.assets())) {
        note_loss(frame.tick);
        next_ = frame.tick + 1;
        unwritable_.reset();
    }
} catch (const Error& error) {
    note_fault(unwritable_.emplace(error.what()));
}

void Recorder::note_loss(Tick tick) {
    if (next_ && *next_ < tick) {
        lost_ticks_ += tick - *next_;
        loss_ = fmt::format("ticks {} to {} are lost from the recording", *next_, tick - 1);
        log_event(spdlog::level::err, "ticks_lost", *loss_);
    }
}

void Recorder::note_fault(const std::optional<std::string>& fault) {
    if (fault && !fault_) {
        log_event(spdlog::level::err, "recording_failed", *fault + "; carrying on, and trying again");
    } else if (fault_ && !fault) {
        log_event(spdlog::level::info, "recording_resumed", "the recording is being written again");
    }
    fault_ = fault;
}

void Recorder::poll() {
    log_.poll();
    note_fault(unwritable_ ? unwritable_ : log_.fault());
}

void Recorder::close() try {
    note_loss(last_seen_ ? *last_seen_ + 1 : 0);
    log_.close();
    note_fault(std::nullopt);
} catch (const Error& error) {
    note_fault(error.what());
}

} // namespace sparkwire
