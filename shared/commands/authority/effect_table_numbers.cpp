// Puts versions of effects on the timeline, and takes them off again.
#include "shared/commands/authority/effect_table.hpp"
#include "shared/simulation/text/wording.hpp"
#include "shared/simulation/timeline/stored_size.hpp"
#include "shared/simulation/world/environment.hpp"

#include <fmt/format.h>

namespace sparkwire {

namespace {

constexpr Tick ticks_between_sweeps = 16;

/// In further worlds, viewers fetch an effect when they first need it.
constexpr std::size_t most_preloaded_worlds = 256;

} // namespace

EffectTable::Numbered& EffectTable::number(const EmitCommand& command, const LoadedEffect& base,
                                           const LoadedEffect& loaded, Frame& frame) {
    const VersionKey key{command.effect, loaded.compiled.hash, culling(command)};
    auto found = current_.find(key);
    // A file may have been reloaded.
    if (found == current_.end() && !command.options->animation_choice &&
        supersede(command.effect, base.compiled.hash, frame)) {
        preload_if_marked(command.effect, frame);
        found = current_.find(key);
    }
    if (found == current_.end()) {
        if (std::get<CullingSettings>(key).essential) {
            require_bound(command.effect, *loaded.effect);
        }
        if (numbers_.size() >= limits::effects) {
            throw Overloaded(
                fmt::format("{} versions of effects are in use, which is the limit", limits::effects));
        }
        while (numbers_.contains(next_number_)) { // it has wrapped round
            ++next_number_;
        }
        const auto binding =
            command.options->animation_choice ? bindings_.end() : bindings_.find(command.effect);
        Define define{.number = next_number_,
                      .name = binding != bindings_.end() ? binding->second.shown_as.value_or(command.effect)
                                                         : command.effect,
                      .effect = loaded.compiled.hash,
                      .culling = std::get<CullingSettings>(key),
                      .holds = assets_.insert(loaded.compiled, limits::timeline_asset_bytes)};
        for (const Asset& texture : loaded.textures) {
            define.holds.add(assets_.insert(texture, limits::timeline_asset_bytes));
            define.textures.push_back(texture.hash);
        }
        // An adjustable version's emitters each have a horizon of their own.
        if (loaded.effect->adjustable.empty() && loaded.effect->senses().any()) {
            frame.memory = std::max(frame.memory, sensing_memory(loaded.effect->horizon()));
        }
        ++next_number_;
        frame.entries.emplace_back(define);
        found =
            current_
                .emplace(key, listed(std::make_shared<EffectVersion>(EffectVersion{define, loaded.effect})))
                .first;
        found->second.base =
            command.options->animation_choice ? std::nullopt : std::optional(base.compiled.hash);
    }
    found->second.used = ++uses_;
    return found->second;
}

void EffectTable::keep_past(const CompiledEffect& effect, Tick horizon, Frame& frame) {
    if (sensing_memory(horizon) > memory_ && effect.senses().any()) {
        memory_ = sensing_memory(horizon);
        frame.memory = std::max(frame.memory, memory_);
    }
}

EffectTable::Numbered EffectTable::listed(std::shared_ptr<const EffectVersion> version) {
    const std::size_t bytes = stored_size(version->define);
    numbers_.insert(version->define.number);
    stored_bytes_ += bytes;
    return {.version = std::move(version), .stored_bytes = bytes};
}

bool EffectTable::supersede(const std::string& name, const std::optional<ContentHash>& base, Frame& frame) {
    const std::size_t before = superseded_.size();
    for (auto next = current_.lower_bound({name, {}, {0, 0, 0}});
         next != current_.end() && std::get<std::string>(next->first) == name;) {
        if (const auto version = next++; !base || version->second.base.value_or(*base) != base) {
            const Numbered& numbered =
                superseded_.emplace_back(std::move(current_.extract(version).mapped()));
            if (!numbered.preloads.empty()) {
                frame.entries.emplace_back(
                    Preload{.effect = numbered.version->define.number, .cancels = true});
            }
        }
    }
    return superseded_.size() != before;
}

void EffectTable::preload(Numbered& numbered, const std::optional<std::string>& world, Frame& frame) {
    if (!numbered.preloads.contains(std::nullopt) && numbered.preloads.insert(world).second) {
        const std::size_t bytes =
            stored_size(frame.entries.emplace_back(Preload{numbered.version->define.number, world}));
        numbered.stored_bytes += bytes;
        stored_bytes_ += bytes;
    }
}

bool EffectTable::is_marked(const std::string& name) {
    const auto binding = bindings_.find(name);
    const std::optional<bool> said = binding != bindings_.end() ? binding->second.preloads : std::nullopt;
    const bool exists = (binding != bindings_.end() && binding->second.own) || catalogue_.has_effect(name);
    return said ? *said : exists && culling({name}).essential;
}

void EffectTable::preload_if_marked(const std::string& name, Frame& frame) {
    if (is_marked(name)) {
        Warnings none;
        std::vector<Numbered*> marked;
        const EmitCommand aimed{.effect = name, .options = EmitOptions{.target = GivenTarget()}};
        for (const EmitCommand& command : {EmitCommand{name}, aimed}) {
            for (const bool is_started : {false, true}) {
                const Define define = resolve(command, frame, none, is_started).version->define;
                marked.push_back(&current_.at({name, define.effect, define.culling}));
            }
        }
        // A predecessor may have marked what an older file compiled to.
        for (auto next = current_.lower_bound({name, {}, {0, 0, 0}});
             next != current_.end() && std::get<std::string>(next->first) == name; ++next) {
            if (Numbered& other = next->second;
                std::ranges::count(marked, &other) == 0 && other.preloads.contains(std::nullopt)) {
                other.preloads.clear();
                frame.entries.emplace_back(Preload{.effect = other.version->define.number, .cancels = true});
            }
        }
        for (Numbered* version : marked) {
            preload(*version, std::nullopt, frame);
        }
    }
}

void EffectTable::try_to_preload(const std::string& name, Frame& frame, Warnings& warnings) try {
    preload_if_marked(name, frame);
} catch (const Error& error) {
    warnings.push_back(quote(name) + " is not preloaded: " + error.what());
}

Warnings EffectTable::preload_marked(Frame& frame) {
    Warnings warnings;
    for (const std::string& name : catalogue_.essential_names()) {
        if (!bindings_.contains(name)) {
            try_to_preload(name, frame, warnings);
        }
    }
    for (const auto& [name, binding] : bindings_) {
        try_to_preload(name, frame, warnings);
    }
    return warnings;
}

void EffectTable::note_played(const VersionKey& key, const std::string& world, Frame& frame) {
    if (const auto found = current_.find(key);
        found != current_.end() && found->second.would_preload(world)) {
        preload(found->second, world, frame);
    }
}

bool EffectTable::Numbered::would_preload(const std::string& world) const {
    return preloads.size() < most_preloaded_worlds && !preloads.contains(std::nullopt) &&
           !preloads.contains(world);
}

void EffectTable::forget(const Numbered& numbered, Frame& frame) {
    frame.entries.emplace_back(Forget{numbered.version->define.number});
    numbers_.erase(numbered.version->define.number);
    stored_bytes_ -= numbered.stored_bytes;
}

void EffectTable::forget_unused(Frame& frame, std::size_t idle_bytes) {
    if (frame.tick % ticks_between_sweeps != 0 && numbers_.size() < limits::effects / 2) {
        return;
    }
    const auto is_unused = [](const Numbered& numbered) { return numbered.version.use_count() == 1; };
    std::erase_if(superseded_, [&](const Numbered& numbered) {
        if (is_unused(numbered)) {
            forget(numbered, frame);
        }
        return is_unused(numbered);
    });
    std::vector<decltype(current_)::iterator> idle;
    for (auto version = current_.begin(); version != current_.end(); ++version) {
        if (is_unused(version->second) && !version->second.preloads.contains(std::nullopt)) {
            idle.push_back(version);
        }
    }
    std::ranges::sort(idle, std::greater(), [](const auto& version) { return version->second.used; });
    std::size_t bytes = 0;
    std::size_t asset_bytes = 0;
    std::set<ContentHash> counted;
    for (const auto& version : idle) {
        bytes += version->second.stored_bytes;
        for (const ContentHash& hash : assets_named(version->second.version->define)) {
            asset_bytes += counted.insert(hash).second ? assets_.find(hash)->size() : 0;
        }
        if (bytes > idle_bytes || asset_bytes > limits::cached_asset_bytes) {
            forget(version->second, frame);
            current_.erase(version);
        }
    }
}

std::map<EffectNumber, std::shared_ptr<const EffectVersion>> EffectTable::resume(const Frame& snapshot,
                                                                                 EffectNumber next_number) {
    forget_numbers();
    next_number_ = next_number;
    std::map<EffectNumber, std::shared_ptr<const EffectVersion>, std::greater<>> versions; // the latest first
    std::multimap<EffectNumber, std::optional<std::string>> preloads;
    for (Entry entry : snapshot.entries) {
        hold_assets(entry, assets_);
        if (const auto* define = std::get_if<Define>(&entry)) {
            versions[define->number] = std::make_shared<EffectVersion>(EffectVersion{
                *define, std::make_shared<CompiledEffect>(decode_effect(*assets_.find(define->effect)))});
        } else if (const auto* preload = std::get_if<Preload>(&entry)) {
            preloads.emplace(preload->effect, preload->world);
        }
    }
    Frame said;
    for (const auto& [number, version] : versions) {
        const Define& define = version->define;
        next_number_ = std::max(next_number_, number + 1); // release 0.1 did not say
        const VersionKey key{define.name, define.effect, define.culling};
        Numbered& numbered = current_.contains(key) ? superseded_.emplace_back(listed(version))
                                                    : current_[key] = listed(version);
        const auto [first, last] = preloads.equal_range(number);
        std::for_each(first, last, [&](const auto& world) { preload(numbered, world.second, said); });
    }
    return {versions.begin(), versions.end()};
}

void EffectTable::forget_numbers() {
    current_.clear();
    superseded_.clear();
    numbers_.clear();
    next_number_ = 0;
    memory_ = 0;
    stored_bytes_ = 0;
}

} // namespace sparkwire
