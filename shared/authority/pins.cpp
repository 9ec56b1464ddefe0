#include "shared/authority/pins.hpp"

#include "shared/text/limits.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

/// A viewer looks at everything near it again whenever its pin moves, so it lags by up to this many blocks.
constexpr double pin_slack = 8;

} // namespace

Pin Pins::pin(const std::string& viewer, const Vantage& vantage, const std::optional<std::string>& anchor) {
    unpin(viewer);
    if (pinned_.size() == limits::viewers_with_terms) {
        throw Error(fmt::format(R"({} viewers are pinned; "unpin" those who have left)", pinned_.size()));
    }
    pinned_[viewer] = {vantage, anchor};
    if (anchor) {
        followers_.emplace(*anchor, viewer);
    }
    return {viewer, vantage};
}

Pin Pins::unpin(const std::string& viewer) {
    if (const auto found = pinned_.extract(viewer); found && found.mapped().anchor) {
        followers_.erase({*found.mapped().anchor, viewer});
    }
    return {viewer};
}

void Pins::note(const Frame& frame, Notebook& notebook) const {
    for (const Entry& entry : frame.entries) {
        const auto* pin = std::get_if<Pin>(&entry);
        if (pin == nullptr) {
            continue;
        }
        if (const auto found = pinned_.find(pin->viewer); found != pinned_.end()) {
            const Pinned& pinned = found->second;
            notebook.write("pin", pin->viewer, [&] {
                return entry_member(Pin{pin->viewer, pinned.vantage}) +
                       (pinned.anchor ? R"(,"anchor":)" + json_string(*pinned.anchor) : "");
            });
        } else {
            notebook.erase("pin", pin->viewer);
        }
    }
}

void Pins::resume(const Memos& memos) {
    Notebook::read(memos, "pin", [this](const std::string& viewer, const Json& memo) {
        const Json* anchor = memo.find("anchor");
        pin(viewer, std::get<Pin>(entry_in(memo)).vantage.value(),
            anchor != nullptr ? std::optional(anchor->text()) : std::nullopt);
    });
}

void Pins::follow(const std::string& anchor, const Vantage& vantage, Frame& frame) {
    for (auto follower = followers_.lower_bound({anchor, ""});
         follower != followers_.end() && follower->first == anchor; ++follower) {
        Vantage& pinned = pinned_.at(follower->second).vantage;
        if (pinned.world != vantage.world || !pinned.place.is_within(pin_slack, vantage.place)) {
            pinned = vantage;
            frame.entries.emplace_back(Pin{follower->second, vantage});
        }
    }
}

} // namespace sparkwire
