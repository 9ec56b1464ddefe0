#include "shared/commands/script/dumper.hpp"

#include "shared/commands/terms_json.hpp"
#include "shared/effects/json/json.hpp"
#include "shared/platform/content.hpp"
#include "shared/simulation/engine/float_mode.hpp"
#include "shared/simulation/timeline/record.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <utility>

namespace sparkwire {
namespace {

/// Ticks between looks for names that the script can give up, so that a long one stays within the limits.
constexpr Tick sweep_interval = 200;

constexpr std::size_t spare_names = 256;

std::string emitter_id(Id id) {
    return fmt::format(R"(,"id":"emitter {}")", id);
}

std::string number(Id id) {
    return fmt::format(R"(,"number":{})", id);
}

std::string anchor_name(Id anchor) {
    return fmt::format(R"("anchor {}")", anchor);
}

std::string at(const Place& place) {
    return fmt::format(R"(,"at":[{},{},{}])", place.coordinate(0), place.coordinate(1), place.coordinate(2));
}

/// Nothing if it stood so `before`.
std::string attitude_fields(const Attitude& attitude, const Attitude& before) {
    return attitude == before ? ""
                              : fmt::format(R"(,"yaw":{},"pitch":{},"roll":{},"scale":{},"sneaking":{})",
                                            attitude.degrees(0), attitude.degrees(1), attitude.degrees(2),
                                            attitude.scale(), attitude.sneaking);
}

std::string to(const StampedAudience& audience) {
    return R"(,"to":)" + audience_json(audience.names()) +
           (audience.scope() != 0 ? fmt::format(R"(,"scope":{})", audience.scope()) : "");
}

std::string params_json(const std::vector<Argument>& arguments, const CompiledEffect& effect) {
    Names members;
    for (const Argument& argument : arguments) {
        members.push_back(
            fmt::format("{}:{}", json_string(effect.parameters[argument.parameter]), double{argument.value}));
    }
    return fmt::format(R"(,"params":{{{}}})", fmt::join(members, ","));
}

std::string extent_field(const std::optional<EmitterExtent>& extent) {
    return extent ? fmt::format(R"(,"extent":[{},{}])", extent->horizon, extent->reach) : "";
}

std::string past(const Frame& frame) {
    return fmt::format(R"(,"past":"{}")", to_base64(encode(frame)));
}

/// A history that begins in its own frame, with no other changes, is a plain start.
bool is_new(const EmitterHistory& history, Tick tick) {
    return history.since == tick && history == EmitterHistory{history.start, tick};
}

} // namespace

void Dumper::say(std::string_view op, const std::string& fields) {
    print_(fmt::format(R"({{"tick":{},"op":"{}"{}}})", tick_, op, fields));
}

void Dumper::write(const Frame& frame, const History& history, const Assets& assets) {
    const FloatMode mode;
    if (frame.fresh) {
        start_afresh(frame.tick);
    }
    tick_ = frame.tick;
    next_tick_ = tick_ + 1;
    if (frame.memory != 0) {
        say("restore", past(Frame{.memory = frame.memory}));
    }
    const auto definition = [&](const Start& start) -> const Definition& {
        return *history.definitions().at(start.effect);
    };
    const auto on_history = [&](const EmitterHistory& emitter_history) {
        const bool plain = is_new(emitter_history, tick_) && emitter_history.start.id > last_number_;
        begin(emitter_history.start, plain ? nullptr : &emitter_history, definition(emitter_history.start),
              assets);
    };
    const auto on_stop = [this](const Stop& stop) {
        if (running_.erase(stop.id) != 0) {
            say("stop", emitter_id(stop.id));
        }
    };
    const auto on_readdress = [this](const Readdress& change) {
        say("audience",
            number(change.id) + to(change.audience) + (change.breaks_trail ? R"(,"breaks_trail":true)" : ""));
    };
    const Cases cases{
        [&](const Start& start) { begin(start, nullptr, definition(start), assets); },
        on_history,
        on_stop,
        on_readdress,
        [&](const SetParameters& change) { set_parameters(change, history); },
        [this](const Drop& drop) { remove(drop.id); },
        [this](const Clear& entry) { clear(entry); },
        [this](const Move& move) { place_anchor(move); },
        [this](const Terms& terms) { set_terms(terms); },
        [this](const Pin& pin) { set_pin(pin); },
        [this](const Marker& marker) { say("marker", R"(,"name":)" + json_string(marker.name)); },
        [](const Define&) {},
        [](const Preload&) {},
        [this](const Forget& forget) { forget_effect(forget.effect); },
        [&](const auto& other) { restore(other, history, assets); }};
    for (const Entry& entry : frame.entries) {
        std::visit(cases, entry);
    }
    if (tick_ % sweep_interval == 0) {
        forget_ended(history);
    }
}

void Dumper::remove(Id id) {
    if (running_.erase(id) != 0) {
        say("stop", emitter_id(id));
    }
    say("remove", number(id));
    emitters_.erase(id);
}

void Dumper::clear(const Clear& entry) {
    const NameKey world = key_of(entry.world);
    std::erase_if(running_, [=](const auto& running) { return running.second.world == world; });
    say("clear", fmt::format(R"(,"world":{},"keep_level":true,"keeps_blocks":{})", json_string(entry.world),
                             entry.keeps_blocks));
}

void Dumper::set_parameters(const SetParameters& change, const History& history) {
    const auto running = running_.find(change.id);
    const Definition* definition =
        running != running_.end() ? history.definitions().find(running->second.effect) : nullptr;
    if (definition != nullptr) { // or else it has ended, and the entry does nothing
        validate(change, definition->effect);
        say("set", emitter_id(change.id) + params_json(change.arguments, definition->effect) +
                       extent_field(change.extent));
    }
}

void Dumper::start_afresh(Tick tick) {
    if (tick != 0) {
        tick_ = next_tick_;
        say("gap", fmt::format(R"(,"until":{})", tick));
    }
    defined_.clear();
    free_names_.clear();
    anchors_.clear();
    emitters_.clear();
    running_.clear();
}

void Dumper::restore(const Entry& entry, const History& history, const Assets& assets) {
    std::string fields;
    if (const auto* type = std::get_if<BlockType>(&entry)) {
        if (const Definition* ambient =
                type->ambient ? history.definitions().find(type->ambient->effect) : nullptr) {
            fields += R"(,"ambient":)" + define(ambient->define, assets);
        }
        fields +=
            type->texture ? fmt::format(R"(,"texture":"{}")", to_base64(*assets.find(*type->texture))) : "";
    } else if (const auto* piece = std::get_if<MeshPiece>(&entry); piece != nullptr && !piece->is_forgotten) {
        const SharedBytes bytes = assets.find(piece->hash);
        fields += bytes ? fmt::format(R"(,"piece":"{}")", to_base64(*bytes)) : "";
    }
    say("restore", fields + past(Frame{0, {entry}}));
}

void Dumper::begin(const Start& start, const EmitterHistory* history, const Definition& definition,
                   const Assets& assets) {
    const std::string effect = define(definition.define, assets);
    const bool is_named = !start.once && (history == nullptr || !history->stop);
    std::string fields = (is_named ? emitter_id(start.id) : "") + R"(,"effect":)" + effect;
    if (start.anchor != 0) {
        // A history may be of an emitter that no longer follows its anchor, and so does not say where that
        // is.
        const Move move{.anchor = start.anchor,
                        .place = (history != nullptr ? history->place() : start.place) - start.offset,
                        .attitude = history != nullptr ? history->attitude() : start.attitude};
        if (!anchors_.contains(start.anchor) || (history == nullptr && anchors_[start.anchor] != move)) {
            place_anchor(move);
        }
        fields += R"(,"anchor":)" + anchor_name(start.anchor);
    }
    fields += start.target ? aim(start, history) : "";
    if (history != nullptr) {
        fields += past(Frame{tick_, {*history}});
    } else {
        fields +=
            at(start.anchor != 0 ? start.offset : start.place) + fmt::format(R"(,"seed":{})", start.seed);
        fields += start.anchor != 0 ? "" : attitude_fields(start.attitude, {});
        fields += start.world.empty() ? "" : R"(,"world":)" + json_string(start.world);
        fields += start.audience == StampedAudience() ? "" : to(start.audience);
        fields += start.entity ? fmt::format(R"(,"entity":{})", *start.entity) : "";
        if (const std::optional<Prediction>& prediction = start.prediction) {
            fields += fmt::format(R"(,"key":{},"predicted_by":{})", prediction->key,
                                  json_string(prediction->viewer));
        }
        fields += start.arguments.empty() ? "" : params_json(start.arguments, definition.effect);
        fields += extent_field(start.extent);
    }
    if (history != nullptr || start.target || start.id != last_number_ + 1) {
        fields += number(start.id);
    }
    say(is_named ? "start" : "emit", fields);
    last_number_ = std::max(last_number_, start.id);
    emitters_[start.id] = {start.anchor, start.target->anchor};
    if (is_named) {
        running_[start.id] = {start.effect, key_of(start.world)};
    }
}

std::string Dumper::aim(const Start& start, const EmitterHistory* history) {
    const Boxed<EmitterTarget>& target = start.target;
    std::string fields = at(target->anchor != 0 ? target->offset : target->place);
    if (target->anchor != 0) {
        const Place place = (history != nullptr ? history->target() : target->place) - target->offset;
        if (!anchors_.contains(target->anchor) ||
            (history == nullptr && anchors_[target->anchor].place != place)) {
            place_anchor({target->anchor, place, false, anchors_[target->anchor].attitude});
        }
        fields += R"(,"anchor":)" + anchor_name(target->anchor);
        fields += target->entity ? fmt::format(R"(,"entity":{})", *target->entity) : "";
    }
    return R"(,"target":{)" + fields.substr(1) + "}";
}

std::string Dumper::define(const Define& define, const Assets& assets) {
    std::string& name = defined_[define.number];
    if (!name.empty()) {
        return name;
    }
    // A script can define only so many names, so in a long one they are used again.
    if (free_names_.size() > spare_names) {
        name = std::move(free_names_.front());
        free_names_.pop_front();
    } else {
        name = json_string(fmt::format("{} {}", define.name.size() < 200 ? define.name : "",
                                       defined_.size() - 1 + free_names_.size()));
    }
    Names textures;
    for (const ContentHash& hash : define.textures) {
        textures.push_back(to_base64(*assets.find(hash)));
    }
    say("define",
        fmt::format(
            R"(,"effect":{},"shown_as":{},"priority":{},"layer":{},"view_distance":{}{}{},"compiled":"{}","textures":{})",
            name, json_string(define.name), define.culling.priority, define.culling.layer,
            define.culling.view_distance,
            define.culling.range ? fmt::format(R"(,"range":{})", *define.culling.range) : "",
            define.culling.essential ? R"(,"essential":true)" : "", to_base64(*assets.find(define.effect)),
            names_json(textures)));
    return name;
}

void Dumper::forget_effect(EffectNumber number) {
    if (auto forgotten = defined_.extract(number)) {
        free_names_.push_back(std::move(forgotten.mapped()));
    }
}

void Dumper::place_anchor(const Move& move) {
    const Move before = std::exchange(anchors_[move.anchor], {move.anchor, move.place, false, move.attitude});
    say("move", R"(,"id":)" + anchor_name(move.anchor) + at(move.place) +
                    attitude_fields(move.attitude, before.attitude) +
                    (move.jumps ? R"(,"teleport":true)" : ""));
}

void Dumper::set_terms(const Terms& terms) {
    std::string fields = (terms.viewer.empty() ? "" : R"(,"id":)" + json_string(terms.viewer)) +
                         (terms.reset ? R"(,"reset":true)" : "");
    fields += settings_json(terms.settings);
    say("viewer", fields + (terms.groups ? R"(,"groups":)" + names_json(*terms.groups) : ""));
}

void Dumper::set_pin(const Pin& pin) {
    const std::string id = pin.viewer.empty() ? "" : R"(,"id":)" + json_string(pin.viewer);
    if (pin.location) {
        say("pin", id + at(pin.location->place) + R"(,"world":)" + json_string(pin.location->world));
    } else {
        say("unpin", id);
    }
}

void Dumper::forget_ended(const History& history) {
    std::erase_if(emitters_, [&](const auto& emitter) { return history.find(emitter.first) == nullptr; });
    std::erase_if(running_, [this](const auto& running) {
        const Id id = running.first;
        const bool ended = !emitters_.contains(id);
        if (ended) {
            say("stop", emitter_id(id));
        }
        return ended;
    });
    std::set<Id> followed;
    for (const auto& [id, anchors] : emitters_) {
        followed.insert(anchors.begin(), anchors.end());
    }
    std::erase_if(anchors_, [&](const auto& anchor) {
        const bool idle = !followed.contains(anchor.first);
        if (idle) {
            say("release", R"(,"id":)" + anchor_name(anchor.first));
        }
        return idle;
    });
}

} // namespace sparkwire
