#include "client/sources/own_assets.hpp"

#include "client/sources/disk_cache.hpp"
#include "client/sources/own_effects.hpp"
#include "shared/effects/catalogue/builtin.hpp"
#include "shared/platform/content.hpp"
#include "shared/platform/file.hpp"

#include <asio/post.hpp>
#include <asio/thread_pool.hpp>

#include <atomic>

namespace sparkwire {
namespace {

std::vector<Asset> hash_builtin_textures() {
    std::vector<Asset> textures;
    for (const BuiltinFile& file : builtin_files()) {
        if (file.path.ends_with(".png")) {
            textures.push_back(make_asset({file.content.begin(), file.content.end()}));
        }
    }
    return textures;
}

class OwnAssets : public AssetCache {
public:
    OwnAssets(const std::vector<std::filesystem::path>& paths, const ArchiveReaders& archives,
              std::shared_ptr<OwnMeshes> meshes)
        : effects_(paths, archives, default_tick_rate, assets_,
                   EffectTable::Narrowing::significant_parameters),
          meshes_(std::move(meshes)) {
        meshes_->add_files(effects_.catalogue().files(), effects_.catalogue().collider_files());
        static const std::vector<Asset> builtin_textures = hash_builtin_textures();
        for (const Asset& texture : builtin_textures) {
            builtin_.add(assets_.insert(texture));
        }
        for (const std::filesystem::path& path : paths) {
            if (is_directory(path)) {
                list_textures(path);
            }
        }
        for (const ArchiveReader& archive : archives) {
            list_textures(files_.mount(archive));
        }
        if (const std::optional<std::filesystem::path> folder = DiskCache::default_folder()) {
            disk_.emplace(*folder, limits::cache_bytes);
        }
    }

    // The caller holds the lock that each of the game's frames takes, so it must not wait for the compiler.
    void expect(const Define& define, std::uint32_t tick_rate) override try {
        if (!effects_.has(define.name)) {
            return;
        }
        if (!is_busy()) {
            effects_.set_tick_rate(tick_rate);
        }
        ++compiling_;
        asio::post(compiler_ ? *compiler_ : compiler_.emplace(1), [this, name = define.name] {
            compile(name);
            --compiling_;
        });
    } catch (const Error&) { // the server has it
    }

    [[nodiscard]] bool is_busy() const override { return compiling_ != 0; }

    void expect_piece(const ContentHash& hash) override {
        if (!find(hash)) {
            meshes_->search_for(hash);
        }
    }

    [[nodiscard]] bool is_searching_for(const ContentHash& hash) const override {
        return meshes_->is_searching_for(hash);
    }

    [[nodiscard]] std::optional<Asset> find(const ContentHash& hash) const override {
        if (SharedBytes bytes = assets_.find(hash)) {
            return Asset{hash, std::move(bytes)};
        }
        if (SharedBytes piece = meshes_->find(hash)) {
            return Asset{hash, std::move(piece)};
        }
        const auto file = textures_.find(hash);
        if (std::optional<Asset> texture =
                file != textures_.end() ? asset_in_file(file->second) : std::nullopt;
            texture && texture->hash == hash) {
            return texture;
        }
        return disk_ ? disk_->find(hash) : std::nullopt;
    }

    void store(const Asset& asset) override {
        if (disk_) {
            disk_->store(asset);
        }
    }

private:
    void compile(const std::string& name) try {
        effects_.compile(name);
    } catch (const Error&) { // the server has it
    }

    [[nodiscard]] std::optional<Asset> asset_in_file(const std::filesystem::path& path) const try {
        return make_asset(files_.read(path, limits::asset_bytes));
    } catch (const Error&) {
        return std::nullopt; // the server has it
    }

    // Block types, and effects that the game defines, can use a texture that no effect's file names.
    void list_textures(const std::filesystem::path& folder) {
        for (const std::filesystem::path& file : files_.list(folder)) {
            if (const std::optional<Asset> texture =
                    has_extension(file, ".png") ? asset_in_file(file) : std::nullopt) {
                textures_.emplace(texture->hash, file);
            }
        }
    }

    Files files_;
    Assets assets_;
    AssetHolds builtin_;
    OwnEffects effects_;
    std::shared_ptr<OwnMeshes> meshes_;
    std::map<ContentHash, std::filesystem::path> textures_;
    std::optional<DiskCache> disk_;
    std::atomic<std::size_t> compiling_ = 0;
    std::optional<asio::thread_pool> compiler_; ///< last, so that it stops first
};

} // namespace

std::unique_ptr<AssetCache> own_assets(const std::vector<std::filesystem::path>& effects,
                                       const ArchiveReaders& archives,
                                       const std::shared_ptr<OwnMeshes>& meshes) {
    return std::make_unique<OwnAssets>(effects, archives, meshes ? meshes : std::make_shared<OwnMeshes>());
}

} // namespace sparkwire
