// A distributor's sessions, by connection, by name and by place.
#pragma once

#include "server/viewers/viewer_session.hpp"

namespace sparkwire {

class SessionList {
public:
    [[nodiscard]] std::size_t size() const { return slots_.size(); }

    /// In order of connection. A session keeps its address, but not its index, when others come and go.
    [[nodiscard]] ViewerSession& operator[](std::size_t index) const { return *slots_[index].session; }

    /// Neighbours see the same emitters, so in this order each finds those in the cache. It is as of the last
    /// `sort_by_place`, with later sessions at the end.
    [[nodiscard]] const std::vector<ViewerSession*>& by_place() const { return by_place_; }
    void sort_by_place();

    /// Null if there is none.
    [[nodiscard]] ViewerSession* find(ConnectionId connection) const;
    [[nodiscard]] ViewerSession* any_spectator() const;

    [[nodiscard]] std::vector<ViewerSession*> named(const std::string& viewer) const;
    [[nodiscard]] std::size_t spectators_from(const std::string& network) const;

    ViewerSession& add(std::unique_ptr<ViewerSession> session);
    void remove(const ViewerSession& session);

private:
    struct Slot {
        ConnectionId connection;
        std::unique_ptr<ViewerSession> session;
    };

    /// Of that connection, or of the first after it.
    [[nodiscard]] std::size_t index_of(ConnectionId connection) const;

    std::vector<Slot> slots_;
    std::vector<ViewerSession*> by_place_;
    std::multimap<std::string, ViewerSession*> named_;
    std::multimap<std::string, ViewerSession*> spectators_; ///< by network
};

} // namespace sparkwire
