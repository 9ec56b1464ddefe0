#include "server/control/switchboard.hpp"

#include "server/control/conversation.hpp"
#include "server/journal/journal.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

constexpr std::size_t most_strangers = 256;
constexpr std::chrono::seconds time_to_greet{10};

} // namespace

Switchboard::Switchboard(Service& service, std::string secret, std::string secret_place)
    : service_(service), secret_(std::move(secret)),
      how_to_greet_(R"(first send the line {"op":"hello","secret":"SECRET"}, where SECRET is )" +
                    std::move(secret_place) + R"(; or use "sparkwire send", which does that)") {}

void Switchboard::announce(std::string_view kind, std::string_view members) const {
    const std::string line = fmt::format("{{\"notice\": \"{}\", {}}}\n", kind, members);
    for (Conversation* conversation : trusted_) {
        conversation->notify(line);
    }
}

void Switchboard::poll() {
    while (!strangers_.empty() && service_.now() - strangers_.front()->opened_ >= time_to_greet) {
        turn_away(*strangers_.front(),
                  fmt::format("no secret came within {} seconds", time_to_greet.count()));
    }
    games_.poll();
    std::ranges::for_each(trusted_, &Conversation::release);
}

void Switchboard::greet(Conversation& conversation) {
    if (strangers_.size() == most_strangers) {
        turn_away(*strangers_.front(), "too many connections have yet to give the secret");
    }
    strangers_.push_back(&conversation);
}

void Switchboard::forget(Conversation& conversation) {
    strangers_.remove(&conversation);
    trusted_.remove(&conversation);
}

void Switchboard::hang_up_on(const Game& game) {
    for (Conversation* conversation : std::list(trusted_)) {
        if (conversation->game_ == &game) {
            conversation->hang_up(Reply::refusal("invalid", "this game has restarted on another connection"));
        }
    }
}

void Switchboard::turn_away(Conversation& stranger, std::string_view cause) {
    journal(spdlog::level::warn, "control_refused", fmt::format("closed a control connection: {}", cause));
    ++service_.command_counters().unauthenticated;
    stranger.hang_up(Reply::refusal("unauthenticated", fmt::format("{}; {}", cause, how_to_greet_)));
}

} // namespace sparkwire
