#include "client/source/connected_source.hpp"

#include "client/source/calling.hpp"
#include "client/source/disk_cache.hpp"
#include "shared/asset/content.hpp"
#include "shared/catalogue/builtin.hpp"

namespace sparkwire {
namespace {

/// Most effects use the built-in textures, which are far larger than they are and which every viewer has.
class OwnAssets : public AssetCache {
public:
    OwnAssets() {
        for (const BuiltinFile& file : builtin_files()) {
            if (file.path.ends_with(".png")) {
                builtin_.insert(make_asset({file.content.begin(), file.content.end()}));
            }
        }
        if (const std::optional<std::filesystem::path> folder = DiskCache::default_folder()) {
            disk_.emplace(*folder, limits::cache_bytes);
        }
    }

    [[nodiscard]] std::optional<Asset> find(const ContentHash& hash) const override {
        if (SharedBytes bytes = builtin_.find(hash)) {
            return Asset{hash, std::move(bytes)};
        }
        return disk_ ? disk_->find(hash) : std::nullopt;
    }

    void store(const Asset& asset) override {
        if (disk_) {
            disk_->store(asset);
        }
    }

private:
    Assets builtin_;
    std::optional<DiskCache> disk_;
};

} // namespace

std::unique_ptr<AssetCache> default_cache() {
    return std::make_unique<OwnAssets>();
}

ConnectedSource::ConnectedSource(std::string server, const JoinSettings& settings,
                                 std::unique_ptr<AssetCache> cache)
    : server_(std::move(server)), cache_(std::move(cache)),
      end_(settings, random_connection(), assets_, cache_.get(), Clock::now()) {}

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

std::optional<Link> ConnectedSource::link() const {
    const std::lock_guard lock(mutex_);
    return end_.link(Clock::now());
}

} // namespace sparkwire
