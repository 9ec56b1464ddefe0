#include "shared/catalogue/catalogue.hpp"

#include "shared/asset/file.hpp"
#include "shared/catalogue/builtin.hpp"
#include "shared/text/wording.hpp"

namespace sparkwire {

namespace fs = std::filesystem;

Catalogue::Catalogue(std::vector<fs::path> paths, std::uint32_t tick_rate, const Catalogue* earlier)
    : paths_(std::move(paths)), tick_rate_(tick_rate), palettes_{builtin_json(palette_file)} {
    for (const auto& [name, file] : builtin_effects()) {
        items_.push_back({*file->json().where().file, name, file});
        claim(name, 0);
    }
    std::size_t rank = 0;
    for (const fs::path& path : paths_) {
        rank += 2; // leaves one between for identifiers
        if (std::error_code unreadable; !fs::is_directory(path, unreadable)) {
            if (const Origin beside{path.parent_path() / palette_file, path.parent_path()};
                finder_.find(palette_file, {&beside, 1})) {
                palettes_.push_back(std::make_shared<const EffectFile>(beside));
            }
            if (path.filename() != palette_file) {
                add_file({path, path.parent_path()}, true, rank, earlier);
            }
            continue;
        }
        for (const fs::path& file : files_in(path)) {
            if (file.filename() == palette_file) {
                palettes_.push_back(std::make_shared<const EffectFile>(Origin{file, path}));
            } else if (has_extension(file, ".json")) {
                add_file({file, path}, false, rank, earlier);
            }
        }
    }
}

void Catalogue::add_file(const Origin& origin, bool named, std::size_t rank, const Catalogue* earlier) {
    const bool is_known = earlier != nullptr && earlier->by_path_.contains(origin.file);
    Item item{origin.file,
              is_known ? earlier->items_[earlier->by_path_.at(origin.file)].name : stem(origin.file)};
    try {
        item.file = std::make_shared<const EffectFile>(origin);
        if (!named && !is_known && !item.file->is_effect()) {
            return;
        }
        item.name = item.file->name();
    } catch (const Error& error) {
        if (named && earlier == nullptr) {
            throw;
        }
        item.fault = error.what();
        if (earlier == nullptr) {
            warnings_.push_back(item.fault);
        }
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
    // Within a rank, an effect that has no other name comes before one that does.
    const std::pair own(rank, items_.back().name == name);
    const std::pair held(claim->second.rank, items_[claim->second.item].name == name);
    if (is_first || own > held) {
        claim->second = {rank, items_.size() - 1};
    } else if (own == held) {
        claim->second.rival = items_.size() - 1;
    }
}

LoadedEffect Catalogue::load(const EffectFile& file) {
    const EffectFile* own = &file;
    if (!file.origin().file.empty() && !(by_path_.contains(file.origin().file) &&
                                         items_[by_path_.at(file.origin().file)].file.get() == own)) {
        own = (others_[file.origin().file] = std::make_shared<const EffectFile>(file)).get();
    }
    Imported imported;
    try {
        imported = own->import(*this);
    } catch (const Error& error) {
        std::string path = own->json().path_to(error.where());
        for (const Item& item : items_) {
            path = path.empty() && item.file ? item.file->json().path_to(error.where()) : path;
        }
        for (const auto& [name, other] : others_) {
            path = path.empty() ? other->json().path_to(error.where()) : path;
        }
        throw Error(error.what() + (path.empty() ? "" : " (at " + printable(path) + ")"));
    }
    try {
        LoadedEffect loaded(std::move(imported.effect), tick_rate_);
        loaded.standing = imported.standing;
        loaded.warnings = std::move(imported.warnings);
        return loaded;
    } catch (const Error& error) {
        throw Error({file.json().where().file},
                    std::string("the effect cannot be compiled: ") + error.what());
    }
}

void Catalogue::load(Item& item) {
    if (item.loaded || !item.fault.empty()) {
        return;
    }
    try {
        item.loaded = load(*item.file);
        std::ranges::copy(item.loaded->warnings, std::back_inserter(warnings_));
    } catch (const Error& error) {
        item.fault = error.what();
    }
}

Catalogue::Item& Catalogue::item_named(const std::string& name) {
    const auto found = names_.find(name);
    if (found == names_.end()) {
        const std::vector<std::string> known = names();
        throw Error("there is no effect named " + quote(name) +
                    suggestion(name, std::vector<std::string_view>(known.begin(), known.end())));
    }
    const Claim& claim = found->second;
    if (claim.rival) {
        throw Error(quote(name) + " could be " + printable(items_[claim.item].path.string()) + " or " +
                    printable(items_[*claim.rival].path.string()) +
                    "; give the one you mean as a later --effects");
    }
    return items_[claim.item];
}

const LoadedEffect& Catalogue::loaded(const std::string& name) {
    Item& item = item_named(name);
    load(item);
    if (!item.loaded) {
        throw Error(item.fault);
    }
    return *item.loaded;
}

std::vector<std::string> Catalogue::names() const {
    std::vector<std::string> all;
    std::ranges::transform(names_, std::back_inserter(all), [](const auto& entry) { return entry.first; });
    return all;
}

Catalogue Catalogue::reloaded() const {
    Catalogue catalogue(paths_, tick_rate_, this);
    for (Item& item : catalogue.items_) {
        catalogue.load(item);
        const Item* before = by_path_.contains(item.path) ? &items_[by_path_.at(item.path)] : nullptr;
        if (!item.loaded) {
            item.loaded = before != nullptr ? before->loaded : std::nullopt;
            catalogue.warnings_.push_back(item.fault +
                                          (item.loaded ? "; keeping the last good version" : ""));
        }
    }
    return catalogue;
}

std::vector<fs::path> Catalogue::sources() const {
    std::vector<fs::path> files(finder_.sought().begin(), finder_.sought().end());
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
        if (item.fault.empty()) {
            load(item);
            if (!item.loaded) {
                warnings_.push_back(item.fault);
            }
        }
    }
}

} // namespace sparkwire
