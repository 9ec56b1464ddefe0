// Reads the command that places a collider.
#include "shared/commands/command_fields.hpp"
#include "shared/effects/import/native_values.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

std::uint32_t read_array_index(const Json& json) {
    return json.whole(0, UINT32_MAX);
}

template <class Read>
auto read_each(const Json& list, Read read) {
    std::vector<std::invoke_result_t<Read, const Json&>> values;
    for (const Json& item : list.items()) {
        values.push_back(std::invoke(read, item));
    }
    return values;
}

/// Lists of three, or one list with all their numbers.
template <class Read>
auto read_threes(const Json& list, Read read) {
    const std::span<const Json> items = list.items();
    const bool is_flat = !items.empty() && !items[0].is(Json::Kind::list);
    if (items.empty() || (is_flat && items.size() % 3 != 0)) {
        list.expected("a list of lists of 3 numbers, or a list of numbers in threes");
    }
    std::vector<std::array<std::invoke_result_t<Read, const Json&>, 3>> threes(items.size() /
                                                                               (is_flat ? 3 : 1));
    for (std::size_t i = 0; i < threes.size(); ++i) {
        if (!is_flat && items[i].items().size() != 3) {
            items[i].fail(fmt::format("each item of {} must have 3 numbers, not {}", quote(list.key()),
                                      items[i].items().size()));
        }
        std::ranges::transform(is_flat ? items.subspan(3 * i, 3) : items[i].items(), threes[i].begin(), read);
    }
    return threes;
}

/// A number for each axis, or one for all.
template <std::size_t Axes>
std::array<double, Axes> read_lengths(const Json& json) {
    std::array<double, Axes> lengths{};
    for (std::size_t axis = 0; axis < Axes; ++axis) {
        lengths[axis] = (json.is(Json::Kind::number) ? json : json.items(Axes, Axes)[axis]).number();
    }
    return lengths;
}

template <class Shape>
void read_materials(Fields& command, Shape& shape) {
    command.read("materials", shape.materials, [](const Json& list) { return read_each(list, read_name); });
    command.read("material_indices", shape.material_indices,
                 [](const Json& list) { return read_each(list, read_array_index); });
}

ColliderGeometry read_mesh_shape(const Json& vertices, Fields& command) {
    MeshShape shape{read_threes(vertices, &Json::number)};
    command.read("triangles", shape.triangles,
                 [](const Json& list) { return read_threes(list, read_array_index); });
    read_materials(command, shape);
    return shape;
}

void read_height_rows(const Json& rows, HeightfieldShape& shape) {
    for (const Json& row : rows.items()) {
        shape.columns = shape.columns == 0 ? row.items().size() : shape.columns;
        if (row.items().size() != shape.columns) {
            row.fail(fmt::format("each row of a heightfield must have {} heights, as the first has, not {}",
                                 shape.columns, row.items().size()));
        }
        std::ranges::transform(row.items(), std::back_inserter(shape.heights), &Json::number);
    }
}

ColliderGeometry read_heightfield_shape(const Json& json, Fields& command) {
    HeightfieldShape shape;
    read_materials(command, shape);
    if (json.is(Json::Kind::list)) {
        read_height_rows(json, shape);
        return shape;
    }
    Fields fields(json, "a heightfield");
    const Json& heights = fields.need("heights");
    fields.read("columns", shape.columns, read_array_index);
    if (heights.items().empty() || heights.items()[0].is(Json::Kind::list)) {
        read_height_rows(heights, shape);
    } else {
        fields.need("columns");
        shape.heights = read_each(heights, &Json::number);
    }
    fields.read("spacing", shape.spacing, read_lengths<2>);
    fields.refuse_unknown();
    return shape;
}

/// The only field of an object, or a value that is given in place of that object.
const Json& only_field(const Json& json, std::string_view what, std::string_view key) {
    if (!json.is(Json::Kind::object)) {
        return json;
    }
    Fields fields(json, what);
    const Json& field = fields.need(key);
    fields.refuse_unknown();
    return field;
}

ColliderGeometry read_box_shape(const Json& json, Fields& /*command*/) {
    return BoxShape{read_lengths<3>(only_field(json, "a box", "size"))};
}

ColliderGeometry read_sphere_shape(const Json& json, Fields& /*command*/) {
    return SphereShape{only_field(json, "a sphere", "radius").number()};
}

ColliderGeometry read_capsule_shape(const Json& json, Fields& /*command*/) {
    Fields fields(json, "a capsule");
    const CapsuleShape capsule{fields.need("radius").number(), fields.need("height").number()};
    fields.refuse_unknown();
    return capsule;
}

std::optional<ColliderShape> read_collider_shape(Fields& fields) {
    using Reader = ColliderGeometry (*)(const Json&, Fields&);
    constexpr std::pair<std::string_view, Reader> readers[]{{"vertices", read_mesh_shape},
                                                            {"heightfield", read_heightfield_shape},
                                                            {"box", read_box_shape},
                                                            {"sphere", read_sphere_shape},
                                                            {"capsule", read_capsule_shape}};
    std::optional<ColliderShape> shape;
    const Json* given = fields.find("mesh");
    if (given != nullptr) {
        if (!given->is(Json::Kind::text)) {
            given->expected("the path of a file");
        }
        shape = *given;
    }
    if (fields.peek("triangles") != nullptr) {
        fields.need("vertices");
    }
    for (const auto& [key, read] : readers) {
        const Json* json = fields.find(key);
        if (json == nullptr) {
            continue;
        }
        if (given != nullptr) {
            throw Error(json->key_where(), fmt::format("a collider has one shape, not {} and {}",
                                                       quote(given->key()), quote(key)));
        }
        given = json;
        const ColliderGeometry geometry = read(*json, fields);
        try {
            shape = collider_shape(geometry);
        } catch (const Error& error) {
            json->fail(error.what());
        }
    }
    return shape;
}

std::map<std::string, std::string> read_surfaces(const Json& json) {
    std::map<std::string, std::string> surfaces;
    for (const Json& member : json.members()) {
        surfaces[member.key()] = read_name(member);
    }
    return surfaces;
}

} // namespace

Command read_collider(Fields& fields) {
    ColliderCommand command{read_name(fields.need("id")), read_collider_shape(fields)};
    fields.read("at", command.at, read_position);
    command.attitude = read_angles_and_scale(fields);
    fields.read("anchor", command.anchor, read_name);
    fields.read("world", command.world, read_name);
    fields.read("surface", command.surface, read_name);
    fields.read("surfaces", command.surfaces, read_surfaces);
    if (const Json* audience = fields.find_even_null("to")) {
        command.audience = read_audience(*audience);
    }
    return command;
}

} // namespace sparkwire
