#include "shared/log/writer.hpp"

#include "shared/asset/content.hpp"
#include "shared/text/error.hpp"
#include "shared/timeline/record.hpp"

namespace sparkwire {
namespace {

using Kind = ChunkHeader::Kind;

constexpr std::chrono::milliseconds flush_interval{400};

} // namespace

LogWriter::LogWriter(const Recording& recording) : file_(recording.path, recording.overwrite) {
    Bytes header(log_format::magic.begin(), log_format::magic.end());
    append_u32(header, log_format::version);
    append_u32(header, simulation_version);
    seal(header);
    file_.append(std::move(header));
}

void LogWriter::write(const Frame& frame, const History& history, const Opening& opening,
                      const Assets& assets) {
    if (frame.fresh || !checkpoint_tick_) {
        Frame snapshot = history.snapshot();
        append_markers(frame, snapshot);
        begin_checkpoint(snapshot, history, opening, assets);
    } else {
        chunk_ = chunk_.value_or(ChunkHeader{Kind::frames, frame.tick});
        chunk_->last = frame.tick;
        add(frame, history, assets);
        if (frame.tick - *checkpoint_tick_ >= log_format::checkpoint_seconds * opening.tick_rate) {
            begin_checkpoint(history.snapshot(), history, opening, assets);
        }
    }
    if (chunk_->last - chunk_->first + 1 >= opening.tick_rate ||
        records_.size() >= log_format::full_chunk_bytes ||
        std::chrono::steady_clock::now() - flushed_ >= flush_interval) {
        flush();
    }
}

void LogWriter::begin_checkpoint(const Frame& snapshot, const History& history, const Opening& opening,
                                 const Assets& assets) {
    flush();
    chunk_ = {Kind::checkpoint, snapshot.tick, snapshot.tick};
    checkpoint_tick_ = snapshot.tick;
    defined_.clear();
    add(encode(opening));
    add(snapshot, history, assets);
}

// Effects are small, so each is stored again at its first use after every checkpoint. Damage to one part of a
// log then spoils no other.
void LogWriter::add(const Frame& frame, const History& history, const Assets& assets) {
    Frame stored{.tick = frame.tick, .fresh = frame.fresh};
    for (const Entry& entry : frame.entries) {
        const auto* story = std::get_if<Story>(&entry);
        const Start* start = story != nullptr ? &story->start : std::get_if<Start>(&entry);
        if (start != nullptr && defined_.insert(start->effect).second) {
            const Define& define = history.definitions().at(start->effect)->define;
            add_assets(define, assets);
            stored.entries.emplace_back(define);
        }
    }
    std::ranges::copy_if(frame.entries, std::back_inserter(stored.entries),
                         [](const Entry& entry) { return !std::holds_alternative<Define>(entry); });
    if (stored.fresh || !stored.entries.empty()) {
        const Bytes record = encode(stored);
        if (record.size() > limits::record_bytes || stored.entries.size() > limits::entries_per_frame) {
            throw Error("tick " + std::to_string(frame.tick) + " has more in it than a log can hold");
        }
        add(record);
    }
}

void LogWriter::add_assets(const Define& define, const Assets& assets) {
    add(encode(AssetContent{*assets.find(define.effect)}));
    for (const ContentHash& hash : define.textures) {
        const auto [texture, is_new] = texture_offsets_.try_emplace(hash, file_.size());
        if (is_new) {
            file_.append(pack_chunk(Kind::texture, 0, 0, encode(AssetContent{*assets.find(hash)})));
        }
        add(encode(Pointer{hash, texture->second}));
    }
}

void LogWriter::flush() {
    if (!chunk_) {
        return;
    }
    if (chunk_->kind == Kind::checkpoint) {
        for (const std::uint64_t word : {std::uint64_t{chunk_->first}, file_.size(), file_.size() >> 32}) {
            append_u32(index_, static_cast<std::uint32_t>(word));
        }
    }
    file_.append(pack_chunk(chunk_->kind, chunk_->first, chunk_->last, records_));
    chunk_.reset();
    records_.clear();
    flushed_ = std::chrono::steady_clock::now();
}

void LogWriter::close() {
    flush();
    file_.append(pack_chunk(Kind::end, 0, 0, {}));
    Bytes footer;
    append_u32(footer, static_cast<std::uint32_t>(index_.size() / log_format::index_entry_bytes));
    seal(footer);
    file_.append(std::move(index_));
    file_.append(std::move(footer));
    file_.close();
}

} // namespace sparkwire
