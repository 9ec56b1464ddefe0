// The files of effects/, compiled into the programs.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

namespace sparkwire {

struct BuiltinFile {
    std::string_view path; ///< within effects/: "fire.json", "textures/glow.png", "scenes/demo.jsonl"
    std::string_view content;
};

std::span<const BuiltinFile> builtin_files();

/// Null if there is none at that path.
inline const BuiltinFile* find_builtin(std::string_view path) {
    const auto found = std::ranges::find(builtin_files(), path, &BuiltinFile::path);
    return found == builtin_files().end() ? nullptr : &*found;
}

} // namespace sparkwire
