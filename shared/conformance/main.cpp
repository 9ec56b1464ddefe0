// sparkwire-selftest: `sparkwire selftest` with only the simulation library, for any platform.
#include "shared/conformance/suite.hpp"

#include <cstdio>

int main() try { return sparkwire::run_selftest(); } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
