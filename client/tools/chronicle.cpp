#include "client/tools/chronicle.hpp"

#include "shared/text/wording.hpp"
#include "sparkwire/error.hpp"

namespace sparkwire {

bool Chronicle::read(std::chrono::duration<double> allowance) try {
    const auto began = std::chrono::steady_clock::now();
    while (source_) {
        const std::optional<Frame> frame = source_->next({});
        if (frame) {
            take(*frame);
        }
        if (frame ? frame->tick >= source_->last_command().value_or(limits::last_tick) : source_->ended()) {
            source_.reset();
        } else if (!frame || std::chrono::steady_clock::now() - began > allowance) {
            return frame.has_value();
        }
    }
    return false;
} catch (const Error& error) {
    fault_ = error.what();
    source_.reset();
    return false;
}

void Chronicle::take(const Frame& frame) {
    using Kind = Happening::Kind;
    const Tick tick = frame.tick;
    last_tick_ = std::max(last_tick_, tick);
    if (frame.fresh) {
        definitions_ = {};
    }
    const auto on_edit = [&](const Edit& edit) {
        add(edit.carve ? Happening{tick, Kind::carve, "", 0, edit.carve->centre}
                       : Happening{tick, Kind::blocks, edit.runs.empty() ? block_names_[edit.block] : "chunk",
                                   0, corner_of(edit.box.low)});
    };
    for (const Entry& entry : frame.entries) {
        std::visit(Cases{on_edit, [&](const Define& define) { definitions_.add(define, source_->assets()); },
                         [&](const BlockType& type) { block_names_[type.number] = type.name; },
                         [&](const Start& start) { take(start, tick); },
                         [&](const Story& story) { take(story.start, tick); }, // as a log begins
                         [&](const Stop& stop) { add_ending(Kind::stop, stop.id, tick); },
                         [&](const Drop& drop) { add_ending(Kind::remove, drop.id, tick); },
                         [&](const Marker& marker) {
                             add({tick, Kind::marker, marker.name});
                         },
                         [](const auto& /*other*/) {}},
                   entry);
    }
}

void Chronicle::take(const Start& start, Tick tick) {
    if (starts_.contains(start.id)) {
        return;
    }
    const Definition& definition = *definitions_.at(start.effect);
    add({tick, start.once ? Happening::Kind::emit : Happening::Kind::start, definition.define.name, start.id,
         start.place});
    if (source_->last_command()) {
        last_tick_ = std::max(last_tick_, tick + definition.effect.span() + definition.horizon);
    }
}

void Chronicle::add_ending(Happening::Kind kind, Id emitter, Tick tick) {
    const Happening* start = start_of(emitter);
    add({tick, kind, start != nullptr ? start->name : "", emitter});
}

void Chronicle::add(Happening happening) {
    const std::size_t place = happenings_.size();
    if (place == limits::happenings) {
        return;
    }
    if (happening.kind == Happening::Kind::marker) {
        markers_.push_back(place);
    } else if (happening.kind == Happening::Kind::emit || happening.kind == Happening::Kind::start) {
        starts_[happening.emitter] = place;
    }
    if (is_match(happening)) {
        matches_.push_back(place);
    }
    happenings_.push_back(std::move(happening));
}

bool Chronicle::is_match(const Happening& happening) const {
    return filter_.empty() ||
           (happening.kind_name() + (" " + lower_case(happening.name))).find(filter_) != std::string::npos;
}

void Chronicle::filter(std::string_view text) {
    filter_ = lower_case(text);
    matches_.clear();
    for (std::size_t place = 0; place < happenings_.size(); ++place) {
        if (is_match(happenings_[place])) {
            matches_.push_back(place);
        }
    }
}

std::size_t Chronicle::count_between(Tick first, Tick end) const {
    const auto from = [this](Tick tick) {
        return std::ranges::lower_bound(happenings_, tick, {}, &Happening::tick);
    };
    return static_cast<std::size_t>(from(end) - from(first));
}

const Happening* Chronicle::marker_before(Tick tick) const {
    const auto next =
        std::ranges::partition_point(markers_, [&](std::size_t i) { return happenings_[i].tick < tick; });
    return next == markers_.begin() ? nullptr : &happenings_[*(next - 1)];
}

const Happening* Chronicle::marker_after(Tick tick) const {
    const auto next =
        std::ranges::partition_point(markers_, [&](std::size_t i) { return happenings_[i].tick <= tick; });
    return next == markers_.end() ? nullptr : &happenings_[*next];
}

const Happening* Chronicle::start_of(Id emitter) const {
    const auto found = starts_.find(emitter);
    return found == starts_.end() ? nullptr : &happenings_[found->second];
}

} // namespace sparkwire
