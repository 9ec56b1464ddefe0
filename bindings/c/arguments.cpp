#include "bindings/c/arguments.hpp"

#include "bindings/c/held.hpp"

namespace sparkwire::c {
namespace {

template <class Item = std::string>
std::vector<Item> list_of(sparkwire_names names) {
    std::vector<Item> list;
    for (; names != nullptr && *names != nullptr; ++names) {
        list.emplace_back(*names);
    }
    return list;
}

std::optional<Float3> direction_of(std::span<const float, 3> parts) {
    const Float3 direction{parts[0], parts[1], parts[2]};
    return direction != Float3{0, 0, 0} ? std::optional(direction) : std::nullopt;
}

AnchorRef anchor_of(sparkwire_anchor handle) {
    return handle != 0 ? AnchorRef(*held_as<AnchorHandle>(handle, "an anchor")) : AnchorRef();
}

std::optional<std::uint32_t> cap_of(std::int32_t cap) {
    if (cap < SPARKWIRE_NONE_ALLOWED) {
        throw Error("a cap must be 0 or more, or SPARKWIRE_NONE_ALLOWED, not " + std::to_string(cap));
    }
    return cap != 0 ? std::optional<std::uint32_t>(std::max(cap, 0)) : std::nullopt;
}

/// Caps as a server imposes them.
std::map<Setting, std::uint32_t> terms_of(const sparkwire_caps* given) {
    const Caps caps = caps_of(given);
    std::map<Setting, std::uint32_t> terms{
        {Setting::budget, caps.particles},
        {Setting::emitter_budget, caps.per_emitter},
        {Setting::byte_rate, caps.byte_rate},
        {Setting::collision_budget, caps.colliding},
        {Setting::attractor_budget, caps.attractor_pairs},
        {Setting::policy, caps.policy ? static_cast<std::uint32_t>(*caps.policy) : no_cap},
        {Setting::off, caps.off ? 1 : no_cap},
        {Setting::film, caps.film ? 1 : no_cap}};
    for (std::size_t layer = 0; layer < layer_count; ++layer) {
        terms[layer_setting(layer)] = caps.layers[layer].value_or(no_cap);
    }
    std::erase_if(terms, [](const auto& term) { return term.second == no_cap; });
    return terms;
}

EventTarget target_of(const sparkwire_target* given) {
    const sparkwire_target target = sized(given, "target");
    return given != nullptr
               ? EventTarget{.at = std::to_array(target.at), .entity = unless_zero(target.entity)}
               : EventTarget();
}

Event event_of(const sparkwire_event& event) {
    constexpr std::uint64_t too_many = std::numeric_limits<std::uint32_t>::max(); // and so refused
    return {.at = std::to_array(event.at),
            .entity = unless_zero(event.entity),
            .seed = unless_zero(event.seed),
            .normal = direction_of(event.normal),
            .velocity = direction_of(event.velocity),
            .count = unless_zero(static_cast<std::uint32_t>(std::min(event.count, too_many))),
            .key = unless_zero(event.key),
            .json = text_of(event.json),
            .target = target_of(event.target)};
}

/// A caller's array of `count` items, each of `width` numbers. No shape has more items than a mesh has
/// vertices.
template <class Number>
std::span<const Number> array_of(const Number* numbers, std::size_t count, std::size_t width,
                                 const char* name) {
    if (count > limits::mesh_vertices) {
        throw Error(std::string("`") + name + "` is too long: a collider's mesh has a limit of " +
                    std::to_string(limits::mesh_triangles) + " triangles and " +
                    std::to_string(limits::mesh_vertices) + " vertices");
    }
    return {count != 0 ? required(numbers, name) : numbers, count * width};
}

template <class Item, class Number>
std::vector<std::array<Item, 3>> threes_of(const Number* given, std::size_t count, const char* name) {
    const std::span<const Number> numbers = array_of(given, count, 3, name);
    std::vector<std::array<Item, 3>> threes(count);
    for (std::size_t i = 0; i < count; ++i) {
        threes[i] = {numbers[3 * i], numbers[3 * i + 1], numbers[3 * i + 2]};
    }
    return threes;
}

std::vector<std::uint32_t> material_indices_of(const sparkwire_shape& shape, std::size_t faces) {
    const std::span indices = array_of(shape.material_indices, shape.material_indices != nullptr ? faces : 0,
                                       1, "material_indices");
    return {indices.begin(), indices.end()};
}

MeshShape mesh_shape_of(const sparkwire_shape& shape) {
    return {threes_of<double>(shape.vertices, shape.vertex_count, "vertices"),
            threes_of<std::uint32_t>(shape.triangles, shape.triangle_count, "triangles"),
            list_of(shape.materials),
            material_indices_of(shape, unless_zero(shape.triangle_count).value_or(shape.vertex_count / 3))};
}

HeightfieldShape heightfield_of(const sparkwire_shape& shape) {
    const std::span heights = array_of(shape.heights, std::size_t{shape.rows} * shape.columns, 1, "heights");
    return {
        {heights.begin(), heights.end()},
        shape.columns,
        {unless_zero(shape.spacing[0]).value_or(1), unless_zero(shape.spacing[1]).value_or(1)},
        list_of(shape.materials),
        material_indices_of(shape, heights.empty() ? 0 : std::size_t{shape.rows - 1} * (shape.columns - 1))};
}

std::map<std::string, std::string> surfaces_of(sparkwire_names pairs) {
    const Names names = list_of(pairs);
    if (names.size() % 2 != 0) {
        throw Error("`surfaces` must have a surface after each material");
    }
    std::map<std::string, std::string> surfaces;
    for (std::size_t i = 0; i < names.size(); i += 2) {
        surfaces[names[i]] = names[i + 1];
    }
    return surfaces;
}

} // namespace

std::uint64_t counted_from_one(std::uint64_t number, const char* name) {
    if (number == 0) {
        throw Error(std::string("`") + name + "` cannot be 0, which in an event means none; count from 1");
    }
    return number;
}

Position position_of(const double* given, const char* name) {
    required(given, name);
    return {given[0], given[1], given[2]};
}

LineSettings line_of(std::size_t datagram_bytes) {
    return {unless_zero(datagram_bytes).value_or(SPARKWIRE_LONGEST_DATAGRAM)};
}

Audience audience_of(const sparkwire_audience* given) {
    const sparkwire_audience to = sized(given, "to");
    return {to.viewers != nullptr || to.groups != nullptr, list_of(to.viewers), list_of(to.groups),
            list_of(to.except)};
}

Pose pose_of(const sparkwire_pose& pose) {
    return {.at = std::to_array(pose.at),
            .yaw = pose.yaw,
            .pitch = pose.pitch,
            .roll = pose.roll,
            .scale = unless_zero(pose.scale).value_or(1),
            .sneaking = pose.sneaking != 0};
}

Caps caps_of(const sparkwire_caps* given) {
    const sparkwire_caps caps = sized(given, "caps");
    if (caps.policy < 0 || caps.policy > SPARKWIRE_EVICT_OLDEST) {
        throw Error("there is no policy " + std::to_string(caps.policy));
    }
    Caps ours{.particles = cap_of(caps.particles).value_or(no_cap),
              .per_emitter = cap_of(caps.per_emitter).value_or(no_cap),
              .byte_rate = cap_of(caps.byte_rate).value_or(no_cap),
              .off = caps.off != 0,
              .film = caps.film != 0,
              .colliding = cap_of(caps.colliding).value_or(no_cap),
              .attractor_pairs = cap_of(caps.attractor_pairs).value_or(no_cap)};
    if (caps.policy != 0) {
        ours.policy = static_cast<Policy>(caps.policy - SPARKWIRE_THIN);
    }
    static_assert(std::extent_v<decltype(caps.layers)> == layer_count);
    std::ranges::transform(caps.layers, ours.layers.begin(), cap_of);
    return ours;
}

Grant grant_of(const sparkwire_grant* given) {
    const sparkwire_grant grant = sized(given, "grant");
    return {grant.worlds != nullptr ? std::optional(list_of(grant.worlds)) : std::nullopt,
            list_of(grant.groups), terms_of(grant.caps)};
}

AnchorSettings settings_of(const sparkwire_anchor_settings* given) {
    const sparkwire_anchor_settings settings = sized(given, "settings");
    return {std::to_array(settings.at), text_of(settings.world), unless_zero(settings.entity)};
}

AttractorSettings settings_of(const sparkwire_attractor_settings* given) {
    const sparkwire_attractor_settings settings = sized(required(given, "settings"), "settings");
    return {.at = std::to_array(settings.at),
            .anchor = anchor_of(settings.anchor),
            .world = if_given(settings.world),
            .radius = settings.radius,
            .strength = settings.strength,
            .falloff = if_given(settings.falloff),
            .max_acceleration = unless_zero(settings.max_acceleration),
            .channels = unless_zero(settings.channels),
            .to = settings.to != nullptr ? std::optional(audience_of(settings.to)) : std::nullopt};
}

SightSettings settings_of(const sparkwire_sight_settings* given) {
    const sparkwire_sight_settings settings = sized(given, "settings");
    return {text_of(settings.world), text_of(settings.viewer),
            settings.tick != nullptr ? std::optional(*settings.tick) : std::nullopt};
}

ColliderGeometry geometry_of(const sparkwire_shape* given) {
    const sparkwire_shape shape = sized(required(given, "shape"), "shape");
    switch (shape.kind) {
    case SPARKWIRE_SHAPE_FILE:
        return MeshFile{required(shape.file, "file")};
    case SPARKWIRE_SHAPE_MESH:
        return mesh_shape_of(shape);
    case SPARKWIRE_SHAPE_HEIGHTFIELD:
        return heightfield_of(shape);
    case SPARKWIRE_SHAPE_BOX:
        return BoxShape{{shape.box[0], shape.box[1], shape.box[2]}};
    case SPARKWIRE_SHAPE_SPHERE:
        return SphereShape{shape.radius};
    case SPARKWIRE_SHAPE_CAPSULE:
        return CapsuleShape{shape.radius, shape.height};
    default:
        throw Error("a shape's `kind` must be one such as SPARKWIRE_SHAPE_MESH, not " +
                    std::to_string(shape.kind));
    }
}

ColliderSettings settings_of(const sparkwire_collider_settings* given) {
    const sparkwire_collider_settings settings = sized(required(given, "settings"), "settings");
    return {.shape = settings.shape != nullptr ? std::optional(geometry_of(settings.shape)) : std::nullopt,
            .at = std::to_array(settings.at),
            .yaw = settings.yaw,
            .pitch = settings.pitch,
            .roll = settings.roll,
            .scale = unless_zero(settings.scale).value_or(1),
            .anchor = anchor_of(settings.anchor),
            .world = if_given(settings.world),
            .surface = if_given(settings.surface),
            .surfaces =
                settings.surfaces != nullptr ? std::optional(surfaces_of(settings.surfaces)) : std::nullopt,
            .to = settings.to != nullptr ? std::optional(audience_of(settings.to)) : std::nullopt};
}

ServerSettings settings_of(const sparkwire_server_settings* given) {
    const sparkwire_server_settings settings = sized(given, "settings");
    return {.listen = if_given(settings.listen),
            .admission = {.certificate = if_given(settings.certificate),
                          .private_key = if_given(settings.private_key),
                          .token_key = if_given(settings.token_key),
                          .audience = if_given(settings.audience).value_or(std::string(default_audience)),
                          .spectators = settings.spectators != 0,
                          .spectator_delay = settings.spectator_delay,
                          .spectator_worlds = list_of(settings.spectator_worlds),
                          .per_address =
                              unless_zero(settings.per_address).value_or(AdmissionSettings().per_address),
                          .advertise = if_given(settings.advertise)},
            .control = if_given(settings.control),
            .control_secret = if_given(settings.control_secret),
            .metrics = if_given(settings.metrics),
            .effects = list_of<std::filesystem::path>(settings.effects),
            .script = if_given(settings.script),
            .watch = settings.watch != 0,
            .replay = if_given(settings.replay),
            .terms = {.settings = terms_of(settings.caps)},
            .record = if_given(settings.record),
            .overwrite = settings.overwrite != 0,
            .tick_rate = unless_zero(settings.tick_rate).value_or(default_tick_rate),
            .driven = settings.driven != 0,
            .seed = settings.seed,
            .state = if_given(settings.state),
            .threads = unless_zero(settings.threads).value_or(1),
            .websocket = {.listen = if_given(settings.websocket),
                          .origins = list_of(settings.websocket_origins),
                          .certificate = if_given(settings.websocket_certificate),
                          .private_key = if_given(settings.websocket_private_key),
                          .behind_proxy = settings.websocket_proxy != 0}};
}

ViewerSettings settings_of(const sparkwire_viewer_settings& settings) {
    return {.name = text_of(settings.name),
            .authorities = if_given(settings.authorities),
            .at = std::to_array(settings.at),
            .world = text_of(settings.world),
            .caps = caps_of(settings.caps),
            .effects = list_of<std::filesystem::path>(settings.effects),
            .textures = if_given(settings.textures),
            .record = if_given(settings.record),
            .rewind_seconds = settings.rewind_seconds};
}

View view_of(const sparkwire_view& view) {
    const View usual;
    return {.eye = std::to_array(view.eye),
            .right = direction_of(view.right).value_or(usual.right),
            .up = direction_of(view.up).value_or(usual.up),
            .back = direction_of(view.back).value_or(usual.back),
            .field_of_view = unless_zero(view.field_of_view).value_or(usual.field_of_view),
            .nearest = unless_zero(view.nearest).value_or(usual.nearest),
            .farthest = unless_zero(view.farthest).value_or(usual.farthest),
            .height = view.height};
}

Event server_event_of(const sparkwire_event* given) {
    const sparkwire_event event = sized(given, "event");
    Event ours = event_of(event);
    ours.anchor = anchor_of(event.anchor);
    ours.target.anchor = anchor_of(sized(event.target, "target").anchor);
    ours.world = if_given(event.world);
    ours.to = audience_of(event.to);
    ours.predicted_by = text_of(event.predicted_by);
    return ours;
}

Event viewer_event_of(const sparkwire_event* given) {
    return event_of(sized(given, "event"));
}

} // namespace sparkwire::c
