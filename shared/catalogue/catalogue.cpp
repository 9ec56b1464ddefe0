#include "shared/catalogue/catalogue.hpp"

#include "shared/asset/file.hpp"
#include "shared/catalogue/builtin.hpp"
#include "shared/text/wording.hpp"

namespace sparkwire {

namespace fs = std::filesystem;

Catalogue::Catalogue(std::vector<fs::path> paths, std::uint32_t tick_rate, const Catalogue* earlier)
    : paths_(std::move(paths)), tick_rate_(tick_rate) {
    for (const BuiltinFile& file : builtin_files()) {
        if (has_extension(file.path, ".json")) {
            const fs::path path = "(built in)" / fs::path(file.path);
            add({path, stem(path), EffectFile(Json::parse(file.content, Location::of_file(path.string())))},
                0);
        }
    }
    std::size_t rank = 0;
    for (const fs::path& path : paths_) {
        rank += 2; // leaves one between for identifiers
        if (std::error_code unreadable; !fs::is_directory(path, unreadable)) {
            add_file({path, path.parent_path()}, true, rank, earlier);
            continue;
        }
        for (const fs::path& file : files_in(path)) {
            if (has_extension(file, ".json")) {
                add_file({file, path}, false, rank, earlier);
            }
        }
    }
}

void Catalogue::add_file(const Origin& origin, bool named, std::size_t rank, const Catalogue* earlier) {
    const bool is_known = earlier != nullptr && earlier->by_path_.contains(origin.file);
    const Item* before = is_known ? &earlier->items_[earlier->by_path_.at(origin.file)] : nullptr;
    Item item{origin.file, stem(origin.file)};
    try {
        item.file.emplace(origin);
        if (!named && !is_known && !item.file->is_effect()) {
            return;
        }
        item.name = item.file->name();
    } catch (const Error& error) {
        if (named && earlier == nullptr) {
            throw;
        }
        item.fault = error.what();
    }
    if (earlier != nullptr) {
        load(item);
    }
    if (!item.fault.empty() && before != nullptr && before->loaded) {
        warnings_.push_back(item.fault + "; keeping the last good version");
        item = *before;
    } else if (!item.fault.empty()) {
        warnings_.push_back(item.fault);
    }
    add(std::move(item), rank);
}

void Catalogue::add(Item item, std::size_t rank) {
    by_path_[item.path] = items_.size();
    const Item& kept = items_.emplace_back(std::move(item));
    claim(stem(kept.path), rank);
    if (kept.name != stem(kept.path)) {
        claim(kept.name, rank + 1);
    }
}

/// For the last item.
void Catalogue::claim(const std::string& name, std::size_t rank) {
    const auto [claim, is_first] = names_.try_emplace(name);
    if (is_first || rank > claim->second.rank) {
        claim->second = {rank, items_.size() - 1};
    } else if (rank == claim->second.rank) {
        claim->second.rival = items_.size() - 1;
    }
}

void Catalogue::load(Item& item) {
    if (const std::optional<EffectFile> file = std::exchange(item.file, std::nullopt)) {
        try {
            item.loaded = file->load(tick_rate_, textures_);
            std::ranges::copy(item.loaded->warnings, std::back_inserter(warnings_));
        } catch (const Error& error) {
            item.fault = error.what();
        }
    }
}

const LoadedEffect& Catalogue::effect(const std::string& name) {
    const auto found = names_.find(name);
    if (found == names_.end()) {
        std::vector<std::string_view> known;
        for (const auto& [other, claim] : names_) {
            known.emplace_back(other);
        }
        throw Error("there is no effect named " + quote(name) + suggestion(name, known));
    }
    const Claim& claim = found->second;
    Item& item = items_[claim.item];
    if (claim.rival) {
        throw Error(quote(name) + " could be " + printable(item.path.string()) + " or " +
                    printable(items_[*claim.rival].path.string()) +
                    "; give the one you mean as a later --effects");
    }
    load(item);
    if (!item.loaded) {
        throw Error(item.fault);
    }
    return *item.loaded;
}

Catalogue Catalogue::reloaded() const {
    Catalogue catalogue(paths_, tick_rate_, this);
    catalogue.load_all();
    return catalogue;
}

std::vector<fs::path> Catalogue::sources() const {
    std::vector<fs::path> files(textures_.sought().begin(), textures_.sought().end());
    for (const fs::path& path : paths_) {
        std::error_code unreadable;
        for (const fs::path& file : fs::is_directory(path, unreadable) ? files_in(path) : std::vector{path}) {
            if (file == path || has_extension(file, ".json")) {
                files.push_back(file);
            }
        }
    }
    return files;
}

void Catalogue::load_all() {
    for (Item& item : items_) {
        if (item.file) {
            load(item);
            if (!item.loaded) {
                warnings_.push_back(item.fault);
            }
        }
    }
}

} // namespace sparkwire
