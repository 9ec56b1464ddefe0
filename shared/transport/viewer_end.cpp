#include "shared/transport/viewer_end.hpp"

#include "shared/asset/content.hpp"
#include "shared/text/error.hpp"
#include "shared/text/limits.hpp"
#include "shared/text/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace sparkwire {
namespace {

constexpr std::chrono::seconds longest_wait_for_answer{5};
constexpr std::chrono::milliseconds hello_interval{100};

} // namespace

ViewerEnd::ViewerEnd(ConnectionId connection, Assets& assets, AssetCache* cache, Instant now)
    : connection_(connection), assets_(assets), cache_(cache), heard_(now) {}

void ViewerEnd::receive(ByteSpan bytes, Instant now) {
    Datagram datagram;
    try {
        datagram = decode_datagram(bytes);
    } catch (const Error&) {
        return; // as good as lost, and so sent again
    }
    if (datagram.connection != connection_ || fault_ || complete()) {
        return;
    }
    heard_ = now;
    answered_ = true;
    link_.bytes_received += bytes.size();
    if (const auto* bye = std::get_if<Bye>(&datagram.message)) {
        fault_ = "the server closed the connection: " + printable(bye->reason);
    } else if (auto* segment = std::get_if<Segment>(&datagram.message)) {
        link_.asset_bytes += segment->stream == Stream::assets ? bytes.size() : 0;
        try {
            receive(std::move(*segment));
        } catch (const Error& error) {
            fault_ = std::string("the server's timeline cannot be used: ") + error.what();
        }
    }
}

void ViewerEnd::receive(Segment segment) {
    owes_ack_ = true;
    Inlet& from = inlet(segment.stream);
    from.records.feed(from.stream.receive(std::move(segment)));
    for (std::size_t before = from.records.waiting(); auto record = from.records.next();
         before = from.records.waiting()) {
        if (auto* frame = std::get_if<Frame>(&*record)) {
            accept(std::move(*frame), before - from.records.waiting());
        } else if (auto* content = std::get_if<AssetContent>(&*record)) {
            accept(std::move(*content));
        } else if (const auto* opening = std::get_if<Opening>(&*record)) {
            accept(*opening);
        } else if (opening_) {
            closed_ = true;
        } else {
            throw Error("it closes before it opens");
        }
    }
}

void ViewerEnd::accept(Opening opening) {
    if (std::exchange(opening_, opening)) {
        throw Error("it opens twice");
    }
}

void ViewerEnd::accept(Frame frame, std::size_t bytes) {
    if (!opening_) {
        throw Error("a frame comes before its opening");
    }
    waiting_bytes_ += bytes;
    if (waiting_bytes_ > limits::backlog_bytes) {
        throw Error(fmt::format("this viewer is {} MiB behind it", limits::backlog_bytes / limits::mebibyte));
    }
    for (const ContentHash& hash : assets_of(frame)) {
        if (assets_.find(hash) || wanted_.contains(hash)) {
            continue;
        }
        if (const std::optional<Asset> cached = cache_ != nullptr ? cache_->find(hash) : std::nullopt) {
            assets_.insert(*cached);
        } else {
            wanted_.insert(hash);
        }
    }
    link_.newest_tick = frame.tick;
    frames_.push_back({std::move(frame), bytes});
}

void ViewerEnd::accept(AssetContent content) {
    const Asset asset = make_asset(std::move(content.bytes));
    if (!wanted_.contains(asset.hash)) {
        throw Error("an asset is not one that was asked for");
    }
    assets_.insert(asset);
    wanted_.erase(asset.hash);
    if (cache_ != nullptr) {
        cache_->store(asset);
    }
}

std::optional<Frame> ViewerEnd::take_frame() {
    const auto is_wanted = [this](const ContentHash& hash) { return wanted_.contains(hash); };
    if (frames_.empty() ||
        (!wanted_.empty() && std::ranges::any_of(assets_of(frames_.front().frame), is_wanted))) {
        return std::nullopt;
    }
    Waiting front = std::move(frames_.front());
    frames_.pop_front();
    waiting_bytes_ -= front.bytes;
    return std::move(front.frame);
}

void ViewerEnd::poll(Instant now, const Send& send) {
    const std::chrono::seconds patience = answered_ ? longest_silence : longest_wait_for_answer;
    if (!fault_ && !complete() && now - heard_ > patience) {
        fault_ = fmt::format("{} {} seconds",
                             answered_ ? "the server has been silent for" : "no server answered within",
                             patience.count());
    }
    if (fault_ || complete()) {
        leave(send);
        return;
    }
    if (!owes_ack_ && spoke_ && now - *spoke_ < (answered_ ? keepalive : hello_interval)) {
        return;
    }
    spoke_ = now;
    owes_ack_ = false;
    Ack ack{inlet(Stream::timeline).stream.receipt(), inlet(Stream::assets).stream.receipt()};
    std::copy_n(wanted_.begin(), std::min(wanted_.size(), wanted_per_ack), std::back_inserter(ack.wanted));
    send(encode(Datagram{connection_, answered_ ? Message(std::move(ack)) : Hello{}}));
}

void ViewerEnd::leave(const Send& send) {
    for (int copy = 0; !left_ && copy < bye_copies; ++copy) {
        send(encode(Datagram{connection_, Bye{}}));
    }
    left_ = true;
}

} // namespace sparkwire
