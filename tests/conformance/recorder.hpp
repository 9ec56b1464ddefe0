// Makes the timelines of the conformance suite.
#pragma once

#include "shared/timeline/assets.hpp"

#include <functional>

namespace sparkwire::test {

/// By name, what makes the records of each.
std::map<std::string, std::function<Bytes()>> conformance_recipes();

} // namespace sparkwire::test
