// A JSON file that may be an effect of either format.
#pragma once

#include "shared/catalogue/file_finder.hpp"
#include "shared/import/imported.hpp"

namespace sparkwire {

class EffectFile {
public:
    /// Throws an Error if the file cannot be read or is not JSON.
    explicit EffectFile(Origin origin);

    /// An effect that is built in, or is in a command.
    explicit EffectFile(Json json) : json_(std::move(json)) {}

    /// False for the other JSON files that share a folder with effects.
    [[nodiscard]] bool is_effect() const;

    /// A Bedrock file's identifier, a native one's `name`, or else the file's `stem`.
    [[nodiscard]] std::string name() const;

    [[nodiscard]] const Origin& origin() const { return origin_; }
    [[nodiscard]] const Json& json() const { return json_; }

    /// Each throws an Error that names the place and the cause.
    [[nodiscard]] Imported import(Library& library) const;
    void refuse_repeated_keys() const;

private:
    Origin origin_;
    Warnings repeated_keys_;
    Json json_;
};

/// The file's name without any of its extensions: "smoke" for "fx/smoke.particle.json".
std::string stem(const std::filesystem::path& path);

/// Whatever the case of the letters. `extension` is in lower case, with its dot.
bool has_extension(const std::filesystem::path& path, std::string_view extension);

} // namespace sparkwire
