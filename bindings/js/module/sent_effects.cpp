#include "bindings/js/module/sent_effects.hpp"

#include "shared/platform/warn.hpp"
#include "shared/simulation/text/wording.hpp"

namespace sparkwire {
namespace {

/// A version has the variables of an event's normal, velocity or count only if it was compiled for them.
bool takes_values(const CompiledEffect& effect, const SentEffects::Values& values) {
    const auto is_event_field = [](const std::string& name) { return name.starts_with("variable.event."); };
    return std::ranges::all_of(
               effect.parameters,
               [&](const auto& name) { return !is_event_field(name) || values.contains(name); }) &&
           std::ranges::all_of(values, [&](const auto& value) {
               return !is_event_field(value.first) || std::ranges::count(effect.parameters, value.first) != 0;
           });
}

} // namespace

void SentEffects::note_preload(const Define& define) {
    std::erase_if(preloaded_, [&](const Preloaded& known) {
        return known.define.name == define.name && known.define.effect == define.effect;
    });
    if (preloaded_.size() == limits::preloads) {
        preloaded_.pop_front();
    }
    preloaded_.push_back({define});
}

std::vector<std::shared_ptr<const Definition>> SentEffects::versions_of(const std::string& name,
                                                                        const Playhead& playhead) {
    std::vector<std::shared_ptr<const Definition>> versions;
    for (const auto& [number, definition] : playhead.history().definitions().all()) {
        if (definition->define.name == name) {
            versions.push_back(definition);
        }
    }
    const Source& source = playhead.source();
    for (auto& [define, definition] : preloaded_) {
        if (define.name != name) {
            continue;
        }
        if (!definition && source.has(define)) {
            define.holds = source.assets().hold(assets_named(define));
            Definitions decoded;
            decoded.add(define, source.assets());
            definition = decoded.at(define.number);
        }
        if (definition) {
            versions.push_back(definition);
        }
    }
    return versions;
}

std::shared_ptr<const Definition> SentEffects::resolve(const std::string& name, const Values& values,
                                                       const Playhead& playhead, Start& start) {
    std::vector<std::shared_ptr<const Definition>> versions = versions_of(name, playhead);
    std::erase_if(versions, [&](const auto& version) {
        return version->effect.has_target() != static_cast<bool>(start.target) ||
               !takes_values(version->effect, values);
    });
    if (versions.empty()) {
        if (missed_.size() < limits::effects && missed_.insert(name).second) {
            warn(quote(name) +
                 R"( is not played, since the server has not sent it with the same "target", "normal", )"
                 R"("velocity" and "count"; define it there with "preload": true)");
        }
        return nullptr;
    }
    // An adjustable version holds for nearly any parameters. Of those that are left, the latest is in use.
    const auto fitness = [&](const std::shared_ptr<const Definition>& version) {
        return std::pair(!version->effect.adjustable.empty(), version->define.number);
    };
    std::shared_ptr<const Definition> best = *std::ranges::max_element(versions, {}, fitness);
    start.effect = best->define.number;
    for (std::uint32_t parameter = 0; parameter < best->effect.parameters.size(); ++parameter) {
        if (const auto value = values.find(best->effect.parameters[parameter]); value != values.end()) {
            start.arguments.push_back({parameter, value->second + 0.0F}); // a server sends -0 as 0
        }
    }
    return best;
}

} // namespace sparkwire
