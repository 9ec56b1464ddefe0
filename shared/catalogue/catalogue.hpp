// The effects that commands can name: the built-in ones, and those in the user's files and folders.
#pragma once

#include "shared/catalogue/effect_file.hpp"

#include <utility>

namespace sparkwire {

/// Where several files answer to a name, a later path beats an earlier one and any beats a built-in; within
/// one path, a Bedrock identifier beats a file's name. A tie is an error when the name is used.
class Catalogue {
public:
    /// Reads every file, but compiles none. Throws an Error if a path is missing, or is a file that is not
    /// JSON.
    Catalogue(std::vector<std::filesystem::path> paths, std::uint32_t tick_rate)
        : Catalogue(std::move(paths), tick_rate, nullptr) {}

    /// Compiles the effect on first use. Throws an Error if there is none of that name, or it is faulty.
    const LoadedEffect& effect(const std::string& name);

    /// Compiles every effect now, so that no later use waits for it. Faults become warnings.
    void load_all();

    /// Compiles an effect that is in no file. Throws an Error that names the place and the cause.
    [[nodiscard]] LoadedEffect compile(const Json& json) {
        return EffectFile(json).load(tick_rate_, textures_);
    }

    /// The same paths, read and compiled again. A file that has gone bad keeps the effect that it has here,
    /// with a warning. Call `load_all` first.
    [[nodiscard]] Catalogue reloaded() const;

    /// The files whose change, arrival or loss could change an effect, after `load_all`.
    [[nodiscard]] std::vector<std::filesystem::path> sources() const;

    /// What has been noticed since the last call.
    Warnings take_warnings() { return std::exchange(warnings_, {}); }

private:
    struct Item {
        std::filesystem::path path;
        std::string name;
        std::optional<EffectFile> file; ///< until it is loaded
        std::optional<LoadedEffect> loaded;
        std::string fault; ///< if it has neither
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
    void load(Item& item);

    std::vector<std::filesystem::path> paths_;
    std::uint32_t tick_rate_;
    TextureFinder textures_;
    std::vector<Item> items_;
    std::map<std::filesystem::path, std::size_t> by_path_;
    std::map<std::string, Claim> names_;
    Warnings warnings_;
};

} // namespace sparkwire
