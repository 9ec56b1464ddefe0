// What the handles stand for. A call shares in what it uses, so one thread may release what another is using.
#pragma once

#include "bindings/c/boundary.hpp"
#include "bindings/c/listing.hpp"
#include "shared/protocol/wire/backlog.hpp"
#include "shared/simulation/text/limits.hpp"
#include "sparkwire/server.hpp"
#include "sparkwire/viewer.hpp"

#include <variant>

namespace sparkwire::c {

// What C++ gives to a callback waits in a backlog until the host asks for it, since few FFIs can take a call
// on a thread that is not their own.

struct HeldServer {
    /// A text is the cause of a failure.
    Backlog<std::variant<Presence, std::string>> notices{limits::c_backlog};
    std::optional<Server> server;
};

struct HeldViewer {
    std::mutex token_mutex;
    std::optional<std::string> token;
    Backlog<Sound> sounds{limits::c_backlog};
    DrawListing listing;
    std::optional<Viewer> viewer;
};

using Holding =
    std::variant<std::shared_ptr<HeldServer>, std::shared_ptr<HeldViewer>, std::shared_ptr<Line>,
                 std::shared_ptr<EmitterHandle>, std::shared_ptr<AnchorHandle>, std::shared_ptr<ModelHandle>,
                 std::shared_ptr<AttractorHandle>, std::shared_ptr<ColliderHandle>>;

sparkwire_handle hold(Holding held);

/// Throws if the handle is stale. `wanted` is what it should be, such as "a server".
Holding look_up(sparkwire_handle handle, const char* wanted);

[[noreturn]] void refuse_kind(sparkwire_handle handle, const Holding& held, const char* wanted);

/// Throws if its anchor, its world or its server has ended it.
void require_live(sparkwire_handle handle, const Handle& thing);

template <class Kind>
std::shared_ptr<Kind> held_as(sparkwire_handle handle, const char* wanted) {
    Holding held = look_up(handle, wanted);
    const auto cast = [&]<class Actual>(std::shared_ptr<Actual>& actual) -> std::shared_ptr<Kind> {
        if constexpr (std::is_base_of_v<Kind, Actual>) {
            if constexpr (std::is_base_of_v<Handle, Actual>) {
                require_live(handle, *actual);
            }
            return std::move(actual);
        } else {
            refuse_kind(handle, held, wanted);
        }
    };
    return std::visit(cast, held);
}

std::shared_ptr<Server> server_of(sparkwire_server handle);
std::shared_ptr<Viewer> viewer_of(sparkwire_viewer handle);

} // namespace sparkwire::c
