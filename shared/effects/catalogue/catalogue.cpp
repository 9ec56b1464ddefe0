#include "shared/effects/catalogue/catalogue.hpp"

#include "shared/effects/catalogue/builtin.hpp"
#include "shared/effects/catalogue/foreign_json.hpp"
#include "shared/effects/import/native.hpp"
#include "shared/simulation/engine/float_mode.hpp"
#include "shared/simulation/text/wording.hpp"

namespace sparkwire {

namespace fs = std::filesystem;

namespace {

bool has_essential_field(const Json& json) {
    if (json.is(Json::Kind::object)) {
        return json.find("essential") != nullptr || json.find("occlusion") != nullptr ||
               std::ranges::any_of(json.members(), has_essential_field);
    }
    return json.is(Json::Kind::list) && std::ranges::any_of(json.items(), has_essential_field);
}

} // namespace

Catalogue::Catalogue(std::vector<fs::path> paths, std::uint32_t tick_rate, ArchiveReaders archives,
                     const Catalogue* earlier)
    : paths_(std::move(paths)), tick_rate_(tick_rate), palettes_{builtin_json(palette_file)},
      archives_(std::move(archives)) {
    for (const auto& [name, file] : builtin_effects()) {
        effect_names_.add(name, {.item = items_.size()});
        items_.push_back({*file->json().where().file, name, file});
    }
    for (const BuiltinFile& file : builtin_files()) {
        if (format_by_name(file.path).kind == FileKind::model) {
            add_model({builtin_path(file)}, 0);
        }
    }
    std::size_t rank = 0;
    for (const ArchiveReader& archive : archives_) {
        add_path(files().mount(archive), rank += 2, earlier);
    }
    for (const fs::path& path : paths_) {
        add_path(path, rank += 2, earlier); // leaves one between for identifiers
    }
}

void Catalogue::add_path(const fs::path& path, std::size_t rank, const Catalogue* earlier) {
    const bool named = !holds_files(path);
    const fs::path root = named ? path.parent_path() : path;
    named_origins_.insert(named_origins_.begin(), {named ? path : path / "", root});
    if (const auto palette = named ? files().find(root / palette_file, root) : std::nullopt;
        palette && path.filename() != palette_file) {
        palettes_.push_back(file_cache_.read({*palette, root}));
    }
    for (const fs::path& file : named ? std::vector{path} : files().list(path)) {
        const FileKind kind = format_by_name(file).kind;
        if (file.filename() == palette_file) {
            if (const SharedFile palette = named ? read({file, root}) : read_found({file, root}, warnings_)) {
                palettes_.push_back(palette);
            }
        } else if (kind == FileKind::model) {
            add_model({file, root}, rank);
        } else if (is_collider_file(file)) {
            collider_files_.push_back({file, root});
        } else if (named || kind == FileKind::effect) {
            add_file({file, root}, named, rank, earlier);
        } else if (const std::string fault = files().fault_of(file);
                   earlier == nullptr && (kind == FileKind::pack || !fault.empty())) {
            warnings_.push_back(
                !fault.empty()
                    ? fault
                    : Location::of_file(file.string()).describe("a pack is read only if --effects names it"));
        }
    }
}

SharedFile Catalogue::read_found(const Origin& origin, Warnings& warnings) try {
    return read(origin);
} catch (const Error& error) {
    if (!is_foreign_json(origin, files())) {
        throw;
    }
    warnings.push_back(std::string(error.what()) + "; it is not an effect, so it is passed over");
    return nullptr;
}

void Catalogue::add_file(const Origin& origin, bool named, std::size_t rank, const Catalogue* earlier) {
    const bool is_known = earlier != nullptr && earlier->by_path_.contains(origin.file);
    Item item{origin.file,
              is_known ? earlier->items_[earlier->by_path_.at(origin.file)].name : stem(origin.file)};
    const EffectFile* before = earlier != nullptr ? earlier->file_cache_.at(origin.file) : nullptr;
    const bool was_entity = before != nullptr && before->is_entity();
    try {
        const bool is_expected = named || is_known;
        item.file = is_expected || was_entity ? read(origin) : read_found(origin, warnings_);
        if (item.file && item.file->is_entity()) {
            add_model(origin, rank, item.file);
            return;
        }
        if (!is_expected && !(item.file && item.file->is_effect())) {
            return;
        }
        item.name = item.file->name();
    } catch (const Error& error) {
        if (named && earlier == nullptr) {
            throw;
        }
        if (was_entity) {
            warnings_.push_back(std::string(error.what()) + "; keeping the last good version");
            add_model(origin, rank, file_cache_.keep(std::make_shared<const EffectFile>(*before)));
            return;
        }
        item.fault = error.what();
        if (earlier == nullptr) {
            warnings_.push_back(item.fault);
        }
    }
    const bool has_own_name = item.name != stem(item.path);
    effect_names_.add(stem(item.path), {rank, !has_own_name, items_.size(), item.path});
    if (has_own_name) {
        effect_names_.add(item.name, {rank + 1, true, items_.size(), item.path});
    }
    by_path_[item.path] = items_.size();
    items_.push_back(std::move(item));
}

std::vector<Catalogue::Listed> Catalogue::contents(const fs::path& path) {
    std::map<fs::path, Listed> by_file;
    for (const auto& [file, item] : by_path_) {
        if (is_within(file, (path / "").parent_path())) {
            by_file[file] = {effect_names_.name_for(item, items_[item].name)};
        }
    }
    for (std::size_t item = 0; item < models_.size(); ++item) {
        if (const Origin& origin = models_[item].origin; origin.root == path) {
            by_file[origin.file] = {model_names_.name_for(item, stem(origin.file)), true};
        }
    }
    std::vector<Listed> listed;
    std::ranges::transform(by_file, std::back_inserter(listed),
                           [](const auto& entry) { return entry.second; });
    return listed;
}

Imported Catalogue::import(const EffectFile& file, const Location& model) try {
    return file.import(*this, model);
} catch (const Error& error) {
    std::string path = file.json().path_to(error.where());
    path = path.empty() ? file_cache_.path_to(error.where()) : path;
    throw Error(error.what() + (path.empty() ? "" : " (at " + printable(path) + ")"));
}

LoadedEffect Catalogue::load(const EffectFile& file) {
    const FloatMode mode;
    if (!file.origin().file.empty() && file_cache_.at(file.origin().file) != &file) {
        file_cache_.keep(std::make_shared<const EffectFile>(file));
    }
    return LoadedEffect::of(import(file, {}), tick_rate_, {file.json().where().file}, "the effect");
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
    if (!has_effect(name) && has_model(name)) {
        throw Error(quote(name) + R"( is a model, not an effect; a command can "play" it)");
    }
    return items_[effect_names_.item(name)];
}

const EffectFile& Catalogue::file(const std::string& name) {
    const Item& item = item_named(name);
    if (!item.file) {
        throw Error(item.fault);
    }
    return *item.file;
}

const LoadedEffect& Catalogue::loaded(const std::string& name) {
    Item& item = item_named(name);
    load(item);
    if (!item.loaded) {
        throw Error(item.fault);
    }
    return *item.loaded;
}

// Any native effect may extend or play the one that has the field.
std::vector<std::string> Catalogue::essential_names() {
    const auto is_native = [](const Item& item) { return item.file && is_native_effect(item.file->json()); };
    if (std::ranges::none_of(items_, [&](const Item& item) {
            return is_native(item) && has_essential_field(item.file->json());
        })) {
        return {};
    }
    std::vector<std::string> essential = names();
    std::erase_if(essential, [&](const std::string& name) {
        const NameIndex::Claim* claim = effect_names_.find(name);
        if (claim == nullptr || claim->rank == 0 || claim->rival || !is_native(items_[claim->item])) {
            return true;
        }
        Item& item = items_[claim->item];
        load(item);
        return !item.loaded || !item.loaded->culling.essential;
    });
    return essential;
}

Catalogue Catalogue::reloaded() const {
    const auto good_version = [this](const Item& item) {
        const auto found = by_path_.find(item.path);
        return found != by_path_.end() && items_[found->second].loaded ? &items_[found->second] : nullptr;
    };
    Catalogue catalogue(paths_, tick_rate_, archives_, this);
    // What names a file that has gone bad must find the last good one, so those are put back first.
    for (Item& item : catalogue.items_) {
        try {
            if (item.file) {
                catalogue.import(*item.file, {});
            }
        } catch (const Error& error) {
            item.fault = error.what();
        }
        if (const Item* before = good_version(item); before != nullptr && !item.fault.empty()) {
            item.file = catalogue.file_cache_.keep(before->file);
        }
    }
    for (Item& item : catalogue.items_) {
        catalogue.load(item);
        if (!item.loaded) {
            const Item* before = good_version(item);
            item.loaded = before != nullptr ? before->loaded : std::nullopt;
            catalogue.warnings_.push_back(item.fault +
                                          (item.loaded ? "; keeping the last good version" : ""));
        }
    }
    for (ModelItem& item : catalogue.models_) {
        catalogue.load_animations(item, this);
    }
    return catalogue;
}

std::vector<fs::path> Catalogue::sources() const {
    std::vector<fs::path> files(file_cache_.files().sought().begin(), file_cache_.files().sought().end());
    for (const fs::path& path : paths_) {
        std::error_code unreadable;
        for (const fs::path& file : fs::is_directory(path, unreadable) ? files_in(path) : std::vector{path}) {
            const FileKind kind = format_by_name(file).kind;
            if (file == path || kind == FileKind::effect || kind == FileKind::model) {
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
    for (ModelItem& item : models_) {
        load_animations(item, nullptr);
    }
}

} // namespace sparkwire
