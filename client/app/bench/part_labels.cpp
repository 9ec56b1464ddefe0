#include "client/app/bench/part_labels.hpp"

#include "shared/effects/compiler/compiler.hpp"
#include "shared/simulation/text/wording.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

/// By part; none if they are not known.
std::vector<Location> places_of_parts(const std::string& name, const CompiledEffect& effect,
                                      Catalogue& catalogue) try {
    const LoadedEffect& loaded = catalogue.loaded(name);
    const auto outline = [](const Part& part) {
        return std::tuple(part.name, part.is_root, part.material.blend);
    };
    std::vector<Location> places;
    if (loaded.model && std::ranges::equal(loaded.effect->parts, effect.parts, {}, outline, outline)) {
        compile(*loaded.model, catalogue.tick_rate(),
                [&](const Effect& emitter, const Lowered& /*lowered*/) { places.push_back(emitter.where); });
    }
    return places;
} catch (const Error&) { // a log's effects, and those that a script defines, have no file here
    return {};
}

/// The part that fires each one, or `parts.size()` for a root.
std::vector<std::size_t> parents_of(const std::vector<Part>& parts) {
    std::vector<std::size_t> parents(parts.size(), parts.size());
    for (std::size_t number = 0; number < parts.size(); ++number) {
        for (const auto* firings : {&parts[number].firings, &parts[number].emitter_firings}) {
            for (const Firing& firing : *firings) {
                if (firing.sound.empty()) {
                    parents[firing.part] = number;
                }
            }
        }
    }
    return parents;
}

} // namespace

std::vector<PartLabel> label_parts(const std::string& name, const CompiledEffect& effect,
                                   Catalogue& catalogue) {
    const std::vector<Part>& parts = effect.parts;
    const std::vector<Location> places = places_of_parts(name, effect, catalogue);
    const std::vector<std::size_t> parents = parents_of(parts);
    std::vector<std::size_t> depths(parts.size() + 1);
    std::vector<std::size_t> children(parts.size() + 1);
    std::vector<PartLabel> labels(parts.size());
    for (std::size_t number = 0; number < parts.size(); ++number) {
        const Part& part = parts[number];
        depths[number] = depths[parents[number]] + 1;
        const std::size_t ordinal = ++children[parents[number]];
        labels[number].name =
            std::string(2 * depths[number], ' ') +
            (part.figure ? "the model" : fmt::format("{}emitter {}", part.is_root ? "" : "sub-", ordinal)) +
            (part.name.empty() || part.name == name ? "" : ": " + printable(part.name));
        if (number < places.size() && places[number].file) {
            const std::filesystem::path file = *places[number].file;
            labels[number].place =
                fmt::format("{}:{}", printable(file.filename().string()), places[number].line);
        }
    }
    return labels;
}

} // namespace sparkwire
