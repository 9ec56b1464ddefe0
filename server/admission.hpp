// Who may view, and with what rights. docs/security.md explains it to operators.
#pragma once

#include "server/token.hpp"
#include "shared/text/limits.hpp"
#include "shared/transport/datagram.hpp"

#include <filesystem>
#include <mutex>

namespace sparkwire {

/// With neither `token_key` nor `spectators`, viewers give their own names, and only loopback is served.
struct AdmissionSettings {
    /// PEM files. Without them a certificate is made at start, so the invitation changes with each run.
    std::optional<std::filesystem::path> certificate;
    std::optional<std::filesystem::path> private_key;
    /// The secret that tokens are signed with.
    std::optional<std::string> token_key;
    /// What a token's "aud" must be.
    std::string audience{default_audience};
    /// Let in viewers with no token, to see only what is addressed to everyone.
    bool spectators = false;
    /// Seconds by which they are held behind.
    double spectator_delay = 0;
    /// The worlds that they may see; none is only the default world.
    Names spectator_worlds;
    /// The most spectators, and handshakes in eight seconds, from one address beyond loopback.
    std::uint32_t per_address = limits::default_per_address;
    /// HOST or HOST:PORT at which viewers reach the server, if that is not where it listens.
    std::optional<std::string> advertise;
};

struct Rights {
    enum class Kind : std::uint8_t { spectator, self_named, token_holder };

    Kind kind = Kind::spectator;
    std::string viewer;
    Grant grant;
    CalendarTime issued = 0; ///< of its token
};

class Admission {
public:
    /// Throws an Error if the settings are unsafe or make no sense.
    explicit Admission(AdmissionSettings settings);

    [[nodiscard]] const AdmissionSettings& settings() const { return settings_; }

    /// Throws an Error whose message the viewer may be told.
    [[nodiscard]] Rights admit(const Hello& hello, CalendarTime now) const;

    /// Refuses the tokens that are issued to this viewer up to that time.
    void revoke(const std::string& viewer, CalendarTime until);

    /// The least time of issue that this viewer's token may have. Safe from any thread.
    [[nodiscard]] CalendarTime earliest_issue(const std::string& viewer) const;

private:
    AdmissionSettings settings_;
    mutable std::mutex mutex_;
    std::map<std::string, CalendarTime> revoked_;
    std::set<std::pair<CalendarTime, std::string>> revoked_in_order_;
};

} // namespace sparkwire
