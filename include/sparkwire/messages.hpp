// Where the library's warnings and notices go.
#pragma once

#include <functional>
#include <string_view>

namespace sparkwire {

enum class Severity { debug, info, warning, error };

/// They go to standard error, unless this has been called. `handler` is called on any thread, but one call at
/// a time. Set it before making a server or a viewer.
void set_message_handler(std::function<void(Severity severity, std::string_view message)> handler);

} // namespace sparkwire
