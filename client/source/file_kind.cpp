#include "client/source/file_kind.hpp"

#include "shared/catalogue/effect_file.hpp"
#include "shared/log/input_file.hpp"

namespace sparkwire {

namespace fs = std::filesystem;

FileKind kind_of_file(const fs::path& path) {
    if (std::error_code absent;
        has_extension(path, ".swlog") || (fs::is_regular_file(path, absent) && InputFile::is_log(path))) {
        return FileKind::log;
    }
    return has_extension(path, ".json")      ? FileKind::effect
           : has_extension(path, ".jsonl")   ? FileKind::script
           : has_extension(path, ".bbmodel") ? FileKind::model
           : is_archive(path)                ? FileKind::archive
                                             : FileKind::other;
}

void refuse_file(const fs::path& path) {
    const Location where = Location::of_file(path.string());
    if (std::error_code error; !fs::exists(path, error)) {
        throw Error(where, error ? "cannot read it: " + error.message() : "there is no such file");
    }
    if (holds_files(path)) {
        throw Error(where, "it holds many files; give it as --effects, and name an effect in it");
    }
    throw Error(
        where,
        "this is not an effect (.json), a model (.bbmodel), a scene script (.jsonl) or a Sparkwire log");
}

} // namespace sparkwire
