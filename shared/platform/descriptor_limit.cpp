#include "shared/platform/descriptor_limit.hpp"

#ifndef _WIN32
#include <sys/resource.h>
#endif

namespace sparkwire {

std::optional<std::size_t> descriptor_limit() {
#ifndef _WIN32
    if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
        return limit.rlim_cur;
    }
#endif
    return std::nullopt;
}

} // namespace sparkwire
