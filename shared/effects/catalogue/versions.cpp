#include "shared/effects/catalogue/versions.hpp"

#include "shared/effects/compiler/compiler.hpp"
#include "shared/simulation/engine/float_mode.hpp"
#include "shared/simulation/text/limits.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

/// Finds them by trial: those that change the horizon or the reach when they alone are left unknown. Most do
/// not, so they are tried in halves.
std::vector<std::string> significant_parameters(const LoadedEffect& loaded, std::uint32_t tick_rate) {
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
    std::vector<std::string> significant;
    for (std::vector<Names> suspects{all}; !suspects.empty();) {
        const Names names = suspects.back();
        suspects.pop_back();
        if (extent_without(names) == best) {
            continue;
        }
        if (names.size() == 1) {
            significant.push_back(names.front());
        } else {
            suspects.insert(suspects.end(), {names.subspan(names.size() / 2), names.first(names.size() / 2)});
        }
    }
    return significant;
}

/// Roughly, with the forms that it has besides its bytes.
std::size_t bytes_in_memory(const LoadedEffect& loaded) {
    return sizeof(Effect) + 4 * loaded.compiled.bytes->size();
}

/// Each is a power of 4. An adjustable version takes values up to the first of these that passes no limit.
constexpr std::array adjustable_sizes{1'073'741'824.0F, 1024.0F, 256.0F, 64.0F, 16.0F, 4.0F};

Effect made_adjustable(const LoadedEffect& base) {
    Effect effect = *base.model;
    effect.each_emitter([&](Effect& emitter) {
        emitter.adjustable.insert(base.effect->parameters.begin(), base.effect->parameters.end());
        emitter.adjustable.insert(tint_parameters.begin(), tint_parameters.end());
        if (base.effect->senses().any()) {
            emitter.adjustable.insert(leash_parameter);
            emitter.defaults[leash_parameter] = limits::leash;
        }
    });
    return effect;
}

bool takes_commands(const LoadedEffect& base) {
    bool has_block = false;
    base.model->each_emitter([&](const Effect& emitter) { has_block = has_block || emitter.block; });
    return has_block || !base.effect->parameters.empty();
}

/// Emitters that play together may each have a default of their own.
Bounds first_span(const Effect& effect, const std::string& name, const Versions::Values& values) {
    Bounds span{Bounds{}.high, Bounds{}.low};
    effect.each_emitter([&](const Effect& emitter) {
        const Versions::Values& source = values.contains(name) ? values : emitter.defaults;
        const float value = source.contains(name) ? source.at(name) : 0;
        span = {std::min(span.low, value), std::max(span.high, value)};
    });
    return span;
}

} // namespace

void Versions::trim() {
    if (bytes_ > limits::cached_asset_bytes) {
        families_.clear();
        bytes_ = 0;
    }
}

Versions::Family& Versions::family_of(const LoadedEffect& base) {
    const auto [family, is_new] = families_.try_emplace(base.model);
    if (is_new) {
        bytes_ += family->second.base_bytes = bytes_in_memory(base);
    }
    return family->second;
}

const std::vector<std::string>& Versions::significant_in(const LoadedEffect& base) {
    std::optional<std::vector<std::string>>& significant = family_of(base).significant;
    return significant ? *significant : significant.emplace(significant_parameters(base, tick_rate_));
}

std::shared_ptr<const LoadedEffect> Versions::compiled(const LoadedEffect& base, const Variation& variation) {
    if (variation.key().empty()) {
        return nullptr;
    }
    auto& versions = family_of(base).by_key;
    if (const auto found = versions.find(variation.key()); found != versions.end()) {
        return found->second;
    }
    auto varied = std::make_shared<LoadedEffect>(variation.applied_to(*base.model), tick_rate_);
    varied->model.reset();
    bytes_ += bytes_in_memory(*varied);
    return versions[variation.key()] = std::move(varied);
}

std::shared_ptr<const LoadedEffect> Versions::narrowed_in(std::span<const std::string> parameters,
                                                          const LoadedEffect& base, Variation variation,
                                                          const Values& values) {
    for (const std::string& name : parameters) {
        variation.narrow(name, values.contains(name) ? std::optional(Bounds{values.at(name), values.at(name)})
                                                     : std::nullopt);
    }
    return compiled(base, variation);
}

std::shared_ptr<const LoadedEffect> Versions::of(const LoadedEffect& base, Variation variation,
                                                 const Values& values) {
    const FloatMode mode;
    trim();
    return narrowed_in(significant_in(base), base, std::move(variation), values);
}

std::shared_ptr<const LoadedEffect> Versions::narrowest(const LoadedEffect& base, Variation variation,
                                                        const Values& values) {
    const FloatMode mode;
    trim();
    return narrowed_in(base.effect->parameters, base, std::move(variation), values);
}

void Versions::take_from(const Versions& copy) {
    for (const auto& [effect, theirs] : copy.families_) {
        const auto [entry, is_new] = families_.try_emplace(effect);
        Family& family = entry->second;
        bytes_ += is_new ? theirs.base_bytes : 0;
        family.base_bytes = theirs.base_bytes;
        family.significant = family.significant ? family.significant : theirs.significant;
        family.adjustable = family.adjustable ? family.adjustable : theirs.adjustable;
        for (const auto& [key, version] : theirs.by_key) {
            bytes_ += family.by_key.emplace(key, version).second ? bytes_in_memory(*version) : 0;
        }
        for (const std::string& key : theirs.failed) {
            bytes_ += family.failed.insert(key).second ? sizeof(std::string) + key.size() : 0;
        }
    }
}

std::shared_ptr<const LoadedEffect> Versions::adjustable_base(const LoadedEffect& base) {
    auto& adjustable = family_of(base).adjustable;
    if (!adjustable) {
        try {
            adjustable = takes_commands(base)
                             ? std::make_shared<LoadedEffect>(made_adjustable(base), tick_rate_)
                             : nullptr;
        } catch (const Error&) {
            adjustable = nullptr;
        }
    }
    return *adjustable;
}

std::shared_ptr<const LoadedEffect> Versions::widened(const AdjustableVersion& version, float size) {
    Variation variation = version.variation;
    for (const auto& [name, span] : version.spans) {
        variation.narrow(name, Bounds{std::min(span.low, -size), std::max(span.high, size)});
    }
    std::set<std::string>& failed = family_of(*version.base).failed;
    try {
        return failed.contains(variation.key()) ? nullptr : compiled(*version.base, variation);
    } catch (const Error&) {
        bytes_ += sizeof(std::string) + failed.insert(variation.key()).first->size();
        return nullptr;
    }
}

std::optional<AdjustableVersion> Versions::adjustable(const LoadedEffect& base, const Variation& variation,
                                                      const Values& values) {
    const FloatMode mode;
    trim();
    AdjustableVersion version{nullptr, adjustable_base(base), variation};
    if (!version.base) {
        return std::nullopt;
    }
    for (const std::string& name : significant_in(*version.base)) {
        version.spans[name] = first_span(*base.model, name, values);
    }
    version.loaded = narrowed(version, version.spans);
    for (std::size_t i = 0; !version.spans.empty() && i < adjustable_sizes.size(); ++i) {
        // A wide one may have no bound on a lifetime, and then ends particles at the default horizon.
        if (auto wide = widened(version, adjustable_sizes[i]);
            wide && wide->effect->horizon() >= version.loaded->effect->horizon()) {
            version.loaded = std::move(wide);
            break;
        }
    }
    return version;
}

std::shared_ptr<const LoadedEffect> Versions::narrowed(const AdjustableVersion& version,
                                                       const ParameterSpans& spans) {
    const FloatMode mode;
    trim();
    Variation variation = version.variation;
    for (const auto& [name, span] : spans) {
        variation.narrow(name, span);
    }
    const std::shared_ptr<const LoadedEffect> varied = compiled(*version.base, variation);
    return varied ? varied : version.base;
}

} // namespace sparkwire
