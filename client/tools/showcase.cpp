#include "client/tools/showcase.hpp"

#include "shared/catalogue/builtin.hpp"

namespace sparkwire {
namespace {

namespace fs = std::filesystem;

/// Nothing for the other files that share a folder with effects. One that is `expected` is listed regardless.
std::optional<Specimen> specimen_in(const fs::path& file, const Files& files, bool expected) try {
    if (has_extension(file, ".bbmodel")) {
        return Specimen{file.stem().string(), file, true};
    }
    if (!has_extension(file, ".json") || file.filename() == palette_file) {
        return std::nullopt;
    }
    const EffectFile effect(Origin{file}, files);
    return expected || effect.is_effect() ? std::optional(Specimen{effect.name(), file}) : std::nullopt;
} catch (const Error&) {
    return Specimen{stem(file), file}; // choosing it shows what is wrong
}

/// Those with a prefix, such as "classic:", come last.
std::vector<Specimen> builtin_specimens() {
    std::vector<Specimen> all;
    for (const auto& effect : builtin_effects()) {
        all.push_back({effect.first});
    }
    for (const BuiltinFile& file : builtin_files()) {
        if (has_extension(file.path, ".bbmodel")) {
            all.push_back({stem(file.path), {}, true});
        }
    }
    std::ranges::sort(all, {}, [](const Specimen& specimen) {
        return std::pair(specimen.name.find(':') != std::string::npos, specimen.name);
    });
    return all;
}

} // namespace

void Showcase::stock(std::span<const fs::path> paths, Files& files, std::span<const fs::path> lost) {
    std::set<Specimen> users;
    for (const fs::path& file : lost) {
        users.insert(file == chosen_.file ? chosen_ : Specimen{stem(file), file});
    }
    for (const fs::path& path : paths) {
        for (const fs::path& file : holds_files(path) ? files.list(path) : std::vector{path}) {
            if (const auto specimen = specimen_in(file, files, file == path || file == chosen_.file)) {
                users.insert(*specimen);
                chosen_ = file == chosen_.file ? *specimen : chosen_;
            }
        }
    }
    all_ = builtin_specimens();
    all_.insert(all_.begin(), users.begin(), users.end());
    search(search_);
}

void Showcase::search(std::string_view text) {
    search_ = lower_case(text);
    shown_.clear();
    std::ranges::copy_if(all_, std::back_inserter(shown_), [this](const Specimen& specimen) {
        return lower_case(specimen.name).find(search_) != std::string::npos;
    });
}

std::optional<Specimen> Showcase::find(const std::string& name) const {
    const auto found = std::ranges::find_if(all_, [&](const Specimen& specimen) {
        std::error_code absent;
        return specimen.name == name ||
               (!specimen.file.empty() &&
                (stem(specimen.file) == name || fs::equivalent(specimen.file, name, absent)));
    });
    return found == all_.end() ? std::nullopt : std::optional(*found);
}

Specimen Showcase::neighbour(bool next) const {
    const auto here = std::ranges::find(shown_, chosen_);
    if (here == shown_.end()) {
        return shown_.empty() ? chosen_ : next ? shown_.front() : shown_.back();
    }
    const auto place = static_cast<std::size_t>(here - shown_.begin());
    return shown_[(place + (next ? 1 : shown_.size() - 1)) % shown_.size()];
}

} // namespace sparkwire
