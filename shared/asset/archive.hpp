// Zip archives, which is what a .mcpack is. Nothing is ever unpacked onto the disk.
#pragma once

#include "shared/timeline/assets.hpp"

#include <filesystem>

struct zip;

namespace sparkwire {

/// By its extension: .zip, .mcpack or .mcaddon.
bool is_archive(const std::filesystem::path& path);

/// Safe to use from any thread. Each function throws an Error that names the file and the cause.
class Archive {
public:
    explicit Archive(std::filesystem::path path);

    /// Its files, without hidden ones and those whose names lead outside it.
    [[nodiscard]] const std::map<std::filesystem::path, std::uint64_t>& files() const { return indices_; }

    /// `name` must be among those.
    [[nodiscard]] Bytes read(const std::filesystem::path& name, std::size_t limit) const;

private:
    std::filesystem::path path_;
    std::shared_ptr<zip> zip_;
    mutable std::mutex mutex_;
    std::map<std::filesystem::path, std::uint64_t> indices_;
};

/// Creates or replaces the archive, whole or not at all. Throws an Error if it cannot.
void write_archive(const std::filesystem::path& path, const std::map<std::string, Bytes>& files);

} // namespace sparkwire
