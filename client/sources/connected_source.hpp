// A source that is a server, however its datagrams travel.
#pragma once

#include "client/view/source.hpp"

#include <condition_variable>

namespace sparkwire {

/// It cannot be guessed.
ConnectionId random_connection();

/// Safe from any thread.
class ConnectedSource : public Source {
public:
    /// `server` is what messages call it. `cache` may be null.
    ConnectedSource(std::string server, const JoinSettings& settings, std::unique_ptr<AssetCache> cache);

    /// Throws an Error if the server refuses, or does not answer.
    void await_opening();

    /// Until the server has answered, that of no timeline.
    [[nodiscard]] Opening opening() const override;

    [[nodiscard]] const Assets& assets() const override { return assets_; }
    std::optional<Frame> next(std::chrono::milliseconds patience) override;
    [[nodiscard]] bool ended() const override;
    [[nodiscard]] bool has(const Define& define) const override;
    void look(const Viewpoint& viewpoint) override;
    [[nodiscard]] bool covers_viewpoint() const override;
    [[nodiscard]] std::optional<Request> served() const override;
    [[nodiscard]] std::optional<Link> link() const override;

private:
    [[noreturn]] void throw_fault() const;

    std::string server_;
    Assets assets_;
    std::unique_ptr<AssetCache> cache_;

protected:
    using Clock = std::chrono::steady_clock;

    mutable std::mutex mutex_; ///< guards `end_`
    std::condition_variable changed_;
    ViewerEnd end_;
};

} // namespace sparkwire
