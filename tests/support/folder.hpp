#pragma once

#include <filesystem>
#include <string>

namespace sparkwire::test {

/// A new, empty folder that is removed afterwards.
class Folder {
public:
    Folder();
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    [[nodiscard]] std::string path(const std::string& name = "") const { return (root_ / name).string(); }

    /// Writes a file, with any folders above it, and returns its path.
    std::string write(const std::string& name, std::string_view content) const;

    [[nodiscard]] std::string read(const std::string& name) const;

private:
    std::filesystem::path root_;
};

} // namespace sparkwire::test
