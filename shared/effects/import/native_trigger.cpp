// The fields that say when a particle plays a sub-emitter or a sound.
#include "shared/effects/import/native_values.hpp"
#include "shared/simulation/text/limits.hpp"

namespace sparkwire {
namespace {

SurfaceFilter read_surface_filter(const Json& json) {
    SurfaceFilter filter{.excludes = json.is(Json::Kind::object)};
    const Json* names = &json;
    if (filter.excludes) {
        Fields fields(json, "a choice of surfaces");
        names = &fields.need("except");
        fields.refuse_unknown();
    }
    std::ranges::transform(names->is(Json::Kind::list) ? names->items(1, limits::trigger_surfaces)
                                                       : std::span(names, 1),
                           std::back_inserter(filter.names), read_name);
    return filter;
}

} // namespace

std::string read_sound(const Json& json) {
    std::string name = read_name(json);
    if (name.empty()) {
        json.expected("a name that is not empty");
    }
    return name;
}

Reaction read_trigger(Fields& fields, const NativeReader& reader) {
    using Moment = Reaction::Moment;
    Reaction reaction{choose<Moment>(fields.need("on"), {{"birth", Moment::birth},
                                                         {"tick", Moment::tick},
                                                         {"contact", Moment::contact},
                                                         {"death", Moment::death}})};
    reader.each_tick.read_fraction(fields, "chance", reaction.chance);
    if (reaction.moment == Moment::tick) {
        reader.each_tick.read_amount(fields, "rate", reaction.rate);
    }
    if (reaction.moment != Moment::birth) {
        fields.read("surface", reaction.surfaces, read_surface_filter);
    }
    if (reaction.moment == Moment::contact) {
        fields.read("min_speed", reaction.at, [](const Json& speed) {
            if (speed.real() < 0) {
                speed.expected("0 or more");
            }
            return speed.real();
        });
    }
    if ((reaction.moment == Moment::contact || reaction.surfaces) && !reader.effect.motion.collision) {
        fields.need(reaction.moment == Moment::contact ? "on" : "surface")
            .fail(R"(particles make contact only if the effect has a "collision")");
    }
    return reaction;
}

} // namespace sparkwire
