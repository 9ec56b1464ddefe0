// The versions of effects that commands call for, kept so that they are seldom compiled twice.
//
// An event's version is compiled for parameters of about the size that it gives them, so the version itself
// has the right horizon and reach. A started emitter's parameters can be set to anything later, so it runs an
// adjustable version. The narrow one is then compiled only to learn the emitter's horizon and reach.
#pragma once

#include "shared/effects/catalogue/loaded_effect.hpp"
#include "shared/effects/compiler/effect_overrides.hpp"

#include <unordered_map>

namespace sparkwire {

/// The least and the most that each parameter has been, of those that bear on the horizon or the reach.
using ParameterSpans = std::map<std::string, Bounds>;

/// What one started emitter runs.
struct AdjustableVersion {
    std::shared_ptr<const LoadedEffect> loaded;
    std::shared_ptr<const LoadedEffect> base; ///< adjustable too, but not varied
    Variation variation;
    ParameterSpans spans;
};

/// Each function throws an Error if a version cannot be compiled.
class Versions {
public:
    using Values = std::map<std::string, float>;

    explicit Versions(std::uint32_t tick_rate) : tick_rate_(tick_rate) {}

    /// `base` with the variation, narrowed to about `values` wherever they bear on the horizon or the reach.
    /// Null if that is `base` itself.
    std::shared_ptr<const LoadedEffect> of(const LoadedEffect& base, Variation variation,
                                           const Values& values);

    /// The same, narrowed in every parameter. It has the same particles, and takes one compilation where `of`
    /// first takes several, but serves fewer values.
    std::shared_ptr<const LoadedEffect> narrowest(const LoadedEffect& base, Variation variation,
                                                  const Values& values);

    /// For an emitter that begins with `values`. Nothing if `base` has no parameters, or is so large that an
    /// adjustable version would pass a limit.
    std::optional<AdjustableVersion> adjustable(const LoadedEffect& base, const Variation& variation,
                                                const Values& values);

    /// The version that has the horizon and the reach of an emitter whose parameters have had `spans`.
    std::shared_ptr<const LoadedEffect> narrowed(const AdjustableVersion& version,
                                                 const ParameterSpans& spans);

    /// Takes what a copy of this has compiled.
    void take_from(const Versions& copy);

private:
    struct Family {
        std::optional<std::vector<std::string>> significant;           ///< the parameters that bear on those
        std::optional<std::shared_ptr<const LoadedEffect>> adjustable; ///< null if it cannot be
        std::unordered_map<std::string, std::shared_ptr<const LoadedEffect>> by_key;
        std::set<std::string> failed; ///< the keys of wide versions that pass a limit
        std::size_t base_bytes = 0;
    };

    void trim();
    std::shared_ptr<const LoadedEffect> narrowed_in(std::span<const std::string> parameters,
                                                    const LoadedEffect& base, Variation variation,
                                                    const Values& values);
    Family& family_of(const LoadedEffect& base);
    const std::vector<std::string>& significant_in(const LoadedEffect& base);
    std::shared_ptr<const LoadedEffect> adjustable_base(const LoadedEffect& base);
    std::shared_ptr<const LoadedEffect> compiled(const LoadedEffect& base, const Variation& variation);
    /// Null if it cannot be compiled for values up to `size`.
    std::shared_ptr<const LoadedEffect> widened(const AdjustableVersion& version, float size);

    std::uint32_t tick_rate_;
    /// By the effect as it was written. Two that compile alike can still differ once they are varied.
    std::map<std::shared_ptr<const Effect>, Family> families_;
    std::size_t bytes_ = 0;
};

} // namespace sparkwire
