// The game's end of the control port, as "sparkwire send" needs it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace sparkwire {

struct SenderSettings {
    /// HOST:PORT, on loopback. Without one, that of this user's only server.
    std::optional<std::string> address;
    /// Without one, that in the server's secret file.
    std::optional<std::string> secret;
    std::optional<std::string> game;
    /// Ask for notices, and stay until the server closes.
    bool notices = false;
    /// Without any, the lines of standard input are sent.
    std::vector<std::string> commands;
};

/// Sends without waiting for answers, and gives them to `show` as they come, in whole lines. Returns how many
/// were refusals. Throws an Error if the server cannot be reached, refuses the secret or leaves a line
/// unanswered.
std::size_t send_commands(const SenderSettings& settings, const std::function<void(std::string_view)>& show);

} // namespace sparkwire
