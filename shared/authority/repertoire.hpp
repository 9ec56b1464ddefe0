// What each effect's name means on one timeline. A name gets a new number whenever its meaning changes, so
// emitters that are running keep the version that they began with.
#pragma once

#include "shared/authority/command.hpp"
#include "shared/catalogue/catalogue.hpp"

#include <unordered_map>

namespace sparkwire {

/// Every function throws an Error, and changes nothing, if an effect is unknown or faulty.
class Repertoire {
public:
    /// Effects that are used go from `catalogue`, which may be reloaded at any time, into `assets`. Both must
    /// outlive this.
    Repertoire(Catalogue& catalogue, Assets& assets) : catalogue_(catalogue), assets_(assets) {}

    const LoadedEffect& effect(const std::string& name);

    /// The number of the name's present meaning. If that is new, its `Define` is added to `frame`.
    EffectNumber number(const std::string& name, Frame& frame);

    Warnings define(const DefineCommand& command);

private:
    struct Meaning {
        std::optional<LoadedEffect> own; ///< in place of the catalogue's
        StandingChange standing;
        std::optional<Define> announced;
    };

    void require_room_for(const std::string& name) const;

    Catalogue& catalogue_;
    Assets& assets_;
    std::unordered_map<std::string, Meaning> meanings_;
    EffectNumber next_number_ = 0;
};

} // namespace sparkwire
