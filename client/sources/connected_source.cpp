#include "client/sources/connected_source.hpp"

#include "shared/platform/content.hpp"

namespace sparkwire {
ConnectedSource::ConnectedSource(std::string server, const JoinSettings& settings,
                                 std::unique_ptr<AssetCache> cache)
    : server_(std::move(server)), cache_(std::move(cache)),
      end_(settings, random_connection(), assets_, cache_.get(), make_asset, Clock::now()) {}

void ConnectedSource::throw_fault() const {
    throw Error(server_ + ": " + *end_.fault());
}

void ConnectedSource::await_opening() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return end_.opening() || end_.fault(); });
    if (!end_.opening()) {
        throw_fault();
    }
}

Opening ConnectedSource::opening() const {
    const std::lock_guard lock(mutex_);
    return end_.opening().value_or(Opening());
}

std::optional<Frame> ConnectedSource::next(std::chrono::milliseconds patience) {
    std::unique_lock lock(mutex_);
    std::optional<Frame> frame;
    const auto has_news = [&] {
        frame = end_.take_frame(patience.count() != 0);
        return frame || end_.ended() || end_.fault();
    };
    if (!has_news() && patience.count() != 0) {
        changed_.wait_for(lock, patience, has_news);
    }
    if (!frame && end_.fault()) {
        throw_fault();
    }
    return frame;
}

bool ConnectedSource::ended() const {
    const std::lock_guard lock(mutex_);
    return end_.ended();
}

bool ConnectedSource::has(const Define& define) const {
    const std::lock_guard lock(mutex_);
    return end_.has(define);
}

void ConnectedSource::look(const Viewpoint& viewpoint) {
    const std::lock_guard lock(mutex_);
    end_.look(viewpoint);
}

bool ConnectedSource::covers_viewpoint() const {
    const std::lock_guard lock(mutex_);
    return end_.covers_viewpoint();
}

std::optional<Request> ConnectedSource::served() const {
    const std::lock_guard lock(mutex_);
    return end_.served();
}

std::optional<Link> ConnectedSource::link() const {
    const std::lock_guard lock(mutex_);
    return end_.link(Clock::now());
}

} // namespace sparkwire
