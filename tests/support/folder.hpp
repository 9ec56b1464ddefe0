#pragma once

#include <filesystem>
#include <string>

namespace sparkwire::test {

/// With the system's own separator in place of each slash.
inline std::string system_path(const std::string& text) {
    return std::filesystem::path(text).make_preferred().string();
}

/// With slashes, which JSON need not escape.
inline std::string slashed(const std::string& path) {
    return std::filesystem::path(path).generic_string();
}

/// A new, empty folder that is removed afterwards.
class Folder {
public:
    Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    [[nodiscard]] std::string path(const std::string& name = "") const {
        return system_path((root_ / name).string());
    }

    /// Writes a file, with any folders above it, and returns its path.
    std::string write(const std::string& name, std::string_view content) const;

    /// Makes a symbolic link, except on Windows, where that needs a privilege.
    void link(const std::string& name, const std::string& target) const;

    [[nodiscard]] std::string read(const std::string& name) const;

private:
    std::filesystem::path root_;
};

} // namespace sparkwire::test
