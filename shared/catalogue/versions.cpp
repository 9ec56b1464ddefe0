#include "shared/catalogue/versions.hpp"

#include "shared/effect/compiler.hpp"
#include "shared/engine/float_mode.hpp"
#include "shared/text/limits.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

/// Finds them by trial: those that change the horizon or the reach when they alone are left unknown. Most do
/// not, so they are tried in halves.
std::vector<std::string> telling_parameters(const LoadedEffect& loaded, std::uint32_t tick_rate) {
    using Names = std::span<const std::string>;
    const Names all = loaded.effect->parameters;
    const auto extent_without = [&](Names unknown) {
        if (unknown.size() == all.size()) {
            return std::pair(loaded.effect->horizon(), loaded.effect->reach);
        }
        Variation trial({});
        for (const std::string& name : all) {
            if (std::ranges::count(unknown, name) == 0) {
                trial.narrow(name, std::nullopt);
            }
        }
        const CompiledEffect effect = compile(trial.applied_to(*loaded.model), tick_rate);
        return std::pair(effect.horizon(), effect.reach);
    };
    const auto best = extent_without({});
    std::vector<std::string> telling;
    for (std::vector<Names> suspects{all}; !suspects.empty();) {
        const Names names = suspects.back();
        suspects.pop_back();
        if (extent_without(names) == best) {
            continue;
        }
        if (names.size() == 1) {
            telling.push_back(names.front());
        } else {
            suspects.insert(suspects.end(), {names.subspan(names.size() / 2), names.first(names.size() / 2)});
        }
    }
    return telling;
}

} // namespace

void require_room_for_effect(std::size_t effects) {
    if (effects >= limits::effects) {
        throw Error(
            fmt::format("a timeline can use {} effects at most, counting every version", limits::effects));
    }
}

const LoadedEffect& Versions::of(const LoadedEffect& base, Variation& variation, const Values& values,
                                 std::uint32_t tick_rate) {
    const FloatMode mode;
    Family& family = families_[base.compiled.hash];
    if (!family.telling) {
        family.telling = telling_parameters(base, tick_rate);
    }
    for (const std::string& name : *family.telling) {
        variation.narrow(name, values.contains(name) ? std::optional(values.at(name)) : std::nullopt);
    }
    if (variation.key().empty()) {
        return base;
    }
    if (const auto found = family.by_key.find(variation.key()); found != family.by_key.end()) {
        return found->second;
    }
    require_room_for_effect(count_);
    LoadedEffect varied(variation.applied_to(*base.model), tick_rate);
    varied.model.reset();
    ++count_;
    return family.by_key.emplace(variation.key(), std::move(varied)).first->second;
}

} // namespace sparkwire
