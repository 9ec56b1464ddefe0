// The effects that commands can name: the built-in ones, and those in the user's files and folders.
#pragma once

#include "shared/catalogue/effect_file.hpp"
#include "shared/catalogue/loaded_effect.hpp"
#include "shared/import/voxels.hpp"

#include <utility>

namespace sparkwire {

/// Where several files answer to a name, a later path beats an earlier one and any beats a built-in; within
/// one path, a name given inside a file beats a file's own. A tie is an error when the name is used.
class Catalogue : public Library {
public:
    /// Reads every file, but compiles none. Throws an Error if a path is missing, or is a file that is not
    /// JSON.
    Catalogue(std::vector<std::filesystem::path> paths, std::uint32_t tick_rate)
        : Catalogue(std::move(paths), tick_rate, nullptr) {}

    /// Compiles the effect on first use. Throws an Error if there is none of that name, or it is faulty.
    const LoadedEffect& loaded(const std::string& name);

    /// Compiles every effect now, so that no later use waits for it. Faults become warnings.
    void load_all();

    /// Compiles any file, which may name the effects that are here. Throws an Error that names the place and
    /// the cause.
    [[nodiscard]] LoadedEffect load(const EffectFile& file);

    /// The same paths, read and compiled again. A file that has gone bad keeps the effect that it has here,
    /// with a warning. Call `load_all` first.
    [[nodiscard]] Catalogue reloaded() const;

    /// The files whose change, arrival or loss could change an effect, after `load_all`.
    [[nodiscard]] std::vector<std::filesystem::path> sources() const;

    /// In order.
    [[nodiscard]] std::vector<std::string> names() const;

    [[nodiscard]] std::uint32_t tick_rate() const { return tick_rate_; }

    /// What has been noticed since the last call.
    Warnings take_warnings() { return std::exchange(warnings_, {}); }

    const Json& effect(const Json& name) override;
    const Json& color(const Json& name) override;
    Asset texture(const Json& name) override;
    Asset pack_texture(const Json& name) override;
    std::shared_ptr<const Mesh> model(const Json& name) override;
    Voxels voxels(const Json& name);

private:
    using SharedFile = std::shared_ptr<const EffectFile>;
    struct Item {
        std::filesystem::path path;
        std::string name;
        SharedFile file; ///< null if it is not JSON
        std::optional<LoadedEffect> loaded;
        std::string fault;
    };
    struct Claim {
        std::size_t rank = 0;
        std::size_t item = 0;
        std::optional<std::size_t> rival;
    };

    Catalogue(std::vector<std::filesystem::path> paths, std::uint32_t tick_rate, const Catalogue* earlier);

    void add_file(const Origin& origin, bool named, std::size_t rank, const Catalogue* earlier);
    void add(Item item, std::size_t rank);
    void claim(const std::string& name, std::size_t rank);

    Item& item_named(const std::string& name);
    void load(Item& item);
    /// Where to look for a file that `name` names.
    [[nodiscard]] std::vector<Origin> origins_of(const Json& name) const;
    std::filesystem::path model_file(const Json& name);

    std::vector<std::filesystem::path> paths_;
    std::uint32_t tick_rate_;
    FileFinder finder_;
    std::vector<Item> items_;
    std::map<std::filesystem::path, std::size_t> by_path_;
    std::map<std::string, Claim> names_;
    std::map<std::filesystem::path, SharedFile>
        others_;                       ///< being loaded, or found beside one that names them
    std::vector<SharedFile> palettes_; ///< the last has the last word
    Warnings warnings_;
};

} // namespace sparkwire
