// What the control port's conversations share: the secret, the named games, and the room for connections.
//
// Strangers, who have yet to give the secret, have room of their own. When it is full the one who has waited
// longest makes way, so no number of idle connections can keep a game out.
#pragma once

#include "server/control/games.hpp"

#include <list>

namespace sparkwire {

class Conversation;

class Switchboard {
public:
    /// `secret_place` tells a stranger where to find the secret. `service` must outlive this, and this its
    /// conversations.
    Switchboard(Service& service, std::string secret, std::string secret_place);

    /// Tells each conversation that has asked for notices. `members` are JSON, without the braces.
    void announce(std::string_view kind, std::string_view members) const;

    /// Ends strangers' conversations and games' grace periods, and lets out answers that have been held. Call
    /// it every few milliseconds.
    void poll();

private:
    friend class Conversation;

    void greet(Conversation& conversation);
    void forget(Conversation& conversation);
    /// Tells it why, and hangs up.
    void hang_up_on(const Game& game);
    void turn_away(Conversation& stranger, std::string_view cause);

    Service& service_;
    std::string secret_;
    std::string how_to_greet_;
    Games games_{service_};
    std::list<Conversation*> strangers_; ///< the oldest first
    std::list<Conversation*> trusted_;
};

} // namespace sparkwire
