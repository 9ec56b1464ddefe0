// A timeline as bytes. A connection and a log both carry a sequence of records, each after its length.
#pragma once

#include "shared/simulation/timeline/entry.hpp"

#include <optional>
#include <variant>

namespace sparkwire {

struct SplicedFrame;

/// The bytes of an asset. The reader hashes them, so a record cannot lie about its hash.
struct AssetContent {
    Bytes bytes;
    bool operator==(const AssetContent&) const = default;
};

/// Where in a log the chunk that holds an asset begins.
struct Pointer {
    ContentHash hash{};
    std::uint64_t offset = 0;
    bool operator==(const Pointer&) const = default;
};

using Record = std::variant<Opening, Frame, AssetContent, Pointer, Closing>;

/// The record with its length in front.
Bytes encode(const Opening& opening);
Bytes encode(const Frame& frame);
Bytes encode(const SplicedFrame& spliced);
Bytes encode(const AssetContent& asset);
Bytes encode(const Pointer& pointer);
Bytes encode(const Closing& closing);

/// Cuts a stream of bytes, fed in any pieces, back into records.
class RecordReader {
public:
    void feed(ByteSpan bytes);

    /// The next record, if all of it has been fed. Throws an Error if it is malformed, too large, or from a
    /// newer simulation.
    std::optional<Record> next();

    /// Bytes fed but not yet returned in a record.
    [[nodiscard]] std::size_t waiting() const { return buffer_.size() - used_; }

private:
    Bytes buffer_;
    std::size_t used_ = 0;
};

/// Gives each of `records` to `visitor`. False if the last one is cut short.
template <class Visitor>
bool visit_records(ByteSpan records, const Visitor& visitor) {
    RecordReader reader;
    reader.feed(records);
    while (std::optional<Record> record = reader.next()) {
        std::visit(visitor, *record);
    }
    return reader.waiting() == 0;
}

/// Little-endian, as in every length and checksum of ours.
void append_u32(Bytes& bytes, std::uint32_t value);
std::uint32_t read_u32(ByteSpan bytes);

} // namespace sparkwire
