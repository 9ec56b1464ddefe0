// What an author would call each part of a compiled effect.
#pragma once

#include "shared/effects/catalogue/catalogue.hpp"

namespace sparkwire {

struct PartLabel {
    std::string name;  ///< indented under the part that fires it
    std::string place; ///< "file:line", if that is known
};

/// One for each part. The places are known if `catalogue` has an effect of this name with the same parts.
std::vector<PartLabel> label_parts(const std::string& name, const CompiledEffect& effect,
                                   Catalogue& catalogue);

} // namespace sparkwire
