#include "client/sources/disk_cache.hpp"

#include "shared/platform/content.hpp"
#include "shared/platform/file.hpp"
#include "shared/platform/report.hpp"
#include "shared/platform/this_process.hpp"
#include "shared/simulation/text/limits.hpp"
#include "sparkwire/error.hpp"

namespace sparkwire {

namespace fs = std::filesystem;

namespace {

/// Many small files fill a disk too.
std::uintmax_t on_disk(std::uintmax_t bytes) {
    constexpr std::uintmax_t block = 4096;
    return std::max(bytes, block);
}

} // namespace

DiskCache::DiskCache(fs::path folder, std::uintmax_t most_bytes)
    : folder_(std::move(folder)), most_bytes_(most_bytes) {
    trim(most_bytes_);
}

void DiskCache::trim(std::uintmax_t to_bytes) {
    std::error_code ignored; // other viewers may be trimming it too
    std::multimap<fs::file_time_type, fs::path, std::greater<>> newest_first;
    for (const fs::directory_entry& entry : fs::directory_iterator(folder_, ignored)) {
        newest_first.emplace(entry.last_write_time(ignored), entry.path());
    }
    std::uintmax_t total = 0;
    bytes_ = 0;
    for (const auto& [used, path] : newest_first) {
        const std::uintmax_t size = on_disk(fs::file_size(path, ignored));
        total += ignored ? 0 : size;
        if (total > to_bytes) {
            fs::remove(path, ignored);
        } else {
            bytes_ = total;
        }
    }
}

std::optional<fs::path> DiskCache::default_folder() {
    const std::optional<fs::path> cache = cache_folder();
    return cache ? std::optional(*cache / "assets") : std::nullopt;
}

std::optional<Asset> DiskCache::find(const ContentHash& hash) const {
    const fs::path path = folder_ / to_hex(hash);
    try {
        Asset asset = make_asset(read_file(path, limits::asset_bytes));
        std::error_code read_only;
        fs::last_write_time(path, fs::file_time_type::clock::now(), read_only);
        return asset.hash == hash ? std::optional(std::move(asset)) : std::nullopt;
    } catch (const Error&) {
        return std::nullopt;
    }
}

void DiskCache::store(const Asset& asset) {
    const std::uintmax_t size = on_disk(asset.bytes->size());
    if (size > most_bytes_) {
        return;
    }
    if (bytes_ + size > most_bytes_) {
        trim((most_bytes_ - size) / 4 * 3); // with room to spare, so that the folder is seldom listed
    }
    bytes_ += size;
    try {
        if (std::error_code reported_by_the_write; writable_) {
            fs::create_directories(folder_, reported_by_the_write);
            fs::remove(folder_ / to_hex(asset.hash), reported_by_the_write); // a damaged one, which was read
            write_file(folder_ / to_hex(asset.hash), *asset.bytes);
        }
    } catch (const Error& error) {
        messages().warn("effects and textures will not be cached: {}", error.what());
        writable_ = false;
    }
}

} // namespace sparkwire
