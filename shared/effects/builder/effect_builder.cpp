#include "sparkwire/effect_builder.hpp"

namespace sparkwire {
namespace {

Amount with(Amount::Members members, const Amount::Members& more) {
    members.insert(members.end(), more.begin(), more.end());
    return Amount::object(members);
}

} // namespace

EffectBuilder& EffectBuilder::set(const std::string& field, const Amount& value) {
    objects_.erase(field);
    lists_.erase(field);
    fields_.insert_or_assign(field, value);
    return *this;
}

EffectBuilder& EffectBuilder::set_in(const std::string& object, const std::string& field,
                                     const Amount& value) {
    objects_[object].insert_or_assign(field, value);
    return *this;
}

EffectBuilder& EffectBuilder::append(const std::string& list, const Amount& item) {
    lists_[list].push_back(item);
    return *this;
}

EffectBuilder& EffectBuilder::param(const std::string& name, const Amount& fallback,
                                    const Members& declaration) {
    return set_in("params", name,
                  declaration.empty() ? fallback : with({{"default", fallback}}, declaration));
}

EffectBuilder& EffectBuilder::sub_emitter(const std::string& on, const Amount& effect, const Members& more) {
    return append("sub_emitters", with({{"on", on}, {"effect", effect}}, more));
}

EffectBuilder& EffectBuilder::sound(const std::string& on, const std::string& name, const Members& more) {
    return append("sub_emitters", with({{"on", on}, {"sound", name}}, more));
}

EffectBuilder& EffectBuilder::trail(const Amount& spacing, const Members& more) {
    return set("trail", with({{"spacing", spacing}}, more));
}

EffectBuilder& EffectBuilder::shape(const std::string& type, const Members& more) {
    return set("shape", Amount::typed(type, more));
}

EffectBuilder& EffectBuilder::pattern(const std::string& type, const Amount& count, const Members& more) {
    return set("pattern", Amount::typed(type, {{"count", count}}, more));
}

EffectBuilder& EffectBuilder::cone(const Amount& axis, const Amount& angle, const Amount& speed) {
    return set_in("velocity", "cone", Amount::object({{"axis", axis}, {"angle", angle}, {"speed", speed}}));
}

EffectBuilder& EffectBuilder::planar(const Amount& angle, const Amount& speed) {
    return set_in("velocity", "planar", Amount::object({{"angle", angle}, {"speed", speed}}));
}

EffectBuilder& EffectBuilder::collision(const std::string& type, const Members& more) {
    return set("collision", Amount::typed(type, more));
}

Amount EffectBuilder::amount() const {
    std::map<std::string, Amount> all = fields_;
    for (const auto& [name, members] : objects_) {
        all.insert_or_assign(name, Amount::object({members.begin(), members.end()}));
    }
    for (const auto& [name, items] : lists_) {
        all.insert_or_assign(name, Amount::list(items));
    }
    return Amount::object({all.begin(), all.end()});
}

} // namespace sparkwire
