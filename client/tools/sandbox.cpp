#include "client/tools/sandbox.hpp"

namespace sparkwire {

std::optional<Frame> Sandbox::next(std::chrono::milliseconds /*patience*/) {
    const Tick tick = authority_->open_tick();
    if (tick == 0) {
        std::ranges::for_each(setting_, [this](const Command& command) { apply(command); });
    }
    const auto [first, end] = cues_.equal_range(tick);
    std::for_each(first, end, [this](const auto& cue) { apply(cue.second); });
    return authority_->close_tick();
}

bool Sandbox::skip_to(Tick tick) {
    const bool has_passed = tick + 1 < authority_->open_tick();
    if (has_passed) {
        authority_.emplace(catalogue_, assets_, seed_);
    }
    return has_passed;
}

void Sandbox::apply(const Command& command) try { authority_->apply(command); } catch (const Error& error) {
    fault_ = fault_.empty() ? error.what() : fault_;
}

} // namespace sparkwire
