#include "shared/log/splicing.hpp"

#include "shared/asset/file.hpp"
#include "shared/history/feed.hpp"
#include "shared/log/reading.hpp"
#include "shared/messages/report.hpp"

#include <list>

namespace sparkwire {

bool cut_log(const std::filesystem::path& log, const Cut& cut, const Recording& recording) {
    refuse_same_file(log, recording.path);
    Reading reading(log);
    if (!reading.reach(cut.first) || reading.frame.tick > cut.last) {
        throw Error(reading.where, "it has none of the ticks asked for");
    }
    const Assets& assets = reading.log.assets();
    const bool strips = cut.viewer || cut.only_public;
    Opening opening = reading.log.opening();
    if (strips) {
        opening.labels.clear();
        opening.scope = cut.viewer ? "viewer " + *cut.viewer : "public";
    }
    LogWriter output(recording);
    Feed feed({std::nullopt, cut.viewer.value_or(""),
               cut.viewer ? Viewpoint::Access::addressed : Viewpoint::Access::public_only},
              0);
    History stripped(assets);
    do {
        if (strips) {
            const Frame frame = feed.next(reading.history);
            stripped.record(frame);
            output.write(frame, stripped, opening, assets);
        } else {
            output.write(reading.frame, reading.history, opening, assets);
        }
    } while (reading.frame.tick < cut.last && reading.advance() && reading.frame.tick <= cut.last);
    output.close();
    return !reading.damaged();
}

bool join_logs(std::span<const std::filesystem::path> logs, const Recording& recording) {
    std::list<Reading> parts;
    std::optional<Opening> first;
    for (const std::filesystem::path& path : logs) {
        refuse_same_file(path, recording.path);
        Reading& part = parts.emplace_back(path);
        if (!part.advance()) {
            continue;
        }
        const Opening& opening = part.log.opening();
        first = first.value_or(opening);
        if (opening.timeline != first->timeline) {
            throw Error(part.where,
                        "it is from another timeline than the logs before it, so they cannot be joined");
        }
        if (opening.scope != first->scope) {
            throw Error(part.where, "it keeps other private entries than the logs before it; cut them all "
                                    "with the same --viewer or --public first");
        }
    }
    LogWriter output(recording);
    for (Tick next = 0;;) {
        Reading* best = nullptr;
        for (Reading& part : parts) {
            best = part.reach(next) && (best == nullptr || part.frame.tick < best->frame.tick) ? &part : best;
        }
        if (best == nullptr) {
            break;
        }
        if (next != 0 && best->frame.tick != next) {
            messages().warn("no part has ticks {} to {}", next, best->frame.tick - 1);
        }
        best->frame.fresh = true;
        do {
            output.write(best->frame, best->history, best->log.opening(), best->log.assets());
            next = best->frame.tick + 1;
        } while (best->advance() && best->frame.tick == next);
    }
    output.close();
    return std::ranges::none_of(parts, &Reading::damaged);
}

} // namespace sparkwire
