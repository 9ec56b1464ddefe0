// The effects that a viewer can play without a server: the built-in ones, its own files, and those it
// defines.
#pragma once

#include "shared/commands/authority/effect_table.hpp"
#include "shared/simulation/particles/definitions.hpp"

namespace sparkwire {

/// Every function throws an Error if an effect is unknown or faulty.
class OwnEffects {
public:
    /// The effects and textures that are used go into `assets`, which must outlive this.
    OwnEffects(std::vector<std::filesystem::path> paths, ArchiveReaders archives, std::uint32_t tick_rate,
               Assets& assets, EffectTable::Narrowing narrowing);

    /// Effects are compiled for a tick rate, and that of a server may not be known at first.
    void set_tick_rate(std::uint32_t tick_rate);

    void define(DefineCommand command);

    [[nodiscard]] Catalogue& catalogue() { return compiled_->catalogue; }

    /// What has been noticed in its files since the last call.
    Warnings take_warnings() { return compiled_->catalogue.take_warnings(); }

    /// There is an effect or a model of that name in its files. It may be called while `compile` runs.
    [[nodiscard]] bool has(const std::string& name) const {
        return compiled_->catalogue.has_effect(name) || compiled_->catalogue.has_model(name);
    }

    /// Puts the assets of any effect or model of that name in `assets`, as it plays with no options.
    void compile(const std::string& name);

    /// Sets the effect and the arguments of `start`, and returns that effect.
    std::shared_ptr<const Definition> resolve(const EmitCommand& command, Start& start);

private:
    struct Compiled {
        Compiled(Catalogue given, Assets& assets, EffectTable::Narrowing narrowing)
            : catalogue(std::move(given)), effect_table(catalogue, blocks, assets, narrowing) {}

        Catalogue catalogue;
        BlockTypeTable blocks{catalogue};
        EffectTable effect_table;
        Definitions definitions;
    };

    std::vector<std::filesystem::path> paths_;
    ArchiveReaders archives_;
    Assets& assets_;
    EffectTable::Narrowing narrowing_;
    std::map<std::string, DefineCommand> defined_;
    std::unique_ptr<Compiled> compiled_;
};

} // namespace sparkwire
