#include "server/journal.hpp"

#include "shared/text/wording.hpp"
#include "shared/transport/bucket.hpp"

#include <spdlog/spdlog.h>

#include <map>
#include <mutex>

namespace sparkwire {

void journal(spdlog::level::level_enum level, std::string_view event, std::string_view message,
             std::initializer_list<Fact> /*facts*/) {
    static std::mutex mutex;
    static std::map<std::string_view, Bucket> allowances;
    const std::lock_guard lock(mutex);
    if (allowances.try_emplace(event, 1, 20).first->second.take(std::chrono::steady_clock::now())) {
        spdlog::log(level, "{}", printable(message));
    }
}

} // namespace sparkwire
