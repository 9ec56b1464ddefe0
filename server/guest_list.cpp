#include "server/guest_list.hpp"

namespace sparkwire {

std::size_t GuestList::place_of(ConnectionId connection) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(slots_, connection, {}, &Slot::connection) -
                                    slots_.begin());
}

void GuestList::prefetch(std::size_t place) const {
    constexpr std::size_t cache_line = 64;
    for (std::size_t at = 0; place < slots_.size() && at < sizeof(Guest); at += cache_line) {
        __builtin_prefetch(reinterpret_cast<const char*>(slots_[place].guest.get()) + at);
    }
}

Guest* GuestList::find(ConnectionId connection) const {
    const std::size_t place = place_of(connection);
    return place < slots_.size() && slots_[place].connection == connection ? slots_[place].guest.get()
                                                                           : nullptr;
}

Guest* GuestList::any_spectator() const {
    return spectators_.empty() ? nullptr : spectators_.begin()->second;
}

std::vector<Guest*> GuestList::named(const std::string& viewer) const {
    const auto [first, last] = named_.equal_range(viewer);
    std::vector<Guest*> guests;
    std::transform(first, last, std::back_inserter(guests), [](const auto& entry) { return entry.second; });
    return guests;
}

std::size_t GuestList::spectators_from(const std::string& network) const {
    return spectators_.count(network);
}

Guest& GuestList::add(std::unique_ptr<Guest> guest) {
    Guest& added = *guest;
    slots_.insert(slots_.begin() + static_cast<std::ptrdiff_t>(place_of(added.connection())),
                  {added.connection(), std::move(guest)});
    (added.is_spectator() ? spectators_ : named_)
        .emplace(added.is_spectator() ? added.network() : added.name(), &added);
    return added;
}

void GuestList::remove(const Guest& guest) {
    auto& index = guest.is_spectator() ? spectators_ : named_;
    const auto [first, last] = index.equal_range(guest.is_spectator() ? guest.network() : guest.name());
    index.erase(std::find_if(first, last, [&](const auto& entry) { return entry.second == &guest; }));
    slots_.erase(slots_.begin() + static_cast<std::ptrdiff_t>(place_of(guest.connection())));
}

} // namespace sparkwire
