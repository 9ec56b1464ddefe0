#include "bindings/c/held.hpp"

#include <unordered_map>

namespace sparkwire::c {
namespace {

/// Numbers only ever rise, so each is its own generation.
struct HandleTable {
    std::mutex mutex;
    std::unordered_map<sparkwire_handle, Holding> entries;
    sparkwire_handle last = 0;
};

/// It is never destroyed, so that a host may release its handles as late in its exit as it likes.
HandleTable& handle_table() {
    static auto* const table = new HandleTable;
    return *table;
}

[[noreturn]] void refuse_unknown(sparkwire_handle handle, const char* wanted) {
    throw StaleHandle("handle " + std::to_string(handle) + " is not " + wanted +
                      ": it has been released, or was never made");
}

} // namespace

sparkwire_handle hold(Holding held) {
    HandleTable& table = handle_table();
    const std::lock_guard lock(table.mutex);
    table.entries.emplace(++table.last, std::move(held));
    return table.last;
}

Holding look_up(sparkwire_handle handle, const char* wanted) {
    HandleTable& table = handle_table();
    const std::lock_guard lock(table.mutex);
    const auto found = table.entries.find(handle);
    if (found == table.entries.end()) {
        refuse_unknown(handle, wanted);
    }
    return found->second;
}

void refuse_kind(sparkwire_handle handle, const Holding& held, const char* wanted) {
    static constexpr std::array kinds{"a server",  "a viewer", "a line",       "an emitter",
                                      "an anchor", "a model",  "an attractor", "a collider"};
    static_assert(kinds.size() == std::variant_size_v<Holding>);
    throw Error("handle " + std::to_string(handle) + " is " + kinds.at(held.index()) + ", not " + wanted);
}

void require_live(sparkwire_handle handle, const Handle& thing) {
    if (!thing) {
        throw StaleHandle("handle " + std::to_string(handle) +
                          " is stale: it has been ended, or its anchor, world or server has");
    }
}

std::shared_ptr<Server> server_of(sparkwire_server handle) {
    const auto held = held_as<HeldServer>(handle, "a server");
    return {held, &*held->server};
}

std::shared_ptr<Viewer> viewer_of(sparkwire_viewer handle) {
    const auto held = held_as<HeldViewer>(handle, "a viewer");
    return {held, &*held->viewer};
}

} // namespace sparkwire::c

using namespace sparkwire::c;

sparkwire_result sparkwire_release(sparkwire_handle handle) {
    return guarded([&] {
        HandleTable& table = handle_table();
        std::unique_lock lock(table.mutex);
        const auto entry = table.entries.extract(handle);
        lock.unlock(); // a server takes its time to end
        if (entry.empty()) {
            refuse_unknown(handle, "in use");
        }
    });
}
