#include "shared/protocol/wire/viewer_end.hpp"

#include "shared/protocol/wire/hello_parts.hpp"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/text/wording.hpp"
#include "shared/simulation/timeline/footprint.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>

#include <utility>

namespace sparkwire {
namespace {

constexpr std::chrono::milliseconds hello_interval{100};

/// A hole is reported, and assets are asked for again, at most this often. Segments may come far oftener.
constexpr std::chrono::milliseconds hole_interval{10};
constexpr std::chrono::milliseconds asking_interval{50};

/// A server that has nothing but a ping to send, when a tick is this overdue, has paused its timeline.
constexpr double pause_seconds = 0.3;

/// Ticks. A server leaves empty frames out for a keepalive at most, and a viewer must step through each.
constexpr Tick longest_skip = 1'000'000;

/// Requests that go unanswered for so long are forgotten; the viewer is then unsure until the latest is
/// answered.
constexpr std::size_t most_open_requests = 1024;

constexpr std::size_t most_preloaded_textures = 64;

constexpr std::size_t most_remembered_copies = 16;

Request request_for(const Viewpoint& viewpoint, std::uint32_t sequence) {
    return {sequence, viewpoint.location.value_or(WorldLocation()), viewpoint.caps.off,
            viewpoint.caps.byte_rate};
}

bool serves(const Request& request, const Request& wanted, double blocks) {
    return request.off == wanted.off && request.location.world == wanted.location.world &&
           request.location.place.is_within(blocks, wanted.location.place);
}

} // namespace

bool covers(const Request& request, const Viewpoint& viewpoint) {
    return serves(request, request_for(viewpoint, 0), interest_margin);
}

ViewerEnd::ViewerEnd(JoinSettings settings, ConnectionId connection, Assets& assets, AssetCache* cache,
                     MakeAsset make_asset, Instant now)
    : settings_(std::move(settings)), connection_(connection), assets_(assets), cache_(cache),
      make_asset_(make_asset), requests_{request_for(settings_.viewpoint, 1)}, began_(now), heard_(now) {}

void ViewerEnd::look(const Viewpoint& viewpoint) {
    const Request wanted = request_for(viewpoint, requests_.back().sequence + 1);
    const Ack least{
        {{{0, {ByteRange()}}}}, {ContentHash()}, {wanted.sequence, wanted.location, true, 0}, Prompt(), 1, 1};
    if (encode(Datagram{connection_, least}).size() > most_bytes()) {
        throw Error(fmt::format("the name of the world {} is too long for datagrams of {} bytes",
                                quote(wanted.location.world), most_bytes()));
    }
    settings_.viewpoint = viewpoint;
    // Asking early leaves most of the margin to cross before the answer comes.
    if (!serves(requests_.back(), wanted, interest_margin / 4) ||
        wanted.byte_rate != requests_.back().byte_rate) {
        requests_.push_back(wanted);
        joining_.owes_ack = joining_.answered;
    }
    if (requests_.size() > most_open_requests) {
        requests_.pop_front();
    }
}

std::optional<Request> ViewerEnd::served() const {
    return requests_.front().sequence == answered_request_ ? std::optional(requests_.front()) : std::nullopt;
}

bool ViewerEnd::covers_viewpoint() const {
    return requests_.front().sequence == answered_request_ && covers(requests_.front(), settings_.viewpoint);
}

void ViewerEnd::receive(ByteSpan bytes, Instant now) {
    Datagram datagram;
    try {
        datagram = decode_datagram(bytes);
    } catch (const Error&) {
        return; // as good as lost, and so sent again
    }
    if (datagram.connection != connection_ || left_ || fault_ || joining_.broken) {
        return;
    }
    link_.bytes_received += bytes.size() + sealing_bytes;
    if (const auto* bye = std::get_if<Bye>(&datagram.message)) {
        if (bye->version != protocol_version) {
            fault_ = "the server refused: " + version_mismatch(bye->version, protocol_version);
        } else if (bye->welcome == Welcome::now ||
                   (bye->welcome == Welcome::later && settings_.persistent && opening_)) {
            joining_.broken = true;
        } else {
            fault_ = "the server refused: " + printable(bye->reason);
        }
        return;
    }
    heard_ = now;
    joining_.answered = true;
    rejoining_since_.reset();
    const bool is_ping = std::holds_alternative<Ping>(datagram.message);
    if (is_ping && bytes.size() > safe_message_bytes) {
        joining_.probe = static_cast<std::uint16_t>(bytes.size());
        joining_.owes_ack = true;
    } else if (is_ping && joining_.last_tick) {
        // When it goes on, how promptly its earlier frames came will say nothing.
        const double rate = joining_.opening->tick_rate * joining_.opening->speed;
        if (playout_.tick_at(now).value_or(0) - *joining_.last_tick > pause_seconds * rate) {
            playout_ = Playout(rate);
        }
    }
    if (auto* segment = std::get_if<Segment>(&datagram.message)) {
        link_.asset_bytes += segment->stream != Stream::timeline ? bytes.size() + sealing_bytes : 0;
        try {
            receive(std::move(*segment), now);
        } catch (const Error& error) {
            fault_ = std::string("the server's timeline cannot be used: ") + error.what();
        }
    }
}

void ViewerEnd::receive(Segment segment, Instant now) {
    joining_.owes_ack |= segment.prompts;
    joining_.fetched = segment.stream != Stream::timeline ? now : joining_.fetched;
    if (segment.prompts && !segment.repeat) {
        joining_.prompt = {segment.stream, segment.offset};
    }
    Inlet& from = joining_.inlets[static_cast<std::size_t>(segment.stream)];
    if (segment.stream == Stream::timeline) {
        receive_copies(segment);
    }
    if (from.stream.has(segment)) {
        const bool was_overtaken = segment.stream == Stream::timeline && !segment.repeat &&
                                   std::erase(joining_.copied, segment.offset) != 0;
        was_overtaken ? --link_.lost : ++link_.repeats;
    } else {
        ++link_.segments;
        link_.lost += segment.repeat ? 1 : 0;
    }
    if (segment.round_trip.count() != 0) {
        link_.round_trip = std::chrono::duration<double>(segment.round_trip).count();
    }
    from.records.feed(from.stream.receive(std::move(segment)));
    joining_.owes_ack |= from.stream.has_hole() && now - joining_.spoke.value_or(now) >= hole_interval;
    for (std::size_t before = from.records.waiting(); auto record = from.records.next();
         before = from.records.waiting()) {
        std::visit(
            Cases{[&](Frame& frame) { accept(std::move(frame), before - from.records.waiting(), now); },
                  [&](AssetContent& content) { accept(std::move(content)); },
                  [&](Opening& opening) {
                      joining_.opening = opening;
                      opening_ = opening_.value_or(opening);
                      finished_ = false;
                  },
                  [&](Closing) { joining_.closed = true; },
                  [](Pointer&) { throw Error("a record is of a kind that only a log has"); }},
            *record);
    }
}

void ViewerEnd::receive_copies(Segment& carrier) {
    Inlet& timeline = joining_.inlets.front();
    Segment copy{.offset = carrier.offset};
    for (Bytes& bytes : carrier.copies) {
        copy.offset -= static_cast<std::uint32_t>(bytes.size());
        copy.bytes = std::move(bytes);
        if (timeline.stream.has(copy)) {
            continue;
        }
        ++link_.segments;
        ++link_.lost;
        joining_.recovered += static_cast<std::uint32_t>(copy.bytes.size());
        if (joining_.copied.size() == most_remembered_copies) {
            joining_.copied.erase(joining_.copied.begin());
        }
        joining_.copied.push_back(copy.offset);
        timeline.records.feed(timeline.stream.receive(copy));
    }
}

void ViewerEnd::accept(Frame frame, std::size_t bytes, Instant now) {
    if (!joining_.opening || (!frame.fresh && (!joining_.last_tick || frame.tick <= *joining_.last_tick ||
                                               frame.tick - *joining_.last_tick > longest_skip))) {
        throw Error("a frame is out of order");
    }
    joining_.last_tick = link_.newest = frame.tick;
    joining_.fetched = wanted() == 0 ? now : joining_.fetched;
    std::erase_if(frame.entries, [this](const Entry& entry) {
        const auto* define = std::get_if<Define>(&entry);
        const bool is_preload = define != nullptr && define->preload;
        if (is_preload && joining_.preloads.size() < limits::preloads &&
            define->textures.size() <= most_preloaded_textures) {
            std::deque<Define>& preloads = joining_.preloads;
            preloads.insert(define->culling.essential ? preloads.begin() : preloads.end(), *define);
            if (settings_.on_preload) {
                settings_.on_preload(*define);
            }
        }
        return is_preload;
    });
    std::multimap<int, const Entry*, std::greater<>> by_priority;
    for (Entry& entry : frame.entries) {
        if (const auto* define = std::get_if<Define>(&entry); define != nullptr ||
                                                              std::holds_alternative<BlockType>(entry) ||
                                                              std::holds_alternative<MeshPiece>(entry)) {
            hold_assets(entry, assets_);
            by_priority.emplace(define != nullptr ? define->culling.precedence() : CullingSettings().priority,
                                &entry);
        }
    }
    for (const auto& [priority, entry] : by_priority) {
        want(*entry, joining_.wanted);
    }
    preload();
    if (frame.fresh) {
        playout_ = Playout(joining_.opening->tick_rate * joining_.opening->speed);
        ++waiting_fresh_;
    }
    playout_.observe(frame.tick, now);
    bytes += sizeof(Waiting) + footprint(frame);
    const std::optional<Opening> opening = frame.fresh ? joining_.opening : std::nullopt;
    waiting_.push_back({std::move(frame), opening, bytes});
    waiting_bytes_ += bytes;
    // Nobody is taking the frames, so they will be better served by the present.
    joining_.broken =
        joining_.broken || (waiting_bytes_ > limits::viewer_backlog_bytes && waiting_.size() > 1);
}

void ViewerEnd::want(const Entry& entry, std::set<ContentHash>& wanted) {
    const auto* define = std::get_if<Define>(&entry);
    for (const ContentHash& hash : assets_named(entry)) {
        if (assets_.find(hash)) {
            continue;
        }
        if (wanted.size() == limits::effects) {
            throw Error(
                fmt::format("it names over {} effects and textures that have yet to come", limits::effects));
        }
        if (is_fetching(hash)) {
            wanted.insert(hash);
            continue;
        }
        if (cache_ != nullptr && define != nullptr) {
            cache_->expect(*std::exchange(define, nullptr), joining_.opening->tick_rate);
        }
        if (cache_ != nullptr && std::holds_alternative<MeshPiece>(entry)) {
            cache_->expect_piece(hash);
        }
        wanted.insert(hash);
        (cache_ != nullptr && cache_->is_searching_for(hash) ? joining_.searched : joining_.unsought)
            .push_back(hash);
        search_cache();
    }
}

void ViewerEnd::search_cache() {
    if (cache_ != nullptr && cache_->is_busy()) {
        return;
    }
    for (const ContentHash& hash : std::exchange(joining_.unsought, {})) {
        if (const std::optional<Asset> cached = cache_ != nullptr ? cache_->find(hash) : std::nullopt) {
            assets_.insert(*cached);
            joining_.wanted.erase(hash);
            joining_.preloading.erase(hash);
        } else {
            joining_.asking.insert(joining_.asking.begin() + static_cast<std::ptrdiff_t>(joining_.unasked++),
                                   hash);
            joining_.owes_ack = true;
        }
    }
}

void ViewerEnd::resume_search() try {
    std::erase_if(joining_.searched, [this](const ContentHash& hash) {
        const bool has_ended = !cache_->is_searching_for(hash);
        if (has_ended) {
            joining_.unsought.push_back(hash);
        }
        return has_ended;
    });
    if (!joining_.unsought.empty()) {
        search_cache();
        preload();
    }
} catch (const Error& error) {
    fault_ = std::string("the server's timeline cannot be used: ") + error.what();
}

// Essential ones at once. Others a few at a time, so that what is needed now has little to wait behind. More
// than the cache holds would only push out the first.
void ViewerEnd::preload() {
    const bool is_idle = wanted() == 0 && joining_.preloading.empty();
    const auto is_due = [&](const Define& define) {
        return define.culling.essential || (is_idle && joining_.preloading.size() < wanted_per_ack);
    };
    for (std::deque<Define>& waiting = joining_.preloads; !waiting.empty() && is_due(waiting.front());
         waiting.pop_front()) {
        if (joining_.fetched_bytes < limits::cached_asset_bytes) {
            want(waiting.front(), joining_.preloading);
        }
    }
}

void ViewerEnd::accept(AssetContent content) {
    const Asset asset = make_asset_(std::move(content.bytes));
    // An overtaken acknowledgement can have one sent twice.
    if (joining_.wanted.erase(asset.hash) + joining_.preloading.erase(asset.hash) == 0 &&
        !assets_.find(asset.hash)) {
        throw Error("an asset is not one that was asked for");
    }
    joining_.fetched_bytes += asset.bytes->size();
    assets_.insert(asset);
    if (cache_ != nullptr) {
        cache_->store(asset);
    }
    preload();
}

bool ViewerEnd::has(const Define& define) const {
    const auto is_here = [this](const ContentHash& hash) { return assets_.find(hash) != nullptr; };
    return is_here(define.effect) &&
           (!settings_.needs_textures || std::ranges::all_of(define.textures, is_here));
}

bool ViewerEnd::is_whole(const Frame& frame) const {
    return std::ranges::all_of(frame.entries, [this](const Entry& entry) {
        const auto* define = std::get_if<Define>(&entry);
        const auto* type = std::get_if<BlockType>(&entry);
        const auto* piece = std::get_if<MeshPiece>(&entry);
        return (define == nullptr || has(*define)) &&
               (piece == nullptr || piece->is_forgotten || assets_.find(piece->hash)) &&
               (type == nullptr || !type->texture || !settings_.needs_textures ||
                assets_.find(*type->texture));
    });
}

std::optional<Frame> ViewerEnd::take_frame(bool whole) {
    resume_search();
    if (waiting_.empty()) {
        return std::nullopt;
    }
    Waiting& front = waiting_.front();
    if (!front.frame.fresh && front.frame.tick != next_tick_) {
        return Frame{next_tick_++};
    }
    // The first picture after a join has every effect that the viewer can make for itself.
    if ((whole && !is_whole(front.frame)) || (front.frame.fresh && !joining_.unsought.empty())) {
        return std::nullopt;
    }
    Frame frame = std::move(front.frame);
    if (frame.fresh) {
        opening_ = front.opening;
        --waiting_fresh_;
    }
    waiting_bytes_ -= front.bytes;
    waiting_.pop_front();
    next_tick_ = frame.tick + 1;
    answered_request_ = frame.request != 0 ? frame.request : answered_request_;
    while (requests_.size() > 1 && requests_.front().sequence < answered_request_) {
        requests_.pop_front();
    }
    return frame;
}

void ViewerEnd::rejoin(Instant now, const Send& send) {
    if (joining_.answered) {
        leave(send);
    }
    // The assets that some frames wait for will never come now, so those ticks become part of the gap.
    const bool too_many = waiting_bytes_ > limits::viewer_backlog_bytes;
    const auto lost =
        std::ranges::find_if(waiting_, [&](const Waiting& w) { return too_many || !is_whole(w.frame); });
    std::for_each(lost, waiting_.end(), [this](const Waiting& w) {
        waiting_bytes_ -= w.bytes;
        waiting_fresh_ -= w.frame.fresh ? 1 : 0;
    });
    waiting_.erase(lost, waiting_.end());
    link_.rejoins += joining_.answered ? 1 : 0;
    joining_ = {.spoke = joining_.answered ? std::nullopt : std::optional(now)};
    ++connection_;
    rejoining_since_ = rejoining_since_.value_or(now);
}

void ViewerEnd::notice_trouble(Instant now) {
    if (!opening_ && settings_.line_bytes) {
        joining_.broken = joining_.broken || (joining_.answered && now - heard_ > longest_wait);
    } else if (!opening_ && now - heard_ > longest_wait) {
        fault_ = fmt::format("no server answered within {} seconds", longest_wait.count());
    } else if (!opening_ && now - began_ > std::chrono::seconds(limits::rejoin_seconds)) {
        fault_ = fmt::format("the server answers, but did not let this viewer in within {} seconds",
                             limits::rejoin_seconds);
    } else if (!settings_.persistent &&
               now - rejoining_since_.value_or(now) > std::chrono::seconds(limits::rejoin_seconds)) {
        fault_ =
            fmt::format("the server was lost, and none answered within {} seconds", limits::rejoin_seconds);
    } else if (wanted() != 0 && now - joining_.fetched > std::chrono::seconds(limits::asset_wait_seconds)) {
        fault_ = fmt::format("the server sent none of an effect or a texture that it named for {} seconds",
                             limits::asset_wait_seconds);
    } else if (joining_.closed && wanted() == 0) {
        finished_ = true;
        joining_.broken = true;
    } else if (joining_.answered && now - heard_ > longest_wait) {
        joining_.broken = true;
    }
}

void ViewerEnd::poll(Instant now, const Send& send) {
    if (left_) {
        return;
    }
    resume_search();
    if (!fault_) {
        notice_trouble(now);
    }
    if (fault_ || (finished_ && !settings_.persistent)) {
        left_ = true;
        leave(send);
        return;
    }
    if (joining_.broken) {
        rejoin(now, send);
    }
    if (joining_.owes_ack || !joining_.spoke ||
        now - *joining_.spoke >= (joining_.answered ? keepalive : hello_interval)) {
        joining_.spoke = now;
        joining_.owes_ack = false;
        joining_.answered ? send_ack(now, send) : send_hello(send);
    }
    while (joining_.unasked != 0 && extra_acks_.take(now)) {
        send_ack(now, send);
    }
}

void ViewerEnd::send_hello(const Send& send) try {
    std::ranges::for_each(encode_hello(connection_, hello(), most_bytes()), send);
} catch (const Error& error) {
    fail(error.what());
}

Hello ViewerEnd::hello() const {
    if (settings_.line_bytes) {
        return {.request = requests_.back(), .returning = opening_.has_value()};
    }
    if (!settings_.token) {
        return {protocol_version, settings_.viewpoint.viewer, requests_.back()};
    }
    std::string token = settings_.token();
    if (token.size() > limits::token_bytes) {
        throw Error(fmt::format("the token is over {} bytes long", limits::token_bytes));
    }
    if (std::ranges::count(token, '.') != 2) { // it may be the key
        throw Error("the token is not a JWT, so it was not sent");
    }
    return {protocol_version, "", requests_.back(), std::move(token), opening_.has_value()};
}

void ViewerEnd::send_ack(Instant now, const Send& send) {
    Ack ack{.request = requests_.back(),
            .prompt = std::exchange(joining_.prompt, std::nullopt),
            .probe = std::exchange(joining_.probe, 0),
            .recovered = joining_.recovered};
    std::ranges::transform(joining_.inlets, ack.receipts.begin(),
                           [](const Inlet& inlet) { return inlet.stream.receipt(); });
    // While any is wanted, every `Ack` has one, or else a server whose timeline has ended would let go.
    const bool asks_for_many = joining_.unasked != 0 || now - joining_.asked >= asking_interval;
    joining_.asked = asks_for_many ? now : joining_.asked;
    std::deque<ContentHash>& asking = joining_.asking;
    for (auto hash = asking.begin();
         hash != asking.end() && ack.wanted.size() < (asks_for_many ? wanted_per_ack : 1);) {
        if (is_fetching(*hash)) {
            ack.wanted.push_back(*hash++);
        } else {
            joining_.unasked -= ack.wanted.size() < joining_.unasked ? 1 : 0;
            hash = asking.erase(hash);
        }
    }
    // An `Ack` that wants nothing gives up the right to ask, so one that cannot tell yet wants a hash of 0.
    const bool is_undecided = ack.wanted.empty() && !(joining_.unsought.empty() && joining_.searched.empty());
    if (is_undecided) {
        ack.wanted.emplace_back();
    }
    shorten(ack, most_bytes());
    const std::span asked = std::span(ack.wanted).subspan(is_undecided ? 1 : 0);
    for (const ContentHash& hash : asked) {
        asking.pop_front();
        asking.push_back(hash);
    }
    joining_.unasked -= std::min(joining_.unasked, asked.size());
    send(encode(Datagram{connection_, std::move(ack)}));
}

std::size_t ViewerEnd::most_bytes() const {
    return std::min(settings_.line_bytes.value_or(safe_message_bytes), safe_message_bytes);
}

void ViewerEnd::leave(const Send& send) const {
    for (int copy = 0; copy < bye_copies; ++copy) {
        send(encode(Datagram{connection_, Bye{}}));
    }
}

Link ViewerEnd::link(Instant now) const {
    Link link = link_;
    link.connected = joining_.answered && !left_;
    link.interrupted = waiting_fresh_ != 0;
    link.playout = playout_.tick_at(now);
    link.delay = playout_.delay();
    return link;
}

} // namespace sparkwire
