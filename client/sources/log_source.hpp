// A source that is a log, wherever its bytes are kept.
#pragma once

#include "client/view/source.hpp"
#include "shared/protocol/log/reader.hpp"

namespace sparkwire {

/// Begins a reading of the log. Throws an Error if it is not one.
using OpenLog = std::function<LogReader()>;

/// With `follow`, it waits for more at the end of a log that is unfinished.
std::unique_ptr<Source> play_log(OpenLog open, bool follow);

} // namespace sparkwire
