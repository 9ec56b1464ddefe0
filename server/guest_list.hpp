// A distributor's guests, in order of connection.
#pragma once

#include "server/guest.hpp"

namespace sparkwire {

class GuestList {
public:
    [[nodiscard]] std::size_t size() const { return slots_.size(); }

    /// A guest keeps its address, but not its place, when others come and go.
    [[nodiscard]] Guest& operator[](std::size_t place) const { return *slots_[place].guest; }

    /// The place of that connection, or of the first after it.
    [[nodiscard]] std::size_t place_of(ConnectionId connection) const;

    /// Thousands of guests do not fit in the cache, so a round of them asks for the next while it serves one.
    void prefetch(std::size_t place) const;

    /// Null if there is none.
    [[nodiscard]] Guest* find(ConnectionId connection) const;
    [[nodiscard]] Guest* any_spectator() const;

    [[nodiscard]] std::vector<Guest*> named(const std::string& viewer) const;
    [[nodiscard]] std::size_t spectators_from(const std::string& network) const;

    Guest& add(std::unique_ptr<Guest> guest);
    void remove(const Guest& guest);

private:
    struct Slot {
        ConnectionId connection;
        std::unique_ptr<Guest> guest;
    };

    std::vector<Slot> slots_;
    std::multimap<std::string, Guest*> named_;
    std::multimap<std::string, Guest*> spectators_; ///< by network
};

} // namespace sparkwire
