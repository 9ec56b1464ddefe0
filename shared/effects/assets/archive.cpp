#include "shared/effects/assets/archive.hpp"

#include "shared/platform/file.hpp"
#include "shared/platform/input_guard.hpp"
#include "shared/simulation/text/limits.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>
#include <zip.h>

#include <algorithm>
#include <mutex>

namespace sparkwire {
namespace {

namespace fs = std::filesystem;

using OpenZip = std::unique_ptr<zip_t, decltype(&zip_discard)>;

/// Why libzip could not open an archive.
struct ZipFault {
    ZipFault() { zip_error_init(&error); }
    ZipFault(const ZipFault&) = delete;
    ZipFault& operator=(const ZipFault&) = delete;
    ~ZipFault() { zip_error_fini(&error); }

    zip_error_t error;
};

/// Takes over `source`, which is null if making it failed with `fault`.
OpenZip open_zip(zip_source_t* source, int flags, ZipFault& fault, const fs::path& path) {
    OpenZip archive(source != nullptr ? zip_open_from_source(source, flags, &fault.error) : nullptr,
                    zip_discard);
    if (!archive) {
        zip_source_free(source);
        throw Error(Location::of_file(path.string()),
                    std::string("cannot open the archive: ") + zip_error_strerror(&fault.error));
    }
    return archive;
}

OpenZip open_zip(const fs::path& path, int flags) {
    ZipFault fault;
    return open_zip(zip_source_file_create(path.string().c_str(), 0, -1, &fault.error), flags, fault, path);
}

void refuse_large_file(std::size_t size, std::size_t limit) {
    if (size > limit) {
        throw Error(fmt::format("the file is over the limit of {} MiB", limit / limits::mebibyte));
    }
}

struct ZipContents {
    Bytes held; ///< the whole of an archive that is within another
    OpenZip zip{nullptr, zip_discard};
    Names names;
    std::map<std::string, zip_stat_t> entries;
    std::mutex mutex;

    Bytes read(const std::string& name, std::size_t limit) {
        const zip_stat_t& entry = entries.at(name);
        refuse_large_file(entry.size, limit);
        const std::lock_guard lock(mutex);
        const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
            zip_fopen_index(zip.get(), entry.index, 0), zip_fclose);
        if (!file) {
            throw Error(std::string("cannot read it: ") + zip_strerror(zip.get()));
        }
        // The checksum is compared only when a read meets the end.
        Bytes bytes(entry.size);
        if (std::uint8_t beyond = 0; zip_fread(file.get(), bytes.data(), bytes.size()) != std::ssize(bytes) ||
                                     zip_fread(file.get(), &beyond, 1) != 0) {
            throw Error("cannot read it: the archive is damaged");
        }
        return bytes;
    }
};

ArchiveReader zip_reader(const std::shared_ptr<ZipContents>& contents, const fs::path& path,
                         ZipTotals& totals) {
    const Location where = Location::of_file(path.string());
    const auto count = static_cast<zip_uint64_t>(zip_get_num_entries(contents->zip.get(), 0));
    for (zip_uint64_t index = 0; index < count; ++index) {
        zip_stat_t entry;
        if (zip_stat_index(contents->zip.get(), index, 0, &entry) != 0) {
            throw Error(where, zip_strerror(contents->zip.get()));
        }
        if (++totals.files > limits::files_in_folder || entry.size > limits::archive_bytes - totals.bytes) {
            throw Error(
                where, fmt::format("an archive can hold {} files and {} MiB at most, with the archives in it",
                                   limits::files_in_folder, limits::archive_bytes / limits::mebibyte));
        }
        totals.bytes += entry.size;
        contents->entries[contents->names.emplace_back(entry.name)] = entry;
    }
    return {path.string(), [contents] { return contents->names; },
            std::bind_front(&ZipContents::read, contents)};
}

/// A .zip counts only in an archive that may be a bundle of packs. In any other it is somebody's data.
bool is_inner_pack(const fs::path& name, const fs::path& outer) {
    return has_extension(name, ".mcpack") || has_extension(name, ".mcaddon") ||
           (has_extension(name, ".zip") &&
            (has_extension(outer, ".mcaddon") || has_extension(outer, ".zip")));
}

} // namespace

Archive::Archive(ArchiveReader reader) : path_(reader.name) {
    add(std::move(reader), {}, 1);
}

Archive::Archive(const fs::path& zip) : path_(zip) {
    const auto contents = std::make_shared<ZipContents>();
    contents->zip = open_zip(zip, ZIP_RDONLY);
    note_input(zip);
    add(zip_reader(contents, zip, totals_), {}, 1);
}

void Archive::add(ArchiveReader reader, const fs::path& folder, std::size_t depth) {
    const auto shared = std::make_shared<const ArchiveReader>(std::move(reader));
    Names names;
    try {
        names = shared->list();
    } catch (const std::exception& error) {
        throw Error(Location::of_file(shared->name), error.what());
    }
    for (const std::string& given : names) {
        const fs::path name = portable_path(given).lexically_normal();
        if (!name.has_root_path() && name.has_filename() &&
            std::ranges::none_of(name, [](const fs::path& part) { return part.string().starts_with('.'); })) {
            files_[folder / name] = {shared, given};
            if (is_inner_pack(name, shared->name)) {
                open_inner(folder / name, depth + 1);
            }
        }
    }
}

void Archive::open_inner(const fs::path& name, std::size_t depth) try {
    const fs::path path = path_ / name;
    if (depth > limits::archive_depth) {
        throw Error(Location::of_file(path.string()),
                    fmt::format("archives can be nested {} deep at most", limits::archive_depth));
    }
    const auto contents = std::make_shared<ZipContents>();
    contents->held = read(name, limits::inner_archive_bytes - inner_bytes_);
    inner_bytes_ += contents->held.size();
    ZipFault fault;
    contents->zip =
        open_zip(zip_source_buffer_create(contents->held.data(), contents->held.size(), 0, &fault.error),
                 ZIP_RDONLY, fault, path);
    add(zip_reader(contents, path, totals_), name, depth);
    files_.erase(name);
} catch (const Error& error) {
    files_.at(name).fault = error.what();
}

Bytes Archive::read(const fs::path& name, std::size_t limit) const try {
    const Member& member = files_.at(name);
    Bytes bytes = member.reader->read(member.name, limit);
    refuse_large_file(bytes.size(), limit);
    return bytes;
} catch (const std::exception& error) {
    throw Error(Location::of_file((path_ / name).string()), error.what());
}

void write_archive(const fs::path& path, const std::map<std::string, Bytes>& files) {
    refuse_input(path);
    OpenZip archive = open_zip(path, ZIP_CREATE | ZIP_TRUNCATE);
    const auto require = [&](bool succeeded) {
        if (!succeeded) {
            throw Error(Location::of_file(path.string()),
                        std::string("cannot write it: ") + zip_strerror(archive.get()));
        }
    };
    for (const auto& [name, bytes] : files) {
        std::unique_ptr<zip_source_t, decltype(&zip_source_free)> source(
            zip_source_buffer(archive.get(), bytes.data(), bytes.size(), 0), zip_source_free);
        require(source && zip_file_add(archive.get(), name.c_str(), source.get(), ZIP_FL_ENC_UTF_8) >= 0);
        std::ignore = source.release();
    }
    require(zip_close(archive.get()) == 0);
    std::ignore = archive.release();
}

} // namespace sparkwire
