// What a name inside an effect or a command refers to.
#include "shared/effects/catalogue/builtin.hpp"
#include "shared/effects/catalogue/catalogue.hpp"
#include "shared/effects/import/voxels.hpp"
#include "shared/platform/file.hpp"
#include "shared/simulation/engine/float_mode.hpp"
#include "shared/simulation/text/limits.hpp"

namespace sparkwire {

namespace fs = std::filesystem;

std::vector<Origin> Catalogue::origins_of(const Json& name) const {
    const fs::path file = name.where().file ? *name.where().file : "";
    if (is_builtin_location(name.where())) {
        return {};
    }
    if (const EffectFile* own = file_cache_.at(file)) {
        return {own->origin()};
    }
    // It is in a command.
    std::vector<Origin> origins = named_origins_;
    if (format_by_name(file).kind == FileKind::script) {
        origins.insert(origins.begin(), {file, file.parent_path()});
    }
    return origins;
}

const Json& Catalogue::effect(const Json& name) {
    // Built-in effects name only each other, and a file that takes a built-in's name can still build on it.
    const NameIndex::Claim* claim = effect_names_.find(name.text());
    const auto builtin = builtin_effects().find(name.text());
    const std::vector<Origin> origins = origins_of(name);
    const bool is_users = claim != nullptr && claim->rank != 0;
    const bool names_itself = !origins.empty() && stem(origins[0].file) == name.text() &&
                              format_by_name(origins[0].file).kind == FileKind::effect;
    const bool is_own_name = names_itself || (is_users && !origins.empty() && claim->path == origins[0].file);
    if (builtin != builtin_effects().end() && (is_builtin_location(name.where()) || is_own_name)) {
        return builtin->second->json();
    }
    try {
        const std::optional<fs::path> beside =
            is_users || origins.empty()
                ? std::nullopt
                : find_beside(files(), name.text() + ".json", std::span(origins).first(1));
        const EffectFile& found =
            beside ? *file_cache_.keep(file_cache_.read({*beside, origins[0].root})) : file(name.text());
        found.refuse_repeated_keys();
        return found.json();
    } catch (const Error& error) {
        name.fail(error.what());
    }
}

const Json& Catalogue::color(const Json& name) {
    const std::string wanted = name.text().substr(1);
    std::vector<std::string_view> known;
    for (std::size_t i = palettes_.size(); i-- != 0;) {
        if (const Json* color = palettes_[i]->json().find(wanted)) {
            return *color;
        }
        std::ranges::transform(palettes_[i]->json().members(), std::back_inserter(known), &Json::key);
    }
    name.fail("the palette has no colour " + quote(wanted) + suggestion(wanted, known));
}

Asset Catalogue::texture(const Json& name) {
    return textures_.beside(files(), name, origins_of(name));
}

Asset Catalogue::pack_texture(const Json& name, const Location& model) {
    const std::vector<Origin> origins = origins_of(name);
    const auto player = model.file ? model_origins_.find(*model.file) : model_origins_.end();
    return origins.empty() ? texture(name)
                           : textures_.in_pack(files(), name, origins.front(),
                                               player != model_origins_.end() ? &player->second : nullptr,
                                               named_origins_);
}

const Json& Catalogue::pack_effect(const Json& identifier) {
    const std::vector<Origin> origins = origins_of(identifier);
    const SharedFile found =
        file_cache_.identified(identifier.text(), origins.empty() ? Origin() : origins.front());
    if (!found) {
        throw Error("no file near this one or among the effects has that identifier");
    }
    return found->json();
}

Origin Catalogue::mesh_file(const Json& name) {
    for (const Origin& origin : origins_of(name)) {
        if (const std::optional<fs::path> file =
                find_beside(files(), portable_path(name.text()), {&origin, 1})) {
            return {*file, origin.root};
        }
    }
    if (const BuiltinFile* file = find_builtin("meshes/" + name.text())) {
        return {builtin_path(*file), builtin_root};
    }
    name.fail("there is no model " + quote(name.text()) + " beside this file or in the folders of effects");
}

Origin Catalogue::collider_file(const Json& name) {
    if (!is_collider_file(name.text())) {
        name.expected("the path of an .obj, .gltf or .glb file");
    }
    return mesh_file(name);
}

bool Catalogue::is_mesh_unread(const Json& name) try {
    return !meshes_->has(collider_file(name).file);
} catch (const Error&) {
    return false;
}

EncodedMesh Catalogue::collider_mesh(const Json& name) {
    const Origin origin = collider_file(name);
    try {
        return meshes_->mesh(files(), origin);
    } catch (const Error& error) {
        name.fail("the mesh " + quote(name.text()) + " cannot be used: " + error.what());
    }
}

Voxels Catalogue::voxels(const Json& name) {
    const FloatMode mode;
    const fs::path file = mesh_file(name).file;
    try {
        return read_vox(files().read(file, limits::vox_file_bytes));
    } catch (const Error& error) {
        name.fail("the model " + quote(name.text()) + " cannot be used: " + error.what());
    }
}

ParticleMesh Catalogue::mesh(const Json& name) {
    const FloatMode mode;
    const FileFormat& format = format_by_name(name.text());
    if (format.kind != FileKind::mesh) {
        name.expected(
            R"("cube", "ring", "cylinder", "cone", "sphere", or the path of an .obj, .gltf, .glb or .vox file)");
    }
    const Origin origin = mesh_file(name);
    try {
        const Bytes content = files().read(origin.file, format.most_bytes);
        ParticleMeshBuilder builder;
        if (format.read_triangles != nullptr) {
            format.read_triangles(content, Location::of_file(origin.file.string()),
                                  buffers_beside(files(), origin), builder);
        }
        ParticleMesh mesh =
            format.read_mesh != nullptr ? ParticleMesh{format.read_mesh(content)} : builder.take();
        if (mesh.corners.empty()) {
            throw Error("it has no faces");
        }
        return mesh;
    } catch (const Error& error) {
        name.fail("the model " + quote(name.text()) + " cannot be used: " + error.what());
    }
}

} // namespace sparkwire
