#include "shared/history/feed.hpp"

#include "shared/engine/float_mode.hpp"

#include <utility>

namespace sparkwire {

Frame Feed::next(const History& history, Ration* ration, std::vector<Entry> spare) {
    const FloatMode mode;
    const bool can_follow = std::exchange(begun_, true) || history.was_fresh();
    const Update& update =
        can_follow ? interest_.follow(history, ration) : interest_.restart(history, ration);
    spare.clear();
    Frame frame{.tick = *history.tick(),
                .entries = std::move(spare),
                .fresh = update.fresh,
                .withheld = update.withheld};
    if (frame.fresh) {
        defined_.clear();
        settings_.clear();
        pin_.reset();
    }
    frame.entries.reserve(update.begun.size() + update.entered.size() + update.moved.size());
    static const std::optional<Vantage> untold; // a viewer that is pinned where it may not see is only off
    const std::optional<Vantage>& pin = interest_.pin();
    if (const auto& told = pin && interest_.grant().allows(pin->world) ? pin : untold; pin_ != told) {
        pin_ = told;
        frame.entries.emplace_back(Pin{"", pin_});
    }
    if (settings_ != interest_.terms().settings) {
        settings_ = interest_.terms().settings;
        frame.entries.emplace_back(Terms{.reset = true, .settings = settings_});
    }
    // Definitions go first, so that they do not break up the runs that are packed.
    for (const auto* list : {&update.begun, &update.entered}) {
        for (const Kept* kept : *list) {
            define(*kept->definition, frame);
        }
    }
    std::vector<Entry> world = vicinity_.follow(history, interest_, update, frame.memory);
    for (const Entry& entry : world) {
        if (const auto* type = std::get_if<BlockType>(&entry); type != nullptr && type->ambient) {
            if (const Definition* ambient = history.definitions().find(type->ambient->effect)) {
                define(*ambient, frame);
            }
        }
    }
    std::ranges::move(world, std::back_inserter(frame.entries));
    for (const Kept* kept : update.begun) {
        interest_.redact(std::get<Start>(frame.entries.emplace_back(kept->story.start)));
    }
    for (const Id id : update.dropped) {
        frame.entries.emplace_back(Drop{id});
    }
    for (const Kept* kept : update.stopped) {
        frame.entries.emplace_back(Stop{kept->story.start.id});
    }
    std::map<Id, Move> moves;
    for (const Kept* kept : update.moved) {
        const Start& start = kept->story.start;
        moves.emplace(start.anchor, Move{start.anchor, kept->story.place() - start.offset, kept->news.jumped,
                                         kept->story.attitude()});
    }
    for (const auto& [anchor, move] : moves) {
        frame.entries.emplace_back(move);
    }
    for (const Kept* kept : update.entered) {
        frame.entries.emplace_back(*interest_.story(history, kept->story.start.id));
    }
    return frame;
}

void Feed::define(const Definition& definition, Frame& frame) {
    const EffectNumber number = definition.define.number;
    if (number >= defined_.size()) {
        defined_.resize(number + 1);
    }
    if (!defined_[number]) {
        defined_[number] = true;
        frame.entries.emplace_back(definition.define);
    }
}

} // namespace sparkwire
