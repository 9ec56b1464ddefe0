#include "server/control/secret_file.hpp"

#include "shared/platform/dtls/secret.hpp"
#include "shared/platform/file.hpp"
#include "shared/platform/this_process.hpp"
#include "shared/simulation/text/number.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace sparkwire {
namespace {

constexpr std::string_view secret_name_start = "control-";

std::filesystem::path make_secret_folder() {
    const std::vector<std::filesystem::path> folders = runtime_folders();
    for (const std::filesystem::path& folder : folders) {
        if (make_private_folder(folder)) {
            return folder;
        }
    }
    throw Error(
        Location::of_file(folders.back().string()),
        fmt::format("the control port's secret needs a folder that only this user can open; set {}, or "
                    "give a secret with --control-secret FILE",
                    runtime_folder_variable));
}

std::string name_for(Address control) {
    std::ranges::replace(control.host, ':', colon_in_file_name);
    return fmt::format("{}{}-{}.secret", secret_name_start, control.host, control.port);
}

std::optional<Address> address_in_name(const std::filesystem::path& file) {
    std::string name = file.stem().string();
    std::ranges::replace(name, colon_in_file_name, ':');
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
    : path_(make_secret_folder() / name_for(control)), secret_(new_secret()) {
    std::error_code absent;
    remove(path_, absent); // the port is ours, so whoever left this has gone
    write_secret(path_, secret_);
    locked_ = FileHandle::open_to_read(path_);
    if (!locked_) {
        throw_file_error(path_, "lock it");
    }
    locked_.lock();
}

SecretFile::~SecretFile() {
    std::error_code absent;
    remove(path_, absent);
}

std::vector<LocalServer> local_servers(const std::optional<Address>& control) {
    std::vector<LocalServer> servers;
    for (const std::filesystem::path& folder : runtime_folders()) {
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
