// The effects and models that commands can name: the built-in ones, and those in the user's files, folders
// and archives.
#pragma once

#include "shared/effects/catalogue/definition_index.hpp"
#include "shared/effects/catalogue/effect_file_cache.hpp"
#include "shared/effects/catalogue/mesh_cache.hpp"
#include "shared/effects/catalogue/name_index.hpp"
#include "shared/effects/catalogue/textures.hpp"
#include "shared/effects/catalogue/versions.hpp"
#include "shared/effects/import/animation_choice.hpp"
#include "shared/effects/import/voxels.hpp"

#include <utility>

namespace sparkwire {

/// Where several files answer to a name, a later path beats an earlier one, any path beats a host's archive,
/// and all beat a built-in; within one path, a name given inside a file beats a file's own. A tie is an error
/// when the name is used.
class Catalogue : public Library {
public:
    /// Reads every effect's file, but compiles none. Throws an Error if a path is missing, or is a file that
    /// is neither JSON nor a mesh.
    Catalogue(std::vector<std::filesystem::path> paths, std::uint32_t tick_rate, ArchiveReaders archives = {})
        : Catalogue(std::move(paths), tick_rate, std::move(archives), nullptr) {}

    /// Compiles the effect on first use. Throws an Error if there is none of that name, or it is faulty.
    const LoadedEffect& loaded(const std::string& name);

    /// The same for what a model does, which is an effect too.
    const LoadedEffect& model_effect(const std::string& model, const AnimationChoice& animation_choice);

    /// They are kept here, so that a dry run of a script compiles all that playing it needs.
    [[nodiscard]] Versions& versions() { return versions_; }

    /// With the effects of its keyframes. It is read on first use. Throws as above.
    const Model& model(const std::string& name);

    /// Compiles every effect and animation now, so that no later use waits for it. Faults become warnings. A
    /// pack has hundreds of entities, so of those it compiles only the scripts of the ones that have particle
    /// effects.
    void load_all();

    /// These take any file, which may name the effects that are here. Each throws an Error that names the
    /// place and the cause.
    [[nodiscard]] LoadedEffect load(const EffectFile& file);
    [[nodiscard]] Model load_model(const Origin& origin);
    [[nodiscard]] LoadedEffect load(const Model& model, const AnimationChoice& animation_choice) const;

    /// The same paths, read and compiled again. A file that has gone bad keeps the effect that it has here,
    /// with a warning. Call `load_all` first.
    [[nodiscard]] Catalogue reloaded() const;

    /// Takes the models, and the versions, that a copy of this has compiled. False if this has since been
    /// replaced by one that was reloaded.
    bool take_models_from(const Catalogue& copy);

    /// The files whose change, arrival or loss could change an effect, after `load_all`.
    [[nodiscard]] std::vector<std::filesystem::path> sources() const;

    /// Each is in order.
    [[nodiscard]] std::vector<std::string> names() const { return effect_names_.all(); }
    [[nodiscard]] std::vector<std::string> model_names() const { return model_names_.all(); }

    /// Those of the user's effects that are essential. It compiles none unless some file says that it is.
    std::vector<std::string> essential_names();

    [[nodiscard]] bool has_effect(const std::string& name) const {
        return effect_names_.find(name) != nullptr;
    }
    [[nodiscard]] bool has_model(const std::string& name) const { return model_names_.find(name) != nullptr; }

    struct Listed {
        std::string name;
        bool is_model = false;
    };
    /// The effects and models in one of the paths, in the order of their files. Each has a name that stands
    /// for it alone, which is made up if others have taken its own.
    std::vector<Listed> contents(const std::filesystem::path& path);

    /// A model's, as its file has them.
    std::vector<std::string> animations(const std::string& model);

    /// The file that an effect's name stands for. Throws an Error if there is none, or it is not JSON.
    const EffectFile& file(const std::string& name);

    /// As `EffectFileCache::read`.
    SharedFile read(const Origin& origin) { return file_cache_.read(origin); }

    /// The same for a file that was found in a folder. Null, with a warning, if it `is_foreign_json`.
    SharedFile read_found(const Origin& origin, Warnings& warnings);

    [[nodiscard]] Files& files() { return file_cache_.files(); }
    [[nodiscard]] std::uint32_t tick_rate() const { return tick_rate_; }

    /// What has been noticed since the last call.
    Warnings take_warnings() { return summarised(std::exchange(warnings_, {})); }

    const Json& effect(const Json& name) override;
    const Json& color(const Json& name) override;
    Asset texture(const Json& name) override;
    ParticleMesh mesh(const Json& name) override;
    Asset pack_texture(const Json& name, const Location& model) override;
    const Json& pack_effect(const Json& identifier) override;
    Voxels voxels(const Json& name);

    /// The mesh in a collider's file. Throws an Error that names the place and the cause.
    EncodedMesh collider_mesh(const Json& name);

    /// `collider_mesh` would have to read a file. `prepare_mesh` reads it for this catalogue and all its
    /// copies.
    [[nodiscard]] bool is_mesh_unread(const Json& name);
    void prepare_mesh(const Json& name) { meshes_->prepare(files(), collider_file(name)); }

    /// The OBJ, glTF and GLB files in its paths, from the last path to the first.
    [[nodiscard]] std::vector<Origin> collider_files() const {
        return {collider_files_.rbegin(), collider_files_.rend()};
    }

private:
    struct Item {
        std::filesystem::path path;
        std::string name;
        SharedFile file; ///< null if it is not JSON
        std::optional<LoadedEffect> loaded;
        std::string fault;
    };
    struct ModelItem {
        Origin origin;
        SharedFile entity; ///< if it is one
        std::shared_ptr<const Model> model;
        std::string fault;
        std::map<AnimationChoice, LoadedEffect> animation_effects;
    };

    Catalogue(std::vector<std::filesystem::path> paths, std::uint32_t tick_rate, ArchiveReaders archives,
              const Catalogue* earlier);

    void add_path(const std::filesystem::path& path, std::size_t rank, const Catalogue* earlier);
    void add_file(const Origin& origin, bool named, std::size_t rank, const Catalogue* earlier);
    void add_model(const Origin& origin, std::size_t rank, const SharedFile& entity = nullptr);

    Item& item_named(const std::string& name);
    ModelItem& model_named(const std::string& name);
    void load(Item& item);
    void load(ModelItem& item);
    const LoadedEffect& model_effect(ModelItem& item, const AnimationChoice& animation_choice) const;
    void load_animations(ModelItem& item, const Catalogue* earlier);
    /// Adds the way to a fault within its file to the message.
    Imported import(const EffectFile& file, const Location& model);
    Model read_model(const Origin& origin);
    void find_linked_textures(Model& model, const Origin& origin);
    void resolve_keyframes(Model& model, const Origin& origin);

    /// Where to look for a file that `name` names.
    [[nodiscard]] std::vector<Origin> origins_of(const Json& name) const;
    Origin mesh_file(const Json& name);
    Origin collider_file(const Json& name);

    std::vector<std::filesystem::path> paths_;
    std::uint32_t tick_rate_;
    std::shared_ptr<const void> identity_ = std::make_shared<char>(); ///< shared with its copies
    EffectFileCache file_cache_;
    TextureFinder textures_;
    std::shared_ptr<MeshCache> meshes_ = std::make_shared<MeshCache>();
    DefinitionIndex definitions_;
    Versions versions_{tick_rate_};
    std::vector<Item> items_;
    std::map<std::filesystem::path, std::size_t> by_path_;
    NameIndex effect_names_{"effect"};
    std::vector<ModelItem> models_;
    NameIndex model_names_{"model"};
    std::map<std::string, Origin> model_origins_; ///< by the name that messages give the file
    std::vector<SharedFile> palettes_;            ///< the last has the last word
    std::vector<Origin> collider_files_;
    Warnings warnings_;
    ArchiveReaders archives_;
    std::vector<Origin> named_origins_; ///< one for each path and archive, from the last
};

} // namespace sparkwire
