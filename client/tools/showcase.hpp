// The list that the browser shows: an item for each file, even one that is broken, and not for each name.
#pragma once

#include "shared/catalogue/files.hpp"

namespace sparkwire {

/// An effect or a model.
struct Specimen {
    std::string name;
    std::filesystem::path file; ///< empty for one that is built in
    bool is_model = false;

    auto operator<=>(const Specimen&) const = default;
};

class Showcase {
public:
    /// Lists what is in these files, folders and archives, and then what is built in. The choice stays.
    /// Files that are `lost` are listed too. Throws an Error if one of the paths cannot be listed.
    void stock(std::span<const std::filesystem::path> paths, Files& files,
               std::span<const std::filesystem::path> lost = {});

    /// Shows only those whose names have `text` in them, in any case.
    void search(std::string_view text);

    void choose(const Specimen& specimen) { chosen_ = specimen; }

    /// The first that has this name or file, if any has.
    [[nodiscard]] std::optional<Specimen> find(const std::string& name) const;

    /// The one shown that is after the chosen one, or before it, round the ends.
    [[nodiscard]] Specimen neighbour(bool next) const;

    [[nodiscard]] std::span<const Specimen> shown() const { return shown_; }
    [[nodiscard]] const Specimen& chosen() const { return chosen_; }

private:
    std::vector<Specimen> all_;
    std::vector<Specimen> shown_;
    std::string search_;
    Specimen chosen_;
};

} // namespace sparkwire
