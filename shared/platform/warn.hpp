// Gives the user a warning, for a file that has no other need of spdlog.
#pragma once

#include <string>

namespace sparkwire {

void warn(const std::string& warning);

} // namespace sparkwire
