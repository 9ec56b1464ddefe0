#include "shared/platform/file.hpp"

#include "shared/platform/file_handle.hpp"
#include "shared/platform/input_guard.hpp"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/text/wording.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <random>

namespace sparkwire {

namespace fs = std::filesystem;

void throw_file_error(const fs::path& path, std::string_view action) {
    const std::string cause = std::generic_category().message(errno);
    throw Error(Location::of_file(path.string()), fmt::format("cannot {}: {}", action, cause));
}

Bytes read_file(const fs::path& path, std::size_t limit) {
    note_input(path);
    std::ifstream file(path, std::ios::binary);
    Bytes bytes;
    std::array<char, 65'536> block; // read in blocks, since a pipe has no size to ask for
    std::error_code unknown;
    const std::uintmax_t size = fs::file_size(path, unknown);
    const bool is_too_long = !unknown && size > limit;
    bytes.reserve(unknown || is_too_long ? 0 : size);
    while (file && !is_too_long && bytes.size() <= limit) {
        file.read(block.data(), block.size());
        bytes.insert(bytes.end(), block.begin(), block.begin() + file.gcount());
    }
    if (is_too_long || bytes.size() > limit) {
        throw Error(Location::of_file(path.string()),
                    fmt::format("the file is over the limit of {} MiB", limit / limits::mebibyte));
    }
    if (!file.eof()) {
        throw_file_error(path, "read it");
    }
    return bytes;
}

void write_file(const fs::path& path, ByteSpan bytes) {
    refuse_input(path);
    std::ofstream file(path, std::ios::binary);
    file << as_text(bytes);
    file.close();
    if (!file) {
        throw_file_error(path, "write it");
    }
}

void refuse_same_file(const fs::path& input, const fs::path& output) {
    if (std::error_code absent; fs::equivalent(input, output, absent)) {
        throw Error(Location::of_file(output.string()),
                    "it is being read, so it cannot be written as well; choose another name for the output");
    }
}

fs::path staged_beside(const fs::path& path) {
    return path.parent_path() /
           fmt::format(".sparkwire-{:08x}{}", std::random_device()(), path.extension().string());
}

void publish_staged(const fs::path& staged, const fs::path& path) {
    if (const std::error_code error = replace_file(staged, path)) {
        std::error_code ignored;
        fs::remove(staged, ignored);
        throw Error(Location::of_file(path.string()), "cannot write it: " + error.message());
    }
}

fs::path portable_path(std::string text) {
    std::ranges::replace(text, '\\', '/');
    if (text.starts_with("//")) { // Windows would log in to //HOST/share just to see whether a file is there
        text.erase(0, std::min(text.find_first_not_of('/'), text.size()) - 1);
    }
    return text;
}

std::string stem(const fs::path& path) {
    const std::string name = path.filename().string();
    return name.substr(0, name.find('.', 1));
}

bool has_extension(const fs::path& path, std::string_view extension) {
    return lower_case(path.extension().string()) == extension;
}

std::vector<fs::path> files_in(const fs::path& folder, int depth) {
    const Location where = Location::of_file(folder.string());
    std::vector<fs::path> files;
    std::size_t seen = 0;
    std::error_code error;
    for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
        if (++seen > limits::files_in_folder) {
            throw Error(where, fmt::format("the folder holds more than {} files", limits::files_in_folder));
        }
        const bool hidden = entry->path().filename().string().starts_with('.');
        if (std::error_code dangling; !hidden && entry->is_regular_file(dangling)) {
            files.push_back(entry->path());
        } else if (hidden || entry.depth() == depth) {
            entry.disable_recursion_pending();
        }
    }
    if (error) {
        throw Error(where, "cannot list it: " + error.message());
    }
    std::ranges::sort(files);
    return files;
}

} // namespace sparkwire
