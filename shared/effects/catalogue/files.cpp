#include "shared/effects/catalogue/files.hpp"

#include "shared/effects/assets/spelling.hpp"
#include "shared/effects/catalogue/builtin.hpp"
#include "shared/platform/file_handle.hpp"
#include "shared/simulation/text/wording.hpp"
#include "sparkwire/error.hpp"

#include <algorithm>

namespace sparkwire {

namespace fs = std::filesystem;

bool holds_files(const fs::path& path) {
    std::error_code absent;
    return fs::is_directory(path, absent) || is_archive(path) || is_within(path, host_root);
}

bool is_within(const fs::path& path, const fs::path& folder) {
    return std::ranges::mismatch(folder, path).in1 == folder.end();
}

fs::path resolved(const fs::path& path) {
    const fs::path normal = path.lexically_normal().relative_path();
    const fs::path whole = is_within(normal, builtin_root) || is_within(normal, host_root)
                               ? "/" / normal
                               : real_path(path.empty() ? "." : path);
    return whole.has_filename() ? whole : whole.parent_path();
}

Files::Files() : archives_{{resolved(builtin_root), builtin_archive()}} {}

fs::path Files::mount(ArchiveReader reader) {
    fs::path path = host_root / fs::path(reader.name);
    const fs::path place = resolved(path);
    if (place.parent_path() != resolved(host_root) || archives_.contains(place) || !reader.list ||
        !reader.read) {
        throw Error("the archive " + quote(reader.name) +
                    " needs `list`, `read`, and a name of its own with no slash");
    }
    reader.name = path.string();
    archives_.emplace(place, std::make_shared<const Archive>(std::move(reader)));
    return path;
}

std::optional<Files::Inside> Files::in_archive(const fs::path& path) const {
    const fs::path whole = resolved(path);
    for (const auto& [place, archive] : archives_) {
        if (is_within(whole, place)) {
            return Inside{archive.get(), whole == place ? "" : whole.lexically_relative(place)};
        }
    }
    return std::nullopt;
}

std::vector<fs::path> Files::list(const fs::path& folder, int depth) {
    if (std::error_code absent;
        is_archive(folder) && !fs::is_directory(folder, absent) && !in_archive(folder)) {
        archives_[resolved(folder)] = std::make_shared<const Archive>(folder);
    }
    const std::optional<Inside> inside = in_archive(folder);
    if (!inside) {
        return files_in(folder.empty() ? "." : folder, depth);
    }
    std::vector<fs::path> files;
    const auto& all = inside->archive->files();
    for (auto file = all.upper_bound(inside->name); file != all.end() && is_within(file->first, inside->name);
         ++file) {
        if (const fs::path rest = file->first.lexically_relative(inside->name);
            std::distance(rest.begin(), rest.end()) - 1 <= depth) {
            files.push_back(folder / rest);
        }
    }
    return files;
}

bool Files::is_file(const fs::path& path) const {
    const std::optional<Inside> inside = in_archive(path);
    std::error_code absent;
    return inside ? inside->archive->files().contains(inside->name) : fs::is_regular_file(path, absent);
}

std::string Files::fault_of(const fs::path& pack) const {
    const std::optional<Inside> inside = is_archive(pack) ? in_archive(pack) : std::nullopt;
    return inside && is_file(pack) ? inside->archive->files().at(inside->name).fault : "";
}

const Files::Spellings& Files::names_in(const fs::path& folder) {
    const auto [names, is_new] = spellings_.try_emplace(folder);
    const auto add = [&known = names->second](const fs::path& name) {
        known.emplace(caseless(name.string()), name);
    };
    if (is_new && in_archive(folder)) {
        for (const fs::path& file : list(folder)) {
            add(*file.lexically_relative(folder).begin());
        }
    } else if (std::error_code absent; is_new) {
        for (fs::directory_iterator entry(folder, absent), end; !absent && entry != end;
             entry.increment(absent)) {
            add(entry->path().filename());
        }
    }
    return names->second;
}

fs::path Files::respelt(const fs::path& path, const fs::path& root) {
    if (path == root) {
        return path;
    }
    const fs::path folder = respelt(path.parent_path(), root);
    const Spellings& names = names_in(folder);
    const auto found = names.find(caseless(path.filename().string()));
    return folder / (found != names.end() ? found->second : path.filename());
}

std::optional<fs::path> Files::find(const fs::path& path, const fs::path& root) {
    const fs::path folder = resolved(root);
    const auto is_allowed = [&](const fs::path& other) {
        return !folder.empty() && is_within(resolved(other), folder);
    };
    sought_.insert(path);
    const fs::path file = is_file(path) || !is_allowed(path) ? path : respelt(resolved(path), folder);
    return is_file(file) && is_allowed(file) ? std::optional(file) : std::nullopt;
}

std::optional<fs::path> Files::find(const fs::path& stem, std::span<const std::string_view> extensions,
                                    const fs::path& root) {
    const fs::path top = resolved(root);
    const fs::path folder = resolved(stem.parent_path());
    if (top.empty() || !is_within(folder, top)) {
        return std::nullopt;
    }
    // Most of these are not there, and the listing says so without following links for each.
    const Spellings& names = names_in(respelt(folder, top));
    for (const std::string_view extension : extensions) {
        const fs::path path = fs::path(stem).concat(extension);
        sought_.insert(path);
        if (std::error_code absent;
            names.contains(caseless(path.filename().string())) || fs::exists(path, absent)) {
            if (std::optional<fs::path> file = find(path, root)) {
                return file;
            }
        }
    }
    return std::nullopt;
}

Bytes Files::read(const fs::path& path, std::size_t limit) const {
    const std::optional<Inside> inside = in_archive(path);
    return inside && is_file(path) ? inside->archive->read(inside->name, limit) : read_file(path, limit);
}

} // namespace sparkwire
