#include "server/app/keys.hpp"

#include "shared/cli/secret_option.hpp"
#include "shared/platform/content.hpp"
#include "shared/platform/dtls/certificate.hpp"
#include "shared/platform/file.hpp"
#include "shared/platform/input_guard.hpp"
#include "shared/simulation/text/wording.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>

namespace sparkwire {

std::optional<std::string> KeySources::token_key() const {
    return given_secret(!file && folder ? KeyFiles(*folder).token_key : file, token_key_variable);
}

int run_keygen(const std::filesystem::path& folder) {
    const KeyFiles files(folder);
    std::error_code error;
    for (const std::filesystem::path& path : {files.certificate, files.private_key, files.token_key}) {
        if (exists(symlink_status(path, error))) {
            throw Error(Location::of_file(path.string()),
                        "the file exists, and keygen never replaces a key; choose another folder");
        }
    }
    if (create_directories(folder, error)) {
        permissions(folder, std::filesystem::perms::owner_all, error);
    }
    if (error) {
        throw Error(Location::of_file(folder.string()), "cannot make the folder: " + error.message());
    }
    const Certificate certificate = Certificate::generate();
    certificate.save(files.certificate, files.private_key);
    write_secret(files.token_key, new_secret());

    const std::string name = printable(folder.string());
    fmt::print("certificate  {1}\nprivate key  {2}\ntoken key    {3}\nfingerprint  {4}\n\n"
               "To serve, make a token, and view:\n"
               "  sparkwire-server --keys {0} --listen 0.0.0.0:7777 --advertise HOST\n"
               "  sparkwire-server token --keys {0} --viewer ana -o ana.token\n"
               "  sparkwire view udp://HOST:7777/{4} --token-file ana.token\n",
               name.find(' ') == std::string::npos ? name : "'" + name + "'",
               printable(files.certificate.string()), printable(files.private_key.string()),
               printable(files.token_key.string()), to_hex(certificate.fingerprint()));
    return 0;
}

int run_token(const TokenOptions& options) {
    const std::optional<std::string> key = options.keys.token_key();
    if (!key) {
        throw Error(fmt::format("a token needs a key; give --keys FOLDER, --token-key FILE or {}",
                                token_key_variable));
    }
    Claims claims = options.claims;
    claims.grant.settings = options.terms.settings;
    claims.issued = unix_time_now();
    claims.expires = claims.issued + options.lifetime;
    const std::string token = mint_token(claims, *key);
    if (options.keys.folder) { // it reads one of them, but was given them all
        const KeyFiles files(*options.keys.folder);
        std::ranges::for_each(std::array{files.certificate, files.private_key, files.token_key}, note_input);
    }
    if (options.output) {
        refuse_input(*options.output);
    }
    if (options.output && options.overwrite) {
        const std::filesystem::path staged = staged_beside(*options.output); // a viewer may be reading it
        write_secret(staged, token);
        publish_staged(staged, *options.output);
    } else if (options.output) {
        write_secret(*options.output, token);
    } else {
        fmt::print("{}\n", token);
    }
    return 0;
}

} // namespace sparkwire
