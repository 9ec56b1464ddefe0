// A timeline that takes commands while it plays. It keeps them, so it can be wound back like a script.
#pragma once

#include "client/source/source.hpp"
#include "shared/authority/authority.hpp"

namespace sparkwire {

class Sandbox : public Source {
public:
    using Cues = std::multimap<Tick, Command>;

    /// `setting` comes before anything else in tick 0. `catalogue` must outlive this.
    Sandbox(Catalogue& catalogue, std::uint64_t seed, std::vector<Command> setting, Cues cues)
        : catalogue_(catalogue), seed_(seed), setting_(std::move(setting)), cues_(std::move(cues)) {}

    /// For the next tick.
    void add(Command command) { cues_.emplace(authority_->open_tick(), std::move(command)); }

    [[nodiscard]] const Cues& cues() const { return cues_; }

    /// Some command is still to come.
    [[nodiscard]] bool has_more() const { return cues_.lower_bound(authority_->open_tick()) != cues_.end(); }

    /// Why the first command that failed did so, if any has. It was skipped.
    [[nodiscard]] const std::string& fault() const { return fault_; }

    [[nodiscard]] Opening opening() const override { return {.tick_rate = catalogue_.tick_rate()}; }
    [[nodiscard]] const Assets& assets() const override { return assets_; }
    [[nodiscard]] bool ended() const override { return false; }
    std::optional<Frame> next(std::chrono::milliseconds patience) override;
    bool skip_to(Tick tick) override;

private:
    void apply(const Command& command);

    Catalogue& catalogue_;
    std::uint64_t seed_;
    std::vector<Command> setting_;
    Cues cues_;
    Assets assets_;
    std::optional<Authority> authority_{std::in_place, catalogue_, assets_, seed_};
    std::string fault_;
};

} // namespace sparkwire
