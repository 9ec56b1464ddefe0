// A server that is reached without a socket of our own.
#pragma once

#include "client/view/source.hpp"
#include "sparkwire/line.hpp"

namespace sparkwire {

/// `line` becomes the end that the game feeds and empties. Throws an Error
/// if `size` cannot be used.
std::unique_ptr<Source> connect_by_line(const LineSettings& size, JoinSettings settings,
                                        std::unique_ptr<AssetCache> cache, Line& line);

/// The same for a socket that leads to the server's own port, so that the viewer says who it is. `server` is
/// what messages call it.
std::unique_ptr<Source> connect_by_socket(const std::string& server, const JoinSettings& settings,
                                          Line& line);

/// The server is in this process, so the two ends speak to each other directly.
std::unique_ptr<Source> connect_in_process(Line server_end, JoinSettings settings);

} // namespace sparkwire
