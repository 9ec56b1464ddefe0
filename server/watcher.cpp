#include "server/watcher.hpp"

#include <spdlog/spdlog.h>

#include <condition_variable>

namespace sparkwire {
namespace {

/// Looking works alike on every system, and on mounted folders, where notifications do not.
constexpr std::chrono::milliseconds look_interval{250};

} // namespace

Watcher::Watcher(Catalogue catalogue, std::function<void(Catalogue)> deliver)
    : catalogue_(std::move(catalogue)), deliver_(std::move(deliver)), stamps_(read_stamps()) {
    const Warnings known = catalogue_.take_warnings();
    said_ = {known.begin(), known.end()};
    thread_ = std::jthread([this](const std::stop_token& stop) {
        std::mutex mutex;
        std::unique_lock lock(mutex);
        while (!std::condition_variable_any().wait_for(lock, stop, look_interval,
                                                       [&] { return stop.stop_requested(); })) {
            look();
        }
    });
}

Watcher::Stamps Watcher::read_stamps() const {
    Stamps stamps;
    for (const std::filesystem::path& path : catalogue_.sources()) {
        std::error_code absent;
        if (const auto time = std::filesystem::last_write_time(path, absent); !absent) {
            stamps[path] = {time, std::filesystem::file_size(path, absent)};
        }
    }
    return stamps;
}

void Watcher::look() {
    Warnings warnings;
    try {
        // Stamps are read first, so that a change during the reload is seen next time.
        if (const Stamps before = std::exchange(stamps_, read_stamps()); before == stamps_) {
            return;
        }
        catalogue_ = catalogue_.reloaded();
        warnings = catalogue_.take_warnings();
        deliver_(catalogue_);
    } catch (const Error& error) {
        warnings = {std::string(error.what()) + "; keeping the effects as they were"};
    }
    for (const std::string& warning : warnings) {
        if (!said_.contains(warning)) {
            spdlog::warn("{}", warning);
        }
    }
    said_ = {warnings.begin(), warnings.end()};
}

} // namespace sparkwire
