// Writes a native effect in C++. Each function sets the field of its name in docs/reference/effects.md, so an
// effect is read, checked and compiled just as its file would be.
#pragma once

#include "sparkwire/amount.hpp"

#include <map>

namespace sparkwire {

/// `Members` are the fields of an object, by their names in a file: `.trail(0.2, {{"inherit", 0.1}})`.
class EffectBuilder {
public:
    using Members = Amount::Members;

    /// Any field, in place of what it had.
    EffectBuilder& set(const std::string& field, const Amount& value);

    EffectBuilder& extends(const std::string& name) { return set("extends", name); }
    EffectBuilder& param(const std::string& name, const Amount& fallback, const Members& declaration = {});
    EffectBuilder& emitter(const Amount& effect) { return append("emitters", effect); }
    EffectBuilder& sub_emitter(const std::string& on, const Amount& effect, const Members& more = {});
    EffectBuilder& sound(const std::string& name) { return set("sound", name); }
    /// A sub-emitter that has only a sound: `.sound("contact", "ping", {{"surface", "metal"}})`.
    EffectBuilder& sound(const std::string& on, const std::string& name, const Members& more = {});
    EffectBuilder& priority(const Amount& value) { return set("priority", value); }
    EffectBuilder& layer(const Amount& value) { return set("layer", value); }
    EffectBuilder& view_distance(const Amount& value) { return set("view_distance", value); }
    EffectBuilder& essential() { return set("essential", Amount::flag(true)); }
    EffectBuilder& reach(const Amount& value) { return set("reach", value); }

    EffectBuilder& burst(const Amount& value) { return set("burst", value); }
    EffectBuilder& rate(const Amount& value) { return set("rate", value); }
    EffectBuilder& duration(const Amount& value) { return set("duration", value); }
    EffectBuilder& delay(const Amount& value) { return set("delay", value); }
    EffectBuilder& max_particles(const Amount& value) { return set("max_particles", value); }
    EffectBuilder& loop() { return set("loop", Amount::flag(true)); }
    EffectBuilder& trail(const Amount& spacing, const Members& more = {});
    EffectBuilder& lifetime(const Amount& value) { return set("lifetime", value); }
    EffectBuilder& lifetime(const Amount& least, const Amount& most) { return lifetime({least, most}); }
    EffectBuilder& shape(const std::string& type, const Members& more = {});
    EffectBuilder& pattern(const std::string& type, const Amount& count, const Members& more = {});
    EffectBuilder& beam(const Members& fields = {}) { return set("beam", Amount::object(fields)); }
    EffectBuilder& toward_target(const Amount& value) { return set("toward_target", value); }

    EffectBuilder& velocity(const Amount& base) { return set_in("velocity", "base", base); }
    EffectBuilder& spread(const Amount& speed) { return set_in("velocity", "spread", speed); }
    EffectBuilder& outward(const Amount& speed) { return set_in("velocity", "outward", speed); }
    EffectBuilder& cone(const Amount& axis, const Amount& angle, const Amount& speed);
    EffectBuilder& planar(const Amount& angle, const Amount& speed);
    EffectBuilder& gravity(const Amount& value) { return set("gravity", value); }
    EffectBuilder& acceleration(const Amount& value) { return set("acceleration", value); }
    EffectBuilder& drag(const Amount& value) { return set("drag", value); }
    EffectBuilder& path(const Amount& value) { return set("path", value); }
    EffectBuilder& rotation(const Amount& value) { return set("rotation", value); }
    EffectBuilder& spin(const Amount& value) { return set("spin", value); }
    EffectBuilder& channels(const Amount& value) { return set("channels", value); }
    EffectBuilder& medium(const Amount& value) { return set("medium", value); }
    EffectBuilder& until(const Amount& value) { return set("until", value); }
    EffectBuilder& attached() { return set("attached", Amount::flag(true)); }
    EffectBuilder& attached(const Amount& value) { return set("attached", value); }
    EffectBuilder& settle() { return set("settle", Amount::flag(true)); }
    EffectBuilder& turbulence(const Members& fields) { return set("turbulence", Amount::object(fields)); }
    EffectBuilder& collision(const std::string& type, const Members& more = {});
    EffectBuilder& bounce(const Amount& restitution) {
        return collision("bounce", {{"restitution", restitution}});
    }
    EffectBuilder& bounds(const Amount& low, const Amount& high) {
        return set("bounds", Amount::object({{"min", low}, {"max", high}}));
    }
    EffectBuilder& phase(const Members& fields) { return append("phases", Amount::object(fields)); }

    EffectBuilder& size(const Amount& value) { return set("size", value); }
    EffectBuilder& aspect(const Amount& value) { return set("aspect", value); }
    EffectBuilder& stretch(const Amount& value) { return set("stretch", value); }
    EffectBuilder& color(const Amount& value) { return set("color", value); }
    EffectBuilder& brightness(const Amount& value) { return set("brightness", value); }
    EffectBuilder& alpha(const Amount& value) { return set("alpha", value); }
    EffectBuilder& fade_in(const Amount& value) { return set("fade_in", value); }
    EffectBuilder& fade_out(const Amount& value) { return set("fade_out", value); }
    EffectBuilder& glow(const Amount& value) { return set("glow", value); }
    EffectBuilder& light(const Amount& value) { return set("light", value); }
    EffectBuilder& occlusion(const Amount& value) { return set("occlusion", value); }
    EffectBuilder& softness(const Amount& value) { return set("softness", value); }
    EffectBuilder& texture(const Amount& value) { return set("texture", value); }
    EffectBuilder& filter(const Amount& value) { return set("filter", value); }
    EffectBuilder& frame(const Amount& value) { return set("frame", value); }
    EffectBuilder& patch(const Amount& value) { return set("patch", value); }
    EffectBuilder& blend(const Amount& value) { return set("blend", value); }
    EffectBuilder& facing(const Amount& value) { return set("facing", value); }
    EffectBuilder& model(const Amount& value) { return set("model", value); }
    EffectBuilder& model(const std::string& type, const Members& more) {
        return model(Amount::typed(type, more));
    }
    EffectBuilder& lighting(const Amount& value) { return set("lighting", value); }
    EffectBuilder& material(const Amount& value) { return set("material", value); }
    EffectBuilder& emissive(const Amount& value) { return set("emissive", value); }
    EffectBuilder& dissolve(const Amount& value) { return set("dissolve", value); }
    EffectBuilder& mask(const Amount& value) { return set("mask", value); }
    EffectBuilder& ramp(const Amount& value) { return set("ramp", value); }
    EffectBuilder& normal_map(const Amount& value) { return set("normal_map", value); }
    EffectBuilder& distortion(const Amount& value) { return set("distortion", value); }
    EffectBuilder& custom(const Amount& value) { return set("custom", value); }
    EffectBuilder& tiling(const Amount& value) { return set("tiling", value); }
    EffectBuilder& scroll(const Amount& value) { return set("scroll", value); }
    EffectBuilder& uv_offset(const Amount& value) { return set("uv_offset", value); }
    EffectBuilder& along(const Amount& value) { return set("along", value); }
    EffectBuilder& min_pixels(const Amount& value) { return set("min_pixels", value); }
    EffectBuilder& edge(const Members& fields) { return set("edge", Amount::object(fields)); }
    EffectBuilder& rim(const Members& fields) { return set("rim", Amount::object(fields)); }
    EffectBuilder& decal(const Members& fields = {}) { return set("decal", Amount::object(fields)); }
    EffectBuilder& tail(const Members& fields = {}) { return set("tail", Amount::object(fields)); }
    EffectBuilder& fade_near(double gone, double whole) { return set("fade_near", {gone, whole}); }
    EffectBuilder& fade_far(double whole, double gone) { return set("fade_far", {whole, gone}); }
    EffectBuilder& blend_frames() { return set("blend_frames", Amount::flag(true)); }
    EffectBuilder& two_sided(bool both) { return set("two_sided", Amount::flag(both)); }
    EffectBuilder& shadows() { return set("shadows", Amount::flag(true)); }
    EffectBuilder& ribbon() { return set("ribbon", Amount::flag(true)); }
    EffectBuilder& additive() { return blend("additive"); }
    EffectBuilder& sheet(int columns, int rows) { return set("sheet", {columns, rows}); }
    EffectBuilder& flipbook(const Members& fields = {}) { return set("flipbook", Amount::object(fields)); }

    /// For use within another effect; its `json()` is a whole file.
    [[nodiscard]] Amount amount() const;

private:
    EffectBuilder& set_in(const std::string& object, const std::string& field, const Amount& value);
    EffectBuilder& append(const std::string& list, const Amount& item);

    std::map<std::string, Amount> fields_;
    std::map<std::string, std::map<std::string, Amount>> objects_;
    std::map<std::string, std::vector<Amount>> lists_;
};

} // namespace sparkwire
