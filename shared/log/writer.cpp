#include "shared/log/writer.hpp"

#include "shared/asset/content.hpp"
#include "shared/timeline/record.hpp"
#include "sparkwire/error.hpp"

namespace sparkwire {
namespace {

using ChunkKind = ChunkHeader::Kind;

constexpr std::chrono::milliseconds flush_interval{400};

/// A checkpoint that is n times this size puts the next off n times as long, so a large world is not stored
/// over and over.
constexpr std::size_t usual_checkpoint_bytes = limits::mebibyte;

std::optional<EffectNumber> effect_used(const Entry& entry) {
    using Used = std::optional<EffectNumber>;
    return std::visit(
        Cases{[](const Define& define) -> Used { return define.number; },
              [](const Start& start) -> Used { return start.effect; },
              [](const Story& story) -> Used { return story.start.effect; },
              [](const BlockType& type) { return type.ambient ? Used(type.ambient->effect) : Used(); },
              [](const auto& /*other*/) { return Used(); }},
        entry);
}

} // namespace

LogWriter::LogWriter(const Recording& recording) : file_(recording) {
    Bytes header(log_format::magic.begin(), log_format::magic.end());
    append_u32(header, log_format::version);
    append_u32(header, simulation_version);
    seal(header);
    file_.append(std::move(header));
}

void LogWriter::write(const Frame& frame, const History& history, const Opening& opening,
                      const Assets& assets) {
    if (frame.fresh || !next_checkpoint_) {
        Frame snapshot = history.snapshot();
        append_markers(frame, snapshot);
        begin_checkpoint(snapshot, history, opening, assets);
    } else {
        chunk_ = chunk_.value_or(ChunkHeader{ChunkKind::frames, frame.tick});
        chunk_->last = frame.tick;
        add(frame, history, assets);
        if (owes_checkpoint(frame.tick)) {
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
    chunk_ = {ChunkKind::checkpoint, snapshot.tick, snapshot.tick};

    defined_.clear();
    add(encode(opening));
    add(snapshot, history, assets);
    const auto intervals =
        static_cast<Tick>(std::max<std::size_t>(records_.size() / usual_checkpoint_bytes, 1));
    next_checkpoint_ = snapshot.tick + intervals * log_format::checkpoint_seconds * opening.tick_rate;
}

// Effects are small, so each is stored again at its first use after every checkpoint. Damage to one part of a
// log then spoils no other.
void LogWriter::add(const Frame& frame, const History& history, const Assets& assets) {
    Frame stored{.tick = frame.tick, .fresh = frame.fresh, .memory = frame.memory};
    for (const Entry& entry : frame.entries) {
        const std::optional<EffectNumber> effect = effect_used(entry);
        if (const Definition* used = effect ? history.definitions().find(*effect) : nullptr;
            used != nullptr && defined_.insert(*effect).second) {
            add(encode(AssetContent{*assets.find(used->define.effect)}));
            for (const ContentHash& hash : used->define.textures) {
                add_texture(hash, assets);
            }
            stored.entries.emplace_back(used->define);
        }
        if (const auto* type = std::get_if<BlockType>(&entry); type != nullptr && type->texture) {
            add_texture(*type->texture, assets);
        }
    }
    std::ranges::copy_if(frame.entries, std::back_inserter(stored.entries),
                         [](const Entry& entry) { return !std::holds_alternative<Define>(entry); });
    if (stored != Frame{stored.tick}) {
        const Bytes record = encode(stored);
        if (record.size() > limits::record_bytes || stored.entries.size() > limits::entries_per_frame) {
            throw Error("tick " + std::to_string(frame.tick) + " has more in it than a log can hold");
        }
        add(record);
    }
}

void LogWriter::add_texture(const ContentHash& hash, const Assets& assets) {
    const SharedBytes png = assets.find(hash);
    if (!png) {
        return;
    } // a block's, still on its way to a viewer; the next checkpoint will have it
    const auto [texture, is_new] = texture_offsets_.try_emplace(hash, file_.size());
    if (is_new) {
        file_.append(pack_chunk(ChunkKind::texture, 0, 0, encode(AssetContent{*png})));
    }
    add(encode(Pointer{hash, texture->second}));
}

void LogWriter::flush() {
    if (!chunk_) {
        return;
    }
    if (chunk_->kind == ChunkKind::checkpoint) {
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
    file_.append(pack_chunk(ChunkKind::end, 0, 0, {}));
    Bytes footer;
    append_u32(footer, static_cast<std::uint32_t>(index_.size() / log_format::index_entry_bytes));
    seal(footer);
    file_.append(std::move(index_));
    file_.append(std::move(footer));
    file_.close();
}

} // namespace sparkwire
