#include "server/control/games.hpp"

#include "server/journal/journal.hpp"
#include "shared/text/limits.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

constexpr std::size_t present_games = limits::control_connections;
constexpr std::size_t remembered_games = 4096;

} // namespace

Games::Games(Service& service) : service_(service) {
    const Memos memos = service_.take_inheritance();
    Notebook::read(memos, "game", [&](const std::string& name, const Json& memo) {
        const Owner owner = member_of(memo, "owner").bits();
        Game game{.name = name,
                  .owner = owner,
                  .ledger = {service_.notebook(), owner},
                  .last_tick = static_cast<Tick>(member_of(memo, "last_tick").bits()),
                  .left = service_.now(),
                  .present = member_of(memo, "present").boolean()};
        game.ledger.resume(memos, member_of(memo, "forgotten").bits());
        present_ += game.present ? 1 : 0;
        last_owner_ = std::max(last_owner_, owner);
        games_.emplace(name, std::move(game));
    });
}

void Games::note(const Game& game) {
    service_.notebook().write("game", game.name, [&] {
        return fmt::format(R"("owner":{},"present":{},"last_tick":{},"forgotten":{})", game.owner,
                           game.present, game.last_tick, game.ledger.forgotten());
    });
}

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
    if (known == games_.end()) {
        ++last_owner_;
        games_.emplace(name, Game{name, last_owner_, {service_.notebook(), last_owner_}});
    }
    Game& game = games_.at(name);
    if (!present) {
        game.present = true;
        ++present_;
    }
    if (restart) {
        service_.dismiss(game.owner);
        game.ledger.forget_answers();
        game.ledger = {service_.notebook(), game.owner};
        game.last_tick = 0;
    }
    ++game.connections;
    note(game);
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
            note(game);
            journal(spdlog::level::info, "game_expired",
                    fmt::format("the game {} did not come back, so its {} handles are released", quote(name),
                                handles),
                    {{"game", name}});
        }
    }
}

void Games::forget_longest_gone() {
    const auto gone = std::ranges::min_element(
        games_, {}, [](const auto& entry) { return std::pair(entry.second.present, entry.second.left); });
    service_.notebook().erase("game", gone->first);
    games_.erase(gone);
}

} // namespace sparkwire
