#include "server/control/secret_file.hpp"

#include "shared/asset/file.hpp"
#include "shared/secure/secret.hpp"
#include "shared/text/number.hpp"
#include "sparkwire/error.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace sparkwire {
namespace {

constexpr std::string_view secret_name_start = "control-";

/// The best first. A service often has no XDG_RUNTIME_DIR where its user's shell has one.
std::vector<std::filesystem::path> secret_folders() {
    std::vector<std::filesystem::path> folders;
    if (const char* runtime = std::getenv("XDG_RUNTIME_DIR"); runtime != nullptr && runtime[0] == '/') {
        folders.push_back(std::filesystem::path(runtime) / "sparkwire");
    }
    folders.emplace_back(fmt::format("/tmp/sparkwire-{}", geteuid()));
    return folders;
}

/// Another user may have made a folder, or a link, of this name first.
bool is_private_folder(const std::filesystem::path& path) {
    struct stat status {};
    return lstat(path.c_str(), &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
           (status.st_mode & (S_IRWXG | S_IRWXO)) == 0;
}

std::filesystem::path make_secret_folder() {
    const std::vector<std::filesystem::path> folders = secret_folders();
    for (const std::filesystem::path& folder : folders) {
        mkdir(folder.c_str(), S_IRWXU);
        if (is_private_folder(folder)) {
            return folder;
        }
    }
    throw Error(
        Location::of_file(folders.back().string()),
        "the control port's secret needs a folder that only this user can open; set XDG_RUNTIME_DIR, or "
        "give a secret with --control-secret FILE");
}

std::optional<Address> address_in_name(const std::filesystem::path& file) {
    const std::string name = file.stem().string();
    const std::size_t dash = name.rfind('-');
    if (file.extension() != ".secret" || !name.starts_with(secret_name_start) ||
        dash < secret_name_start.size()) {
        return std::nullopt;
    }
    const auto port = parse_number<std::uint16_t>(name.substr(dash + 1));
    return port ? std::optional(Address{name.substr(0, dash).substr(secret_name_start.size()), *port})
                : std::nullopt;
}

} // namespace

SecretFile::SecretFile(const Address& control)
    : path_(make_secret_folder() /
            fmt::format("{}{}-{}.secret", secret_name_start, control.host, control.port)),
      secret_(new_secret()) {
    unlink(path_.c_str()); // the port is ours, so whoever left this has gone
    write_secret(path_, secret_);
    descriptor_ = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
    if (descriptor_ < 0) {
        throw_file_error(path_, "lock it");
    }
    flock(descriptor_, LOCK_EX);
}

SecretFile::~SecretFile() {
    unlink(path_.c_str());
    close(descriptor_);
}

std::vector<LocalServer> local_servers(const std::optional<Address>& control) {
    std::vector<LocalServer> servers;
    for (const std::filesystem::path& folder : secret_folders()) {
        if (!servers.empty() || !is_private_folder(folder)) {
            continue;
        }
        for (const std::filesystem::path& file : files_in(folder, 0)) {
            const std::optional<Address> address = address_in_name(file);
            if (address && (!control || (control->host == address->host && control->port == address->port)) &&
                is_locked(file)) {
                servers.push_back({*address, file});
            }
        }
    }
    return servers;
}

} // namespace sparkwire
