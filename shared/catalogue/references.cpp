// What a name inside an effect or a command refers to.
#include "shared/asset/file.hpp"
#include "shared/catalogue/builtin.hpp"
#include "shared/catalogue/catalogue.hpp"
#include "shared/import/mesh.hpp"
#include "shared/text/limits.hpp"

namespace sparkwire {

namespace fs = std::filesystem;

std::vector<Origin> Catalogue::origins_of(const Json& name) const {
    const fs::path file = name.where().file ? *name.where().file : "";
    if (is_builtin_location(name.where())) {
        return {};
    }
    if (const auto item = by_path_.find(file); item != by_path_.end() && items_[item->second].file) {
        return {items_[item->second].file->origin()};
    }
    if (const auto other = others_.find(file); other != others_.end()) {
        return {other->second->origin()};
    }
    // It is in a command.
    std::vector<Origin> origins;
    if (has_extension(file, ".jsonl")) {
        origins.push_back({file, file.parent_path()});
    }
    std::for_each(paths_.rbegin(), paths_.rend(), [&](const fs::path& path) {
        std::error_code unreadable;
        origins.push_back(fs::is_directory(path, unreadable) ? Origin{path / "", path}
                                                             : Origin{path, path.parent_path()});
    });
    return origins;
}

const Json& Catalogue::effect(const Json& name) {
    // Built-in effects name only each other, and a file that takes a built-in's name can still build on it.
    const auto claim = names_.find(name.text());
    const auto builtin = builtin_effects().find(name.text());
    const std::vector<Origin> origins = origins_of(name);
    const bool is_users = claim != names_.end() && claim->second.rank != 0;
    const bool names_itself =
        !origins.empty() && stem(origins[0].file) == name.text() && has_extension(origins[0].file, ".json");
    const bool is_own_name =
        names_itself || (is_users && !origins.empty() && items_[claim->second.item].path == origins[0].file);
    if (builtin != builtin_effects().end() && (is_builtin_location(name.where()) || is_own_name)) {
        return builtin->second->json();
    }
    try {
        SharedFile file;
        if (!is_users && !origins.empty() &&
            finder_.find(name.text() + ".json", std::span(origins).first(1))) {
            const Origin beside{(origins[0].file.parent_path() / (name.text() + ".json")), origins[0].root};
            file =
                others_.contains(beside.file)
                    ? others_.at(beside.file)
                    : others_.emplace(beside.file, std::make_shared<const EffectFile>(beside)).first->second;
        } else {
            const Item& item = item_named(name.text());
            if (!item.file) {
                throw Error(item.fault);
            }
            file = item.file;
        }
        file->refuse_repeated_keys();
        return file->json();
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
    return finder_.texture(name, origins_of(name));
}

Asset Catalogue::pack_texture(const Json& name) {
    const std::vector<Origin> origins = origins_of(name);
    return origins.empty() ? texture(name) : finder_.in_pack(name, origins.front());
}

fs::path Catalogue::model_file(const Json& name) {
    std::string relative = name.text();
    std::ranges::replace(relative, '\\', '/');
    const std::optional<fs::path> file = finder_.find(relative, origins_of(name));
    if (!file) {
        name.fail("there is no model " + quote(name.text()) +
                  " beside this file or in the folders of effects");
    }
    return *file;
}

Voxels Catalogue::voxels(const Json& name) {
    const fs::path file = model_file(name);
    try {
        return read_vox(read_file(file, 4 * limits::asset_bytes));
    } catch (const Error& error) {
        name.fail("the model " + quote(name.text()) + " cannot be used: " + error.what());
    }
}

std::shared_ptr<const Mesh> Catalogue::model(const Json& name) {
    const bool is_obj = has_extension(name.text(), ".obj");
    if (!is_obj && !has_extension(name.text(), ".vox") && name.text() != "cube") {
        name.expected(R"("cube", or the path of a .vox or .obj file)");
    }
    Voxels blocks{{{Cell{}, 0}}};
    blocks.palette[0] = Vertex().color;
    const fs::path file = is_obj ? model_file(name) : fs::path();
    blocks = is_obj || name.text() == "cube" ? blocks : voxels(name);
    try {
        return std::make_shared<const Mesh>(
            is_obj ? read_obj(as_text(read_file(file, limits::asset_bytes)), Location::of_file(file.string()))
                   : mesh_of(blocks));
    } catch (const Error& error) {
        name.fail("the model " + quote(name.text()) + " cannot be used: " + error.what());
    }
}

} // namespace sparkwire
