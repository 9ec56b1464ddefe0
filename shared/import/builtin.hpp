// The files of effects/, compiled into the programs.
#pragma once

#include <span>
#include <string_view>

namespace sparkwire {

struct BuiltinFile {
    std::string_view path; ///< within effects/: "fire.json", "textures/glow.png", "scenes/demo.jsonl"
    std::string_view content;
};

std::span<const BuiltinFile> builtin_files();

} // namespace sparkwire
