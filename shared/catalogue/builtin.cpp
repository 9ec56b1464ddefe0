#include "shared/catalogue/builtin.hpp"

namespace sparkwire {
namespace {

constexpr std::string_view builtin_prefix = "(built in)/";

using ParsedFiles = std::map<std::string, std::shared_ptr<const EffectFile>>;

const ParsedFiles& parsed_by_path() {
    static const ParsedFiles parsed = [] {
        ParsedFiles files;
        for (const BuiltinFile& file : builtin_files()) {
            if (has_extension(file.path, ".json")) {
                files.emplace(file.path, std::make_shared<const EffectFile>(Json::parse(
                                             file.content, Location::of_file(builtin_path(file)))));
            }
        }
        return files;
    }();
    return parsed;
}

} // namespace

std::shared_ptr<const EffectFile> builtin_json(std::string_view path) {
    return parsed_by_path().at(std::string(path));
}

const ParsedFiles& builtin_effects() {
    static const ParsedFiles by_name = [] {
        ParsedFiles effects;
        for (const auto& [path, file] : parsed_by_path()) {
            if (file->is_effect()) {
                effects.emplace(file->name(), file);
            }
        }
        return effects;
    }();
    return by_name;
}

std::string builtin_path(const BuiltinFile& file) {
    return std::string(builtin_prefix).append(file.path);
}

bool is_builtin_location(const Location& where) {
    return where.file && where.file->starts_with(builtin_prefix);
}

} // namespace sparkwire
