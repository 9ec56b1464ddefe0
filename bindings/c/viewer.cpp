// The functions of a viewer.
#include "bindings/c/arguments.hpp"
#include "bindings/c/held.hpp"

using namespace sparkwire;
using namespace sparkwire::c;

namespace {

/// `source` returns the first argument of one of Viewer's constructors.
template <class Source>
sparkwire_result made_viewer(sparkwire_viewer* viewer, const sparkwire_viewer_settings* given,
                             const Source& source) {
    return guarded([&] {
        required(viewer, "viewer");
        const sparkwire_viewer_settings settings = sized(given, "settings");
        const auto held = std::make_shared<HeldViewer>();
        held->token = if_given(settings.token);
        ViewerSettings ours = settings_of(settings);
        for (const auto* shape = settings.shapes; shape != nullptr && *shape != nullptr; ++shape) {
            ours.shapes.push_back(geometry_of(*shape));
        }
        if (held->token) {
            ours.token = [&self = *held] {
                const std::lock_guard lock(self.token_mutex);
                return self.token.value();
            };
        }
        ours.on_sound = [&sounds = held->sounds](const Sound& sound) { sounds.put(sound); };
        held->viewer.emplace(source(), ours);
        *viewer = hold(held);
    });
}

std::shared_ptr<HeldViewer> held_viewer(sparkwire_viewer viewer) {
    return held_as<HeldViewer>(viewer, "a viewer");
}

} // namespace

sparkwire_result sparkwire_viewer_open(const char* source, const sparkwire_viewer_settings* settings,
                                       sparkwire_viewer* viewer) {
    return made_viewer(viewer, settings, [&] { return std::string(required(source, "source")); });
}

sparkwire_result sparkwire_viewer_connect(size_t datagram_bytes, const sparkwire_viewer_settings* settings,
                                          sparkwire_viewer* viewer) {
    return made_viewer(viewer, settings, [&] { return line_of(datagram_bytes); });
}

sparkwire_result sparkwire_viewer_join(sparkwire_server server, const char* name,
                                       const sparkwire_viewer_settings* settings, sparkwire_viewer* viewer) {
    return made_viewer(viewer, settings, [&] { return server_of(server)->admit(required(name, "name")); });
}

sparkwire_result sparkwire_viewer_set_token(sparkwire_viewer viewer, const char* token) {
    return guarded([&] {
        const std::shared_ptr<HeldViewer> held = held_viewer(viewer);
        const std::lock_guard lock(held->token_mutex);
        if (!held->token) {
            throw Error("this viewer was opened with no token, so it has none to replace");
        }
        held->token = required(token, "token");
    });
}

sparkwire_result sparkwire_viewer_advance(sparkwire_viewer viewer, double seconds) {
    return guarded([&] { viewer_of(viewer)->advance(std::chrono::duration<double>(seconds)); });
}

sparkwire_result sparkwire_viewer_seek(sparkwire_viewer viewer, double tick) {
    return guarded([&] { viewer_of(viewer)->seek(tick); });
}

sparkwire_result sparkwire_viewer_settle(sparkwire_viewer viewer, uint32_t tick, double seconds) {
    return guarded([&] { return viewer_of(viewer)->settle(tick, std::chrono::duration<double>(seconds)); });
}

sparkwire_result sparkwire_viewer_rewind(sparkwire_viewer viewer, double tick) {
    return guarded([&] { return viewer_of(viewer)->rewind(tick); });
}

sparkwire_result sparkwire_viewer_return_to_present(sparkwire_viewer viewer) {
    return guarded([&] { viewer_of(viewer)->return_to_present(); });
}

sparkwire_result sparkwire_viewer_look_from(sparkwire_viewer viewer, const double at[3], const char* world) {
    return guarded([&] { viewer_of(viewer)->look_from(position_of(at, "at"), if_given(world)); });
}

sparkwire_result sparkwire_viewer_set_caps(sparkwire_viewer viewer, const sparkwire_caps* caps) {
    return guarded([&] { viewer_of(viewer)->set_caps(caps_of(caps)); });
}

sparkwire_result sparkwire_viewer_place(sparkwire_viewer viewer, uint64_t entity,
                                        const sparkwire_pose* pose) {
    return guarded([&] {
        viewer_of(viewer)->place(counted_from_one(entity, "entity"),
                                 pose_of(sized(required(pose, "pose"), "pose")));
    });
}

sparkwire_result sparkwire_viewer_add_shape(sparkwire_viewer viewer, const sparkwire_shape* shape) {
    return guarded([&] { viewer_of(viewer)->add_shape(geometry_of(shape)); });
}

sparkwire_result sparkwire_viewer_define(sparkwire_viewer viewer, const char* effect, const char* json) {
    return guarded([&] {
        viewer_of(viewer)->define(required(effect, "effect"), std::string_view(required(json, "json")));
    });
}

sparkwire_result sparkwire_viewer_preload(sparkwire_viewer viewer, const char* effect) {
    return guarded([&] { viewer_of(viewer)->preload(required(effect, "effect")); });
}

sparkwire_result sparkwire_viewer_emit(sparkwire_viewer viewer, const char* effect,
                                       const sparkwire_event* event) {
    return guarded([&] { viewer_of(viewer)->emit(required(effect, "effect"), viewer_event_of(event)); });
}

sparkwire_result sparkwire_viewer_start(sparkwire_viewer viewer, const char* effect,
                                        const sparkwire_event* event) {
    return guarded([&] { viewer_of(viewer)->start(required(effect, "effect"), viewer_event_of(event)); });
}

sparkwire_result sparkwire_viewer_stop(sparkwire_viewer viewer, uint64_t key) {
    return guarded([&] { return viewer_of(viewer)->stop(counted_from_one(key, "key")); });
}

sparkwire_result sparkwire_viewer_cancel(sparkwire_viewer viewer, uint64_t key) {
    return guarded([&] { return viewer_of(viewer)->cancel(counted_from_one(key, "key")); });
}

sparkwire_result sparkwire_viewer_next_sound(sparkwire_viewer viewer, sparkwire_sound* sound) {
    return guarded([&] {
        thread_local Sound lent;
        const Answer answer(sound, "sound");
        std::optional<Sound> next = held_viewer(viewer)->sounds.take();
        if (!next) {
            return false;
        }
        lent = std::move(*next);
        answer.give({.name = lent.name.c_str(),
                     .at = {lent.position[0], lent.position[1], lent.position[2]},
                     .id = lent.id,
                     .emitter = lent.emitter,
                     .tick = lent.tick,
                     .effect = lent.effect.c_str(),
                     .surface = lent.surface.c_str(),
                     .normal = {lent.normal[0], lent.normal[1], lent.normal[2]},
                     .speed = lent.speed});
        return true;
    });
}

sparkwire_result sparkwire_viewer_get_status(sparkwire_viewer viewer, sparkwire_viewer_status* status) {
    return guarded([&] {
        const Answer answer(status, "status");
        const std::shared_ptr<Viewer> ours = viewer_of(viewer);
        const std::optional<Tick> earliest = ours->earliest_tick();
        answer.give({.tick = ours->tick().value_or(-1),
                     .tick_rate = ours->tick_rate(),
                     .particles = static_cast<std::uint32_t>(ours->particle_count()),
                     .connected = ours->connected(),
                     .ended = ours->ended(),
                     .complete = ours->complete(),
                     .waiting_emitters = static_cast<std::uint32_t>(ours->waiting_emitters()),
                     .rewound = ours->rewound(),
                     .earliest_tick = earliest ? static_cast<std::int32_t>(*earliest) : -1});
    });
}

sparkwire_result sparkwire_viewer_digest(sparkwire_viewer viewer, uint64_t* digest) {
    return guarded([&] { *required(digest, "digest") = viewer_of(viewer)->digest(); });
}

sparkwire_result sparkwire_viewer_sight(sparkwire_viewer viewer, const double from[3], const double to[3],
                                        double* visibility) {
    return guarded([&] {
        *required(visibility, "visibility") =
            viewer_of(viewer)->sight(position_of(from, "from"), position_of(to, "to"));
    });
}

sparkwire_result sparkwire_viewer_draw_list(sparkwire_viewer viewer, const sparkwire_view* view,
                                            sparkwire_draw_list* list) {
    return guarded([&] {
        const Answer answer(list, "list");
        const sparkwire_view from = sized(required(view, "view"), "view");
        const DrawSettings settings{unless_zero(from.distance).value_or(DrawSettings().distance),
                                    from.blocks != 0, features_of(from.features),
                                    unless_zero(from.pixels).value_or(DrawSettings().pixels)};
        const std::shared_ptr<HeldViewer> held = held_viewer(viewer);
        answer.give(held->listing.of(
            held->viewer->draw_list(view_of(from), unless_zero(from.aspect).value_or(1), settings)));
    });
}

sparkwire_result sparkwire_viewer_texture(sparkwire_viewer viewer, uint32_t texture, sparkwire_image* image) {
    return guarded([&] {
        thread_local std::optional<Image> lent;
        const Answer answer(image, "image");
        const std::shared_ptr<HeldViewer> held = held_viewer(viewer);
        lent = held->viewer->texture(held->listing.with_texture(texture));
        if (lent) {
            answer.give({.width = lent->width, .height = lent->height, .pixels = lent->pixels.data()});
        }
        return lent.has_value();
    });
}
