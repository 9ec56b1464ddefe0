// The functions of a server, and of what is made on one.
#include "bindings/c/arguments.hpp"
#include "bindings/c/held.hpp"

using namespace sparkwire;
using namespace sparkwire::c;

namespace {

/// Gives the caller a handle for what `make` returns.
template <class Make>
sparkwire_result made(sparkwire_handle* handle, const char* name, const Make& make) {
    return guarded([&] {
        required(handle, name);
        *handle = hold(std::make_shared<decltype(make())>(make()));
    });
}

void require_taken(bool was_taken) {
    if (!was_taken) {
        throw Overloaded("the server is too busy for it in this tick");
    }
}

std::shared_ptr<PlacedHandle> placed(sparkwire_handle handle) {
    return held_as<PlacedHandle>(handle, "an anchor, an emitter or a model");
}

} // namespace

sparkwire_result sparkwire_server_create(const sparkwire_server_settings* settings,
                                         sparkwire_server* server) {
    return guarded([&] {
        required(server, "server");
        const auto held = std::make_shared<HeldServer>();
        ServerSettings ours = settings_of(settings);
        ours.on_presence = [&notices = held->notices](const Presence& presence) { notices.put(presence); };
        ours.on_failure = [&notices = held->notices](const std::string& cause) { notices.put(cause); };
        held->server.emplace(ours);
        *server = hold(held);
    });
}

sparkwire_result sparkwire_server_load(sparkwire_server server, const char* effect) {
    return guarded([&] { server_of(server)->effect(required(effect, "effect")); });
}

sparkwire_result sparkwire_server_define(sparkwire_server server, const char* effect, const char* json) {
    return guarded([&] {
        server_of(server)->define(required(effect, "effect"), std::string_view(required(json, "json")));
    });
}

sparkwire_result sparkwire_server_emit(sparkwire_server server, const char* effect,
                                       const sparkwire_event* event) {
    return guarded(
        [&] { require_taken(server_of(server)->emit(required(effect, "effect"), server_event_of(event))); });
}

sparkwire_result sparkwire_server_start(sparkwire_server server, const char* effect,
                                        const sparkwire_event* event, sparkwire_emitter* emitter) {
    return made(emitter, "emitter",
                [&] { return server_of(server)->start(required(effect, "effect"), server_event_of(event)); });
}

sparkwire_result sparkwire_server_trail(sparkwire_server server, const char* effect, double spacing,
                                        const sparkwire_event* event, sparkwire_emitter* trail) {
    return made(trail, "trail", [&] {
        return server_of(server)->trail(required(effect, "effect"), spacing, server_event_of(event));
    });
}

sparkwire_result sparkwire_server_play(sparkwire_server server, const char* name, const char* animation,
                                       const sparkwire_event* event, sparkwire_model* model) {
    return made(model, "model", [&] {
        return server_of(server)->play(required(name, "name"), required(animation, "animation"),
                                       server_event_of(event));
    });
}

sparkwire_result sparkwire_server_anchor(sparkwire_server server, const sparkwire_anchor_settings* settings,
                                         sparkwire_anchor* anchor) {
    return made(anchor, "anchor", [&] { return server_of(server)->anchor(settings_of(settings)); });
}

sparkwire_result sparkwire_server_attractor(sparkwire_server server,
                                            const sparkwire_attractor_settings* settings,
                                            sparkwire_attractor* attractor) {
    return made(attractor, "attractor", [&] { return server_of(server)->attractor(settings_of(settings)); });
}

sparkwire_result sparkwire_attractor_change(sparkwire_attractor attractor,
                                            const sparkwire_attractor_settings* settings) {
    return guarded(
        [&] { held_as<AttractorHandle>(attractor, "an attractor")->change(settings_of(settings)); });
}

sparkwire_result sparkwire_server_collider(sparkwire_server server,
                                           const sparkwire_collider_settings* settings,
                                           sparkwire_collider* collider) {
    return made(collider, "collider", [&] { return server_of(server)->collider(settings_of(settings)); });
}

sparkwire_result sparkwire_collider_change(sparkwire_collider collider,
                                           const sparkwire_collider_settings* settings) {
    return guarded([&] { held_as<ColliderHandle>(collider, "a collider")->change(settings_of(settings)); });
}

sparkwire_result sparkwire_move(sparkwire_handle handle, const sparkwire_pose* pose) {
    return guarded([&] {
        const sparkwire_pose to = sized(required(pose, "pose"), "pose");
        require_taken(to.teleport != 0 || to.world != nullptr
                          ? placed(handle)->teleport(pose_of(to), if_given(to.world))
                          : placed(handle)->move(pose_of(to)));
    });
}

sparkwire_result sparkwire_address(sparkwire_handle handle, const sparkwire_audience* to) {
    return guarded([&] { placed(handle)->address(audience_of(to)); });
}

sparkwire_result sparkwire_set(sparkwire_handle handle, const char* params) {
    return guarded([&] {
        require_taken(
            held_as<PlayingHandle>(handle, "an emitter or a model")->set_json(required(params, "params")));
    });
}

sparkwire_result sparkwire_id(sparkwire_handle handle, const char** id) {
    return guarded([&] {
        thread_local std::string lent;
        required(id, "id");
        lent = held_as<Handle>(handle, "an anchor, an emitter, a model, an attractor or a collider")->id();
        *id = lent.c_str();
    });
}

sparkwire_result sparkwire_emitter_burst(sparkwire_emitter emitter, uint32_t count) {
    return guarded(
        [&] { require_taken(held_as<EmitterHandle>(emitter, "an emitter")->burst(unless_zero(count))); });
}

sparkwire_result sparkwire_emitter_remove(sparkwire_emitter emitter) {
    return guarded([&] { held_as<EmitterHandle>(emitter, "an emitter")->remove(); });
}

sparkwire_result sparkwire_model_play(sparkwire_model model, const char* animation) {
    return guarded([&] { held_as<ModelHandle>(model, "a model")->play(required(animation, "animation")); });
}

sparkwire_result sparkwire_server_clear(sparkwire_server server, const char* world, int32_t keep_level) {
    return guarded([&] { server_of(server)->clear(if_given(world).value_or(""), {keep_level != 0}); });
}

sparkwire_result sparkwire_server_close_world(sparkwire_server server, const char* world) {
    return guarded([&] { server_of(server)->close_world(required(world, "world")); });
}

sparkwire_result sparkwire_server_submit(sparkwire_server server, const char* json, uint32_t* tick) {
    return guarded([&] {
        const std::shared_ptr<Server> ours = server_of(server);
        std::future<Tick> answer = ours->submit(required(json, "json"));
        if (tick != nullptr) {
            *tick = answer.get();
        }
    });
}

sparkwire_result sparkwire_server_advance(sparkwire_server server, uint32_t* tick) {
    return guarded([&] {
        const Tick closed = server_of(server)->advance();
        if (tick != nullptr) {
            *tick = closed;
        }
    });
}

sparkwire_result sparkwire_server_sight(sparkwire_server server, const double from[3], const double to[3],
                                        const sparkwire_sight_settings* settings, double* visibility) {
    return guarded([&] {
        *required(visibility, "visibility") =
            server_of(server)->sight(position_of(from, "from"), position_of(to, "to"), settings_of(settings));
    });
}

sparkwire_result sparkwire_server_admit(sparkwire_server server, const char* viewer, size_t datagram_bytes,
                                        const sparkwire_grant* grant, sparkwire_line* line) {
    return made(line, "line", [&] {
        return server_of(server)->admit(required(viewer, "viewer"), line_of(datagram_bytes), grant_of(grant));
    });
}

sparkwire_result sparkwire_server_mint(sparkwire_server server, const char* viewer,
                                       const sparkwire_grant* grant, uint32_t seconds, const char** token) {
    return guarded([&] {
        thread_local std::string lent;
        required(token, "token");
        const std::chrono::seconds lifetime(unless_zero(seconds).value_or(default_token_seconds));
        lent = server_of(server)->mint(required(viewer, "viewer"), grant_of(grant), lifetime);
        *token = lent.c_str();
    });
}

sparkwire_result sparkwire_server_kick(sparkwire_server server, const char* viewer, const char* reason) {
    return guarded([&] { return server_of(server)->kick(required(viewer, "viewer"), text_of(reason)); });
}

sparkwire_result sparkwire_server_next_notice(sparkwire_server server, sparkwire_notice* notice) {
    return guarded([&] {
        thread_local std::variant<Presence, std::string> lent;
        const Answer answer(notice, "notice");
        auto next = held_as<HeldServer>(server, "a server")->notices.take();
        if (!next) {
            return false;
        }
        lent = std::move(*next);
        if (const Presence* presence = std::get_if<Presence>(&lent)) {
            answer.give({.kind = presence->joined ? SPARKWIRE_JOINED : SPARKWIRE_LEFT,
                         .spectator = presence->spectator,
                         .viewer = presence->viewer.c_str(),
                         .address = presence->address.c_str(),
                         .reason = presence->reason.c_str()});
        } else {
            answer.give({.kind = SPARKWIRE_COMMAND_FAILED,
                         .viewer = "",
                         .address = "",
                         .reason = std::get<std::string>(lent).c_str()});
        }
        return true;
    });
}

sparkwire_result sparkwire_server_get_status(sparkwire_server server, sparkwire_server_status* status) {
    return guarded([&] {
        thread_local ServerAddresses lent;
        const Answer answer(status, "status");
        const std::shared_ptr<Server> ours = server_of(server);
        const ServerStats stats = ours->stats();
        lent = ours->addresses();
        answer.give({.tick = stats.tick,
                     .viewers = static_cast<std::uint32_t>(stats.connected),
                     .emitters = stats.emitters,
                     .load = stats.load,
                     .invitation = lent.invitation.c_str(),
                     .control = lent.control.c_str(),
                     .metrics = lent.metrics.c_str(),
                     .websocket = lent.websocket.c_str()});
    });
}

sparkwire_result sparkwire_server_finish(sparkwire_server server) {
    return guarded([&] {
        const std::shared_ptr<Server> ours = server_of(server);
        ours->stop();
        ours->wait();
    });
}
