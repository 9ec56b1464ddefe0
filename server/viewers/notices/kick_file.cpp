#include "server/viewers/notices/kick_file.hpp"

#include "server/logging/logging.hpp"
#include "server/viewers/notices/kick_list.hpp"
#include "shared/platform/content.hpp"
#include "shared/platform/file.hpp"
#include "shared/platform/file_handle.hpp"
#include "shared/simulation/text/limits.hpp"
#include "sparkwire/server_settings.hpp"

#include <fstream>

namespace sparkwire {
namespace {

std::string kick_file_name(const std::string& audience) {
    const ContentHash hash = make_asset({audience.begin(), audience.end()}).hash;
    return audience == default_audience ? "kicks.jsonl" : "kicks-" + to_hex(hash).substr(0, 16) + ".jsonl";
}

} // namespace

KickFile::KickFile(const std::filesystem::path& folder, const std::string& audience)
    : path_(folder / kick_file_name(audience)) {}

std::vector<Kick> KickFile::read() {
    std::ifstream file(path_);
    if (!file && errno != ENOENT) {
        throw_file_error(path_, "read the kicks in it");
    }
    KickList kicks;
    Location where = Location::of_file(path_.string());
    lines_ = 0;
    for (std::string line; std::getline(file, line);) {
        ++where.line;
        try {
            if (!line.empty()) {
                ++lines_;
                const ViewerNotice notice = read_notice(line, where);
                if (const auto* kick = std::get_if<Kick>(&notice)) {
                    kicks.add(*kick);
                }
            }
        } catch (const Error& error) {
            log_event(spdlog::level::warn, "kick_unread",
                      std::string(error.what()) + "; that line is skipped");
        }
    }
    return kicks.newest_first();
}

void KickFile::append(const Kick& kick) {
    const std::filesystem::path folder = path_.parent_path();
    if (std::error_code reported_below; create_directories(folder, reported_below)) {
        permissions(folder, std::filesystem::perms::owner_all, reported_below);
    }
    const FileHandle locked = FileHandle::open_folder(folder);
    if (!locked) {
        throw_file_error(folder, "keep kicks in it");
    }
    locked.lock();
    write(path_, {{kick.viewer, kick.until}});
    const bool is_new_file = lines_ == 0 || lines_ >= 2 * limits::kicks;
    if (++lines_ > 2 * limits::kicks) {
        const std::filesystem::path staged = staged_beside(path_);
        write(staged, read());
        publish_staged(staged, path_);
        lines_ = limits::kicks;
    }
    if (is_new_file) {
        locked.sync_folder();
    }
}

// A line break comes first, in case a crash has left half a line.
void KickFile::write(const std::filesystem::path& path, const std::vector<Kick>& kicks) const {
    std::string lines;
    for (const Kick& kick : kicks) {
        lines += "\n" + notice_json(kick);
    }
    const FileHandle file = FileHandle::open_to_append(path, private_file);
    if (!file || !file.set_permissions(private_file) || !file.write_all(as_bytes(lines)) || !file.sync()) {
        throw_file_error(path_, "keep kicks in it");
    }
}

} // namespace sparkwire
