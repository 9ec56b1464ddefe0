#include "tests/support/folder.hpp"

#include "shared/platform/file.hpp"

#include <random>

namespace sparkwire::test {

namespace fs = std::filesystem;

constexpr bool is_windows = fs::path::preferred_separator != '/';

Folder::Folder() {
    // Windows' older calls would take this name for text in the user's code page, and not find it.
    const std::string name = std::string(is_windows ? "тест 火 " : "") + "sparkwire-test-";
    do {
        root_ = fs::temp_directory_path() / (name + std::to_string(std::random_device()()));
    } while (!fs::create_directory(root_));
    fs::permissions(root_, fs::perms::owner_all);
}

Folder::~Folder() {
    std::error_code ignored;
    fs::remove_all(root_, ignored);
}

std::string Folder::write(const std::string& name, std::string_view content) const {
    fs::create_directories((root_ / name).parent_path());
    write_file(root_ / name, as_bytes(content));
    return path(name);
}

void Folder::link(const std::string& name, const std::string& target) const {
    if (!is_windows) {
        fs::create_symlink(target, root_ / name);
    }
}

std::string Folder::read(const std::string& name) const {
    return std::string(as_text(read_file(root_ / name, SIZE_MAX / 2)));
}

} // namespace sparkwire::test
