// What each effect's name means on one timeline. Each version of an effect gets a number of its own, so
// emitters that are running keep the one that they began with.
#pragma once

#include "shared/authority/block_book.hpp"

#include <unordered_map>

namespace sparkwire {

/// An effect, as one command plays it.
struct Casting {
    EffectNumber number = 0;
    std::vector<Argument> arguments;
    std::shared_ptr<const CompiledEffect> effect;
};

/// Every function throws an Error if an effect is unknown or faulty, or cannot take what a command gives it.
class Repertoire {
public:
    /// Effects that are used go from `catalogue`, which may be reloaded at any time, into `assets`. All three
    /// must outlive this.
    Repertoire(Catalogue& catalogue, BlockBook& blocks, Assets& assets)
        : catalogue_(catalogue), blocks_(blocks), assets_(assets) {}

    /// With an act, `name` is a model's.
    const LoadedEffect& effect(const std::string& name, const std::optional<Act>& act = std::nullopt);

    /// How the effect that `command` names would fare. It adds nothing to the timeline.
    Standing standing(const EmitCommand& command);

    /// If the version that `command` needs is new to the timeline, its `Define` is added to `frame`.
    Casting cast(const EmitCommand& command, Frame& frame, Warnings& warnings);

    Warnings define(const DefineCommand& command);

    /// The members of a "define" that would give a name, which has been defined, the standing that it has.
    [[nodiscard]] std::string standing_members(const std::string& name) const;

    /// A predecessor has put this on the timeline.
    void resume(const Define& define) {
        numbers_[{define.name, define.effect, define.standing}] = define.number;
    }

    /// The timeline has started afresh.
    void forget_numbers() { numbers_.clear(); }

private:
    struct Meaning {
        std::optional<LoadedEffect> own; ///< in place of the catalogue's
        StandingChange standing;
        std::optional<std::string> shown_as;
    };
    using Values = Versions::Values;

    Values values_for(const EmitCommand& command, const LoadedEffect& base, Treatment& treatment,
                      Warnings& warnings);
    const LoadedEffect& version(const LoadedEffect& base, Variation& variation, const Values& values);
    EffectNumber number(const std::string& name, const LoadedEffect& loaded, const Standing& standing,
                        Frame& frame);

    Catalogue& catalogue_;
    BlockBook& blocks_;
    Assets& assets_;
    std::unordered_map<std::string, Meaning> meanings_;
    std::map<std::tuple<std::string, ContentHash, Standing>, EffectNumber> numbers_;
};

} // namespace sparkwire
