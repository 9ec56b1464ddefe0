// The effects that commands can name: the built-in ones, and those in the user's files and folders.
#pragma once

#include "shared/catalogue/effect_file.hpp"

#include <deque>
#include <utility>

namespace sparkwire {

/// Where several files answer to a name, a later path beats an earlier one and any beats a built-in; within
/// one path, a Bedrock identifier beats a file's name. A tie is an error when the name is used.
class Catalogue {
public:
    /// Reads every file, but compiles none. Throws an Error if a path is missing, or is a file that is not
    /// JSON.
    Catalogue(const std::vector<std::filesystem::path>& paths, std::uint32_t tick_rate);

    /// Compiles the effect on first use. Throws an Error if there is none of that name, or it is faulty.
    const LoadedEffect& effect(const std::string& name);

    /// Compiles every effect now, so that no later use waits for it. Faults become warnings.
    void load_all();

    /// What has been noticed since the last call.
    Warnings take_warnings() { return std::exchange(warnings_, {}); }

private:
    struct Item {
        std::filesystem::path path;
        std::optional<EffectFile> file; ///< until it is loaded
        std::optional<LoadedEffect> loaded;
        std::string fault; ///< if it has neither
    };
    struct Claim {
        std::size_t rank = 0;
        Item* item = nullptr;
        Item* rival = nullptr;
    };

    void add_folder(const std::filesystem::path& folder, std::size_t rank);
    void add(Item item, std::size_t rank);
    void claim(const std::string& name, Item& item, std::size_t rank);
    void load(Item& item);

    std::uint32_t tick_rate_;
    TextureFinder textures_;
    std::deque<Item> items_;
    std::map<std::string, Claim> names_;
    Warnings warnings_;
};

} // namespace sparkwire
