#include "shared/simulation/history/viewer_terms.hpp"

namespace sparkwire {

void ViewerTerms::clear() {
    terms_.clear();
    pins_.clear();
    grants_.clear();
    ++version_;
}

void ViewerTerms::apply(const Terms& change) {
    Terms& terms = terms_.try_emplace(change.viewer, Terms{change.viewer}).first->second;
    terms.amend(change);
    if (terms.settings.empty() && !terms.groups) {
        terms_.erase(change.viewer);
    }
    ++version_;
}

void ViewerTerms::apply(const Pin& pin) {
    if (pin.location) {
        pins_[pin.viewer] = *pin.location;
    } else {
        pins_.erase(pin.viewer);
    }
}

void ViewerTerms::apply(const ViewerGrant& given) {
    if (given.grant == Grant()) {
        grants_.erase(given.viewer);
    } else {
        grants_[given.viewer] = given.grant;
    }
    ++version_;
}

void ViewerTerms::tell(Frame& frame) const {
    for (const auto& [viewer, terms] : terms_) {
        frame.entries.emplace_back(terms);
    }
    for (const auto& [viewer, location] : pins_) {
        frame.entries.emplace_back(Pin{viewer, location});
    }
    for (const auto& [viewer, grant] : grants_) {
        frame.entries.emplace_back(ViewerGrant{viewer, grant});
    }
}

Terms ViewerTerms::terms_for(const std::string& viewer) const {
    Terms terms;
    for (const std::string& name : {std::string(), viewer}) {
        if (const auto found = terms_.find(name); found != terms_.end()) {
            // The switch for everyone cannot be overridden.
            const bool all_off = Caps().within(terms).off;
            terms.amend(found->second);
            if (all_off) {
                terms.settings[Setting::off] = 1;
            }
        }
    }
    return terms;
}

const WorldLocation* ViewerTerms::pin_for(const std::string& viewer) const {
    auto found = pins_.find(viewer);
    found = found != pins_.end() ? found : pins_.find("");
    return found != pins_.end() ? &found->second : nullptr;
}

const Grant* ViewerTerms::grant_for(const std::string& viewer) const {
    const auto found = grants_.find(viewer);
    return found != grants_.end() ? &found->second : nullptr;
}

} // namespace sparkwire
