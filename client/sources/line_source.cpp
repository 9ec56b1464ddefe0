// There is no thread here. A line's viewer speaks when the game asks for its datagrams, and one in the
// server's process answers on the server's thread, so that it stays connected while the game is paused.
#include "client/sources/line_source.hpp"

#include "client/sources/connected_source.hpp"
#include "shared/protocol/wire/line_end.hpp"

namespace sparkwire {
namespace {

class LineSource : public ConnectedSource {
public:
    using ConnectedSource::ConnectedSource;

    void receive(ByteSpan datagram) {
        const std::lock_guard lock(mutex_);
        end_.receive(datagram, Clock::now());
        changed_.notify_all();
    }

    void poll(const Send& send) {
        const std::lock_guard lock(mutex_);
        end_.poll(Clock::now(), send);
    }
};

/// A game may move its viewer's line elsewhere, and keep that for longer.
struct SourceHandle {
    std::mutex mutex;
    LineSource* source = nullptr;
};

class CarriedSource : public LineSource {
public:
    CarriedSource(const std::string& server, const JoinSettings& settings, std::unique_ptr<AssetCache> cache,
                  std::shared_ptr<SourceHandle> source_handle)
        : LineSource(server, settings, std::move(cache)), source_handle_(std::move(source_handle)) {
        source_handle_->source = this;
    }

    ~CarriedSource() override {
        const std::lock_guard lock(source_handle_->mutex);
        source_handle_->source = nullptr;
    }

private:
    std::shared_ptr<SourceHandle> source_handle_;
};

class ViewerLine : public LineEnd {
public:
    using LineEnd::LineEnd;

    const std::shared_ptr<SourceHandle> source_handle = std::make_shared<SourceHandle>();

    void receive(ByteSpan datagram) override {
        const std::lock_guard lock(source_handle->mutex);
        if (source_handle->source != nullptr) {
            source_handle->source->receive(datagram);
            speak(); // each acknowledgement times a round trip
        }
    }

    void poll() override {
        const std::lock_guard lock(source_handle->mutex);
        if (source_handle->source != nullptr) {
            speak();
        }
    }

private:
    void speak() {
        source_handle->source->poll([this](ByteSpan datagram) { outbox->put(datagram); });
    }
};

/// Nothing need be fetched, so no effect is late the first time that it plays.
class ServersAssets : public AssetCache {
public:
    explicit ServersAssets(const LineEnd& server_end) : server_end_(server_end) {}

    [[nodiscard]] std::optional<Asset> find(const ContentHash& hash) const override {
        const SharedBytes bytes = server_end_.asset(hash);
        return bytes ? std::optional(Asset{hash, bytes}) : std::nullopt;
    }

    void store(const Asset& /*asset*/) override {}

private:
    const LineEnd& server_end_;
};

class InProcessSource : public LineSource {
public:
    InProcessSource(Line server_end, const JoinSettings& settings)
        : LineSource("the server", settings, std::make_unique<ServersAssets>(server_end.end())),
          server_end_(std::move(server_end)) {
        server_end_.end().outbox->divert([this](ByteSpan datagram) {
            receive(datagram);
            poll(send_);
        });
        poll(send_);
    }

    ~InProcessSource() override { outbox_->divert({}); }

    std::optional<Frame> next(std::chrono::milliseconds patience) override {
        poll(send_);
        return LineSource::next(patience);
    }

private:
    Line server_end_;
    std::shared_ptr<Outbox> outbox_ = server_end_.end().outbox;
    Send send_ = [this](ByteSpan datagram) { server_end_.receive(datagram); };
};

} // namespace

std::unique_ptr<Source> connect_by_line(const LineSettings& size, JoinSettings settings,
                                        std::unique_ptr<AssetCache> cache, Line& line) {
    auto end = std::make_unique<ViewerLine>(size);
    settings.line_bytes = end->datagram_bytes;
    auto source =
        std::make_unique<CarriedSource>("the server", settings, std::move(cache), end->source_handle);
    line = Line(std::move(end));
    return source;
}

std::unique_ptr<Source> connect_by_socket(const std::string& server, const JoinSettings& settings,
                                          Line& line) {
    auto end = std::make_unique<ViewerLine>(LineSettings());
    auto source = std::make_unique<CarriedSource>(server, settings, nullptr, end->source_handle);
    line = Line(std::move(end));
    return source;
}

std::unique_ptr<Source> connect_in_process(Line server_end, JoinSettings settings) {
    settings.line_bytes = server_end.end().datagram_bytes;
    return std::make_unique<InProcessSource>(std::move(server_end), settings);
}

} // namespace sparkwire
