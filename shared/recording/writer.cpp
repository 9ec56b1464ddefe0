#include "shared/recording/writer.hpp"

#include "shared/platform/input_guard.hpp"
#include "shared/protocol/checksum.hpp"
#include "shared/recording/log_file.hpp"
#include "shared/simulation/timeline/record.hpp"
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
              [](const EmitterHistory& history) -> Used { return history.start.effect; },
              [](const BlockType& type) { return type.ambient ? Used(type.ambient->effect) : Used(); },
              [](const auto& /*other*/) { return Used(); }},
        entry);
}

/// Effects beyond this in one chunk are stored as textures are.
constexpr std::size_t most_inline_bytes = 8 * limits::mebibyte;

/// Those that are there already and are to stay.
std::vector<ChunkReader::Found> chunks_kept(const Recording& recording, const Opening& opening) {
    if (!recording.appends || recording.overwrite || !std::filesystem::is_regular_file(recording.path) ||
        !is_log(recording.path)) {
        return {};
    }
    const LogReader log = read_log(recording.path, [](const std::string& /*damage*/) {});
    const bool goes_on = log.opening().timeline == opening.timeline && log.opening().scope == opening.scope &&
                         log.versions().format == log_format::version &&
                         log.versions().simulation >= opening.version;
    auto chunks = goes_on ? read_chunks(recording.path).chunks() : std::vector<ChunkReader::Found>();
    forget_input(recording.path);
    return chunks;
}

} // namespace

LogWriter::LogWriter(const Recording& recording, const Opening& opening)
    : LogWriter(recording, opening, chunks_kept(recording, opening)) {}

LogWriter::LogWriter(const Recording& recording, const Opening& opening,
                     const std::vector<ChunkReader::Found>& kept)
    : file_(recording, opening.scope == "public", kept.empty() ? 0 : kept.back().end()) {
    for (const auto& [offset, header] : kept) {
        if (header.kind == ChunkKind::checkpoint) {
            index(header.first, offset);
        }
    }
    if (kept.empty()) {
        Bytes header(log_format::magic.begin(), log_format::magic.end());
        append_u32(header, log_format::version);
        append_u32(header, opening.version);
        seal(header);
        file_.append(std::move(header));
    }
}

bool LogWriter::write(const Frame& frame, const History& history, const Opening& opening,
                      const Assets& assets) {
    if (file_.is_full()) {
        flush();
        next_checkpoint_.reset();
        return false;
    }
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
        records_.size() >= log_format::full_chunk_bytes) {
        flush();
    }
    poll();
    return true;
}

void LogWriter::poll() {
    if (std::chrono::steady_clock::now() - flushed_ >= flush_interval) {
        flush();
    }
}

void LogWriter::begin_checkpoint(const Frame& snapshot, const History& history, const Opening& opening,
                                 const Assets& assets) {
    flush();
    chunk_ = {ChunkKind::checkpoint, snapshot.tick, snapshot.tick};

    defined_.clear();
    awaited_pieces_.clear();
    Opening stored = opening;
    stored.lost_from = std::exchange(is_first_, false) ? opening.lost_from : std::nullopt;
    add(encode(stored));
    add(snapshot, history, assets);
    const auto intervals =
        static_cast<Tick>(std::max<std::size_t>(records_.size() / usual_checkpoint_bytes, 1));
    next_checkpoint_ = snapshot.tick + intervals * log_format::checkpoint_seconds * opening.tick_rate;
}

// Most effects are small, so each is stored again at its first use after every checkpoint. Damage to one part
// of a log then spoils no other.
void LogWriter::add(const Frame& frame, const History& history, const Assets& assets) {
    Frame stored{.tick = frame.tick, .fresh = frame.fresh, .memory = frame.memory};
    for (const Entry& entry : frame.entries) {
        const std::optional<EffectNumber> effect = effect_used(entry);
        if (const Definition* used = effect ? history.definitions().find(*effect) : nullptr;
            used != nullptr && defined_.insert(*effect).second) {
            if (const SharedBytes bytes = assets.find(used->define.effect);
                records_.size() + bytes->size() <= most_inline_bytes) {
                add(encode(AssetContent{*bytes}));
            } else {
                add_pointer(used->define.effect, assets);
            }
            for (const ContentHash& hash : used->define.textures) {
                add_pointer(hash, assets);
            }
            stored.entries.emplace_back(used->define);
        }
        if (const auto* type = std::get_if<BlockType>(&entry); type != nullptr && type->texture) {
            add_pointer(*type->texture, assets);
        } else if (const auto* forget = std::get_if<Forget>(&entry)) {
            defined_.erase(forget->effect);
        } else if (const auto* piece = std::get_if<MeshPiece>(&entry)) {
            if (piece->is_forgotten || add_pointer(piece->hash, assets)) {
                awaited_pieces_.erase(piece->hash);
            } else {
                awaited_pieces_.insert(piece->hash);
            }
        }
    }
    std::erase_if(awaited_pieces_, [&](const ContentHash& hash) {
        const bool has_arrived = add_pointer(hash, assets);
        if (has_arrived) {
            stored.entries.emplace_back(MeshPiece{hash});
        }
        return has_arrived;
    });
    std::ranges::copy_if(frame.entries, std::back_inserter(stored.entries), [](const Entry& entry) {
        return !std::holds_alternative<Define>(entry) && !std::holds_alternative<Preload>(entry);
    });
    if (stored != Frame{stored.tick}) {
        const Bytes record = encode(stored);
        if (record.size() > limits::record_bytes || stored.entries.size() > limits::entries_per_frame) {
            // The log ends with the tick before, and can go on from a checkpoint.
            if (chunk_->first == chunk_->last--) {
                chunk_.reset();
                records_.clear();
            }
            flush();
            next_checkpoint_.reset();
            throw Error("tick " + std::to_string(frame.tick) + " has more in it than a log can hold");
        }
        add(record);
    }
}

bool LogWriter::add_pointer(const ContentHash& hash, const Assets& assets) {
    const SharedBytes bytes = assets.find(hash);
    if (!bytes) { // it is still on its way to a viewer; the next checkpoint will have it
        return false;
    }
    const auto [stored, is_new] = asset_offsets_.try_emplace(hash, file_.size());
    if (is_new) {
        file_.append(pack_chunk(ChunkKind::asset, 0, 0, encode(AssetContent{*bytes})));
    }
    add(encode(Pointer{hash, stored->second}));
    return true;
}

void LogWriter::index(Tick tick, std::uint64_t offset) {
    for (const std::uint64_t word : {std::uint64_t{tick}, offset, offset >> 32}) {
        append_u32(index_, static_cast<std::uint32_t>(word));
    }
}

void LogWriter::flush() {
    if (!chunk_) {
        return;
    }
    if (chunk_->kind == ChunkKind::checkpoint) {
        index(chunk_->first, file_.size());
    }
    file_.append(pack_chunk(chunk_->kind, chunk_->first, chunk_->last, records_));
    chunk_.reset();
    records_.clear();
    flushed_ = std::chrono::steady_clock::now();
}

void LogWriter::finish() {
    if (std::exchange(is_finished_, true)) {
        return;
    }
    flush();
    file_.append(pack_chunk(ChunkKind::end, 0, 0, {}));
    Bytes footer;
    append_u32(footer, static_cast<std::uint32_t>(index_.size() / log_format::index_entry_bytes));
    seal(footer);
    file_.append(std::move(index_));
    file_.append(std::move(footer));
}

void LogWriter::close() {
    finish();
    file_.close();
}

} // namespace sparkwire
