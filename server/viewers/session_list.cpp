#include "server/viewers/session_list.hpp"

#include <tuple>

namespace sparkwire {

std::size_t SessionList::index_of(ConnectionId connection) const {
    return static_cast<std::size_t>(std::ranges::lower_bound(slots_, connection, {}, &Slot::connection) -
                                    slots_.begin());
}

void SessionList::sort_by_place() {
    constexpr std::int32_t strip_bits = 6; // 64 blocks wide
    std::vector<std::tuple<std::size_t, std::int32_t, std::int32_t, ConnectionId, ViewerSession*>> keyed;
    keyed.reserve(slots_.size());
    for (const auto& [connection, session] : slots_) {
        const auto [world, place] = session->location().value_or(WorldLocation());
        keyed.emplace_back(std::hash<std::string>()(world), place.cell(0) >> strip_bits, place.cell(2),
                           connection, session.get());
    }
    std::ranges::sort(keyed);
    std::ranges::transform(keyed, by_place_.begin(),
                           [](const auto& one) { return std::get<ViewerSession*>(one); });
}

ViewerSession* SessionList::find(ConnectionId connection) const {
    const std::size_t index = index_of(connection);
    return index < slots_.size() && slots_[index].connection == connection ? slots_[index].session.get()
                                                                           : nullptr;
}

ViewerSession* SessionList::any_spectator() const {
    return spectators_.empty() ? nullptr : spectators_.begin()->second;
}

std::vector<ViewerSession*> SessionList::named(const std::string& viewer) const {
    const auto [first, last] = named_.equal_range(viewer);
    std::vector<ViewerSession*> sessions;
    std::transform(first, last, std::back_inserter(sessions), [](const auto& entry) { return entry.second; });
    return sessions;
}

std::size_t SessionList::spectators_from(const std::string& network) const {
    return spectators_.count(network);
}

ViewerSession& SessionList::add(std::unique_ptr<ViewerSession> session) {
    ViewerSession& added = *session;
    slots_.insert(slots_.begin() + static_cast<std::ptrdiff_t>(index_of(added.connection())),
                  {added.connection(), std::move(session)});
    (added.is_spectator() ? spectators_ : named_)
        .emplace(added.is_spectator() ? added.network() : added.name(), &added);
    by_place_.push_back(&added);
    return added;
}

void SessionList::remove(const ViewerSession& session) {
    auto& index = session.is_spectator() ? spectators_ : named_;
    const auto [first, last] = index.equal_range(session.is_spectator() ? session.network() : session.name());
    index.erase(std::find_if(first, last, [&](const auto& entry) { return entry.second == &session; }));
    std::erase(by_place_, &session);
    slots_.erase(slots_.begin() + static_cast<std::ptrdiff_t>(index_of(session.connection())));
}

} // namespace sparkwire
