#include "shared/protocol/log/reader.hpp"

#include <fmt/core.h>

namespace sparkwire {

using ChunkKind = ChunkHeader::Kind;

LogReader::LogReader(ChunkReader file, MakeAsset make_asset, OnDamage on_damage)
    : file_(std::move(file)), make_asset_(make_asset), on_damage_(std::move(on_damage)) {
    open_chunk(); // for the opening
}

std::optional<Frame> LogReader::next() {
    if (!in_chunk_ && !open_chunk()) {
        return std::nullopt;
    }
    if (!pending_) {
        pending_ = next_record();
    }
    const Tick tick = tick_ ? *tick_ + 1 : chunk_.header.first;
    Frame frame{tick};
    if (pending_ && pending_->tick <= tick) {
        frame = *std::exchange(pending_, std::nullopt);
    }
    if (frame.tick != tick || frame.fresh != !tick_) {
        throw Error(where(), fmt::format("the chunk at byte {} has its frames out of order", chunk_.offset));
    }
    tick_ = tick;
    in_chunk_ = tick < chunk_.header.last;
    return frame;
}

bool LogReader::open_chunk() {
    while (!closed_ && !in_chunk_) {
        const std::uint64_t size = file_.size();
        const std::optional<ChunkReader::Found> chunk = file_.chunk_at(offset_);
        if (chunk ? chunk->end() > size : offset_ + ChunkHeader::bytes > size) {
            break; // it is being written, or never was
        }
        if (chunk && chunk->header.kind == ChunkKind::end) {
            closed_ = true;
        } else if (chunk && (chunk->header.kind == ChunkKind::asset || take_chunk(*chunk))) {
            offset_ = chunk->end();
        } else {
            if (!damaged_at_) {
                damaged_at_ = offset_;
                lost_from_ = tick_ ? *tick_ + 1 : lost_from_;
            }
            const auto next = file_.search(chunk ? chunk->end() : offset_ + 1);
            offset_ = next ? next->offset : size;
        }
    }
    if (damaged_at_) {
        report_lost_ticks(!in_chunk_ ? std::nullopt
                                     : std::optional(tick_ ? *tick_ + 1 : chunk_.header.first));
    }
    return in_chunk_;
}

bool LogReader::take_chunk(const ChunkReader::Found& chunk) {
    const ChunkHeader& header = chunk.header;
    const bool carries_on = tick_ && header.first == *tick_ + (header.kind == ChunkKind::frames ? 1 : 0);
    const bool begins_afresh =
        header.kind == ChunkKind::checkpoint && header.first >= (tick_ ? *tick_ + 1 : lost_from_);
    const std::optional<Bytes> records = carries_on || begins_afresh ? file_.records_of(chunk) : std::nullopt;
    if (!records) {
        return false;
    }
    chunk_ = chunk;
    records_ = {};
    records_.feed(*records);
    pending_ = next_record();
    if (!carries_on) {
        tick_.reset();
    } else if (header.kind == ChunkKind::checkpoint) {
        pending_.reset(); // it only repeats the state that playing has reached
    }
    in_chunk_ = tick_ < header.last;
    return true;
}

void LogReader::report_lost_ticks(std::optional<Tick> resumed) {
    const std::string cost = !resumed ? fmt::format("any ticks from {} on are lost", lost_from_)
                             : *resumed > lost_from_
                                 ? fmt::format("ticks {} to {} are lost", lost_from_, *resumed - 1)
                                 : "no tick is lost";
    report_damage(fmt::format("the chunk at byte {} is damaged; {}", *damaged_at_, cost));
    damaged_at_.reset();
}

void LogReader::report_damage(const std::string& cause) {
    damaged_ = true;
    on_damage_(where().describe(cause));
}

std::optional<Frame> LogReader::next_record() try {
    while (std::optional<Record> record = records_.next()) {
        if (auto* frame = std::get_if<Frame>(&*record)) {
            for (Entry& entry : frame->entries) {
                if (auto* define = std::get_if<Define>(&entry)) {
                    std::erase_if(define->textures,
                                  [this](const ContentHash& hash) { return !assets_.find(hash); });
                } else if (auto* type = std::get_if<BlockType>(&entry);
                           type != nullptr && type->texture && !assets_.find(*type->texture)) {
                    type->texture.reset();
                }
                hold_assets(entry, assets_);
            }
            unnamed_ = {};
            return std::move(*frame);
        }
        std::visit(Cases{[this](Opening& opening) { opening_ = std::move(opening); },
                         [this](AssetContent& content) {
                             unnamed_.add(assets_.insert(make_asset_(std::move(content.bytes))));
                         },
                         [this](Pointer& pointer) { fetch(pointer); }, [](auto& /*other*/) {}},
                   *record);
    }
    return std::nullopt;
} catch (const Error& error) {
    throw Error(where(), fmt::format("the chunk at byte {} cannot be used: {}", chunk_.offset, error.what()));
}

void LogReader::fetch(const Pointer& pointer) {
    unnamed_.add(assets_.hold({&pointer.hash, 1}));
    if (assets_.find(pointer.hash) || lost_textures_.contains(pointer.hash)) {
        return;
    }
    const std::optional<ChunkReader::Found> chunk = file_.chunk_at(pointer.offset);
    RecordReader records;
    records.feed((chunk ? file_.records_of(*chunk) : std::nullopt).value_or(Bytes()));
    if (std::optional<Record> record = records.next();
        record && std::holds_alternative<AssetContent>(*record)) {
        assets_.insert(make_asset_(std::move(std::get<AssetContent>(*record).bytes)));
    }
    if (!assets_.find(pointer.hash)) {
        lost_textures_.insert(pointer.hash);
        report_damage(fmt::format("the texture or mesh at byte {} is damaged, so a texture is drawn white, "
                                  "and what could touch a mesh is hidden; no tick is lost",
                                  pointer.offset));
    }
}

std::optional<Tick> LogReader::last_tick() {
    std::vector<ChunkReader::Found> chunks = file_.chunks();
    std::erase_if(chunks,
                  [](const ChunkReader::Found& chunk) { return chunk.header.kind == ChunkKind::asset; });
    return chunks.empty() ? std::nullopt : std::optional(chunks.back().header.last);
}

bool LogReader::skip_to(Tick tick) {
    const std::optional<ChunkReader::Found> checkpoint = file_.checkpoint_for(tick);
    if (tick_ && *tick_ <= tick && (!checkpoint || checkpoint->header.first <= *tick_)) {
        return false;
    }
    offset_ = checkpoint ? checkpoint->offset : log_format::header_bytes;
    lost_from_ = checkpoint ? checkpoint->header.first : 0;
    tick_.reset();
    in_chunk_ = false;
    closed_ = false;
    return true;
}

} // namespace sparkwire
