#include "server/control/games.hpp"

#include "server/journal.hpp"
#include "shared/text/limits.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

constexpr std::size_t present_games = limits::control_connections;
constexpr std::size_t remembered_games = 4096;

} // namespace

Games::Attachment Games::attach(const std::string& name, bool restart) {
    const auto known = games_.find(name);
    const bool present = known != games_.end() && known->second.present;
    if (!present && present_ == present_games) {
        throw Error(fmt::format("{} games are connected or within their grace period, which is the limit",
                                present_games));
    }
    if (known == games_.end() && games_.size() == remembered_games) {
        forget_longest_gone();
    }
    Game& game = games_[name];
    if (!present) {
        game.owner = ++last_owner_;
        game.present = true;
        ++present_;
    }
    if (restart) {
        service_.dismiss(game.owner);
        game.ledger = {};
        game.last_tick = 0;
    }
    ++game.connections;
    journal(spdlog::level::info, "game_connected", "the game " + quote(name) + " connected",
            {{"game", name}});
    return {game, present && !restart};
}

void Games::detach(Game& game) {
    --game.connections;
    game.left = service_.now();
}

void Games::poll() {
    const Instant now = service_.now();
    const std::chrono::duration<double> grace(service_.settings().grace_seconds);
    for (auto& [name, game] : games_) {
        if (game.present && game.connections == 0 && now - game.left >= grace &&
            service_.open_tick() >= game.last_tick) {
            const std::size_t handles = service_.dismiss(game.owner);
            game.ledger.forget_answers();
            game.present = false;
            --present_;
            journal(spdlog::level::info, "game_expired",
                    fmt::format("the game {} did not come back, so its {} handles are released", quote(name),
                                handles),
                    {{"game", name}});
        }
    }
}

void Games::forget_longest_gone() {
    games_.erase(std::ranges::min_element(
        games_, {}, [](const auto& entry) { return std::pair(entry.second.present, entry.second.left); }));
}

} // namespace sparkwire
