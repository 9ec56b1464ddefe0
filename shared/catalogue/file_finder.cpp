#include "shared/catalogue/file_finder.hpp"

#include "shared/asset/content.hpp"
#include "shared/asset/file.hpp"
#include "shared/asset/image.hpp"
#include "shared/catalogue/builtin.hpp"
#include "shared/text/limits.hpp"
#include "shared/text/wording.hpp"

namespace sparkwire {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view builtin_folder = "textures/";

bool is_within(const fs::path& path, const fs::path& folder) {
    return std::ranges::mismatch(folder, path).in1 == folder.end();
}

/// Absolute, with links followed; empty if it does not exist.
fs::path resolved(const fs::path& path) {
    std::error_code absent;
    return fs::canonical(path.empty() ? "." : path, absent);
}

/// Files written on Windows use backslashes, and Bedrock leaves out the extension.
fs::path png_path(std::string name) {
    std::ranges::replace(name, '\\', '/');
    return lower_case(name).ends_with(".png") ? name : name + ".png";
}

} // namespace

std::optional<fs::path> FileFinder::within(const fs::path& path, const fs::path& root) {
    sought_.insert(path);
    const fs::path file = resolved(path);
    const fs::path folder = resolved(root);
    std::error_code unreadable;
    return !folder.empty() && is_within(file, folder) && fs::is_regular_file(file, unreadable)
               ? std::optional(file)
               : std::nullopt;
}

std::optional<fs::path> FileFinder::find(const fs::path& relative, std::span<const Origin> origins) {
    for (const Origin& origin : origins) {
        if (std::optional<fs::path> file = within(origin.file.parent_path() / relative, origin.root)) {
            return file;
        }
    }
    return std::nullopt;
}

Asset FileFinder::load(const fs::path& file, const Json& name) {
    if (const auto found = loaded_.find(file); found != loaded_.end()) {
        return found->second;
    }
    try {
        Bytes png = read_file(file, limits::asset_bytes);
        decode_png(png);
        return loaded_[file] = make_asset(std::move(png));
    } catch (const Error& error) {
        name.fail("the texture " + quote(name.text()) + " cannot be used: " + error.what());
    }
}

Asset FileFinder::texture(const Json& name, std::span<const Origin> origins) {
    if (const std::optional<fs::path> file = find(png_path(name.text()), origins)) {
        return load(*file, name);
    }
    if (const BuiltinFile* file = find_builtin(std::string(builtin_folder) + name.text() + ".png")) {
        return make_asset({file->content.begin(), file->content.end()});
    }
    std::vector<std::string_view> names;
    for (const BuiltinFile& file : builtin_files()) {
        if (file.path.starts_with(builtin_folder)) {
            const std::string_view rest = file.path.substr(builtin_folder.size());
            names.push_back(rest.substr(0, rest.find('.')));
        }
    }
    name.fail("the texture " + quote(name.text()) + " is neither a PNG file within " +
              (origins.empty() ? "the folders of effects"
                               : quote(origins[0].root.empty() ? "." : origins[0].root.string())) +
              " nor built in" + suggestion_or_choices(name.text(), names));
}

Asset FileFinder::in_pack(const Json& name, const Origin& origin) {
    const fs::path relative = png_path(name.text().substr(name.text().find(':') + 1));

    const fs::path home = resolved(origin.file.parent_path());
    const fs::path root = resolved(origin.root);
    std::vector<std::pair<fs::path, fs::path>> candidates; // each with the folder that it must be in
    for (fs::path folder = home; folder.has_relative_path(); folder = folder.parent_path()) {
        if (is_within(folder, root)) {
            candidates.emplace_back(folder / relative, root);
        }
        // Naming a pack's effects names its textures too.
        if (folder.filename() == "particles") {
            candidates.emplace_back(folder.parent_path() / relative, folder.parent_path() / "textures");
        }
    }
    candidates.emplace_back(home / relative.filename(), root);
    for (const auto& [path, folder] : candidates) {
        if (const std::optional<fs::path> file = within(path, folder)) {
            return load(*file, name);
        }
    }
    name.fail("the texture " + quote(name.text()) + " is not in the pack or beside the effect");
}

} // namespace sparkwire
