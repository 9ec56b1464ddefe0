#include "client/view/pending_emitters.hpp"

#include "shared/simulation/engine/allowance.hpp"
#include "shared/simulation/history/emitter_history.hpp"
#include "shared/simulation/timeline/footprint.hpp"

#include <utility>

namespace sparkwire {

void PendingEmitters::pass(Frame& frame, const std::function<bool(const Define&)>& has_arrived) {
    if (frame.fresh) {
        defines_.clear();
        histories_.clear();
    }
    spend(histories_.size() * cost::lookup);
    std::map<Id, Move> moves;
    std::size_t passed = 0;
    for (Entry& entry : frame.entries) {
        if (const auto* move = std::get_if<Move>(&entry); move != nullptr && !histories_.empty()) {
            moves[move->anchor] = *move;
        }
        if (!hold(entry, frame.tick, has_arrived)) {
            if (Entry& place = frame.entries[passed++]; &place != &entry) {
                place = std::move(entry);
            }
        }
    }
    frame.entries.resize(passed);

    const std::size_t arrivals = std::erase_if(defines_, [&](const auto& waiting) {
        spend((1 + waiting.second.textures.size()) * cost::lookup);
        const bool arrived = has_arrived(waiting.second);
        if (arrived) {
            frame.entries.emplace_back(waiting.second);
        }
        return arrived;
    });
    if (arrivals == 0 && moves.empty()) {
        return;
    }
    frame.entries.reserve(frame.entries.size() + (arrivals != 0 ? histories_.size() : 0));
    for (auto waiting = histories_.begin(); waiting != histories_.end();) {
        EmitterHistory& history = waiting->second;
        if (const auto move = moves.find(history.start.anchor); move != moves.end()) {
            keep(sizeof(Sample));
            history.path.push_back(
                {frame.tick, move->second.place, move->second.jumps, move->second.attitude});
        }
        if (const auto move = moves.find(history.start.target->anchor);
            move != moves.end() && history.start.target && !history.stop) {
            keep(sizeof(Sample));
            history.target_path.push_back({frame.tick, move->second.place, move->second.jumps});
        }
        if (defines_.contains(history.start.effect)) {
            ++waiting;
        } else {
            frame.entries.emplace_back(std::move(history));
            waiting = histories_.erase(waiting);
        }
    }
}

std::size_t PendingEmitters::bytes() const {
    std::size_t bytes = 0;
    for (const auto& [number, define] : defines_) {
        bytes += footprint(define);
    }
    for (const auto& [id, history] : histories_) {
        bytes += footprint(history);
    }
    return bytes;
}

bool PendingEmitters::hold(Entry& entry, Tick tick, const std::function<bool(const Define&)>& has_arrived) {
    const auto on_define = [&](const Define& define) {
        const bool waits = !has_arrived(define);
        if (waits) {
            defines_[define.number] = define;
        }
        return waits;
    };
    const auto on_stop = [&](const Stop& stop) {
        const auto found = histories_.find(stop.id);
        if (found != histories_.end()) {
            found->second.stop = found->second.stop.value_or(tick);
        }
        return found != histories_.end();
    };
    const auto on_readdress = [&](const Readdress& change) {
        const auto found = histories_.find(change.id);
        if (found != histories_.end()) {
            found->second.audience_changes.push_back(
                {tick, change.audience, std::nullopt, change.breaks_trail});
        }
        return found != histories_.end();
    };
    const auto on_set = [&](const SetParameters& change) {
        const auto found = histories_.find(change.id);
        if (found != histories_.end()) {
            add_change(found->second, change, tick);
        }
        return found != histories_.end();
    };
    const auto on_forget = [&](const Forget& forget) {
        if (defines_.erase(forget.effect) != 0) {
            spend(histories_.size() * cost::lookup);
            std::erase_if(histories_,
                          [&](const auto& history) { return history.second.start.effect == forget.effect; });
        }
        return false;
    };
    if (auto* history = std::get_if<EmitterHistory>(&entry)) {
        return hold(*history);
    }
    const auto on_start = [&](const Start& start) {
        if (defines_.contains(start.effect)) {
            histories_[start.id] = {start, tick};
        }
        return defines_.contains(start.effect);
    };
    return std::visit(Cases{on_define, on_stop, on_readdress, on_set, on_forget, on_start,
                            [this](const Drop& drop) { return histories_.erase(drop.id) != 0; },
                            [](const auto& /*other*/) { return false; }},
                      std::as_const(entry));
}

bool PendingEmitters::hold(EmitterHistory& history) {
    if (!defines_.contains(history.start.effect)) {
        return false;
    }
    const Id id = history.start.id;
    histories_[id] = std::move(history);
    return true;
}

} // namespace sparkwire
