#include "shared/catalogue/catalogue.hpp"

#include "shared/asset/file.hpp"
#include "shared/catalogue/builtin.hpp"
#include "shared/text/wording.hpp"

namespace sparkwire {

namespace fs = std::filesystem;

Catalogue::Catalogue(const std::vector<fs::path>& paths, std::uint32_t tick_rate) : tick_rate_(tick_rate) {
    for (const BuiltinFile& file : builtin_files()) {
        if (has_extension(file.path, ".json")) {
            add({file.path, EffectFile(file.path, file.content)}, 0);
        }
    }
    std::size_t rank = 0;
    for (const fs::path& path : paths) {
        rank += 2; // leaves one between for identifiers
        if (std::error_code unreadable; fs::is_directory(path, unreadable)) {
            add_folder(path, rank);
        } else {
            add({path, EffectFile({path, path.parent_path()})}, rank);
        }
    }
}

void Catalogue::add_folder(const fs::path& folder, std::size_t rank) {
    for (const fs::path& path : files_in(folder)) {
        try {
            if (!has_extension(path, ".json")) {
                continue;
            }
            if (EffectFile file({path, folder}); file.is_effect()) {
                add({path, std::move(file)}, rank);
            }
        } catch (const Error& error) {
            warnings_.emplace_back(error.what());
            add({.path = path, .fault = error.what()}, rank);
        }
    }
}

void Catalogue::add(Item item, std::size_t rank) {
    Item& kept = items_.emplace_back(std::move(item));
    claim(stem(kept.path), kept, rank);
    if (kept.file && kept.file->name() != stem(kept.path)) {
        claim(kept.file->name(), kept, rank + 1);
    }
}

void Catalogue::claim(const std::string& name, Item& item, std::size_t rank) {
    Claim& claim = names_[name];
    if (claim.item == nullptr || rank > claim.rank) {
        claim = {rank, &item};
    } else if (rank == claim.rank) {
        claim.rival = &item;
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
    if (claim.rival != nullptr) {
        throw Error(quote(name) + " could be " + printable(claim.item->path.string()) + " or " +
                    printable(claim.rival->path.string()) + "; give the one you mean as a later --effects");
    }
    load(*claim.item);
    if (!claim.item->loaded) {
        throw Error(claim.item->fault);
    }
    return *claim.item->loaded;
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
