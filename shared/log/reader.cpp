#include "shared/log/reader.hpp"

#include "shared/asset/content.hpp"
#include "shared/asset/file.hpp"
#include "shared/log/format.hpp"
#include "shared/text/error.hpp"

#include <fmt/core.h>
#include <zstd.h>

namespace sparkwire {
namespace {

bool read_magic(std::ifstream& file) {
    std::string start(log_format::magic.size(), '\0');
    file.read(start.data(), static_cast<std::streamsize>(start.size()));
    return start == log_format::magic;
}

} // namespace

bool LogReader::is_log(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    return read_magic(file);
}

LogReader::LogReader(std::filesystem::path path) : path_(std::move(path)), file_(path_, std::ios::binary) {
    const Location where = Location::of_file(path_.string());
    if (!file_) {
        throw_file_error(path_, "read it");
    }
    if (!read_magic(file_)) {
        throw Error(where, "this is not a Sparkwire log: it does not begin as one");
    }
    offset_ = log_format::magic.size();
    try {
        Bytes version;
        read(version, sizeof log_format::version);
        if (read_u32(version) != log_format::version) {
            throw Error(fmt::format(
                "it has format version {} and this program reads version {}; use a newer Sparkwire",
                read_u32(version), log_format::version));
        }
        const Record first = next_record();
        if (!std::holds_alternative<Opening>(first)) {
            throw Error("it has no opening");
        }
        opening_ = std::get<Opening>(first);
    } catch (const Error& error) {
        fail(error.what());
    }
}

std::optional<Frame> LogReader::next() try {
    while (!ended_) {
        Record record = next_record();
        if (auto* frame = std::get_if<Frame>(&record)) {
            last_tick_ = frame->tick;
            return std::move(*frame);
        }
        if (auto* content = std::get_if<AssetContent>(&record)) {
            assets_.insert(make_asset(std::move(content->bytes)));
        } else if (std::holds_alternative<Opening>(record)) {
            throw Error("it opens twice");
        } else {
            ended_ = true;
        }
    }
    return std::nullopt;
} catch (const Error& error) {
    fail(error.what());
}

Record LogReader::next_record() {
    for (;;) {
        if (std::optional<Record> record = records_.next()) {
            return std::move(*record);
        }
        read_chunk();
    }
}

void LogReader::read_chunk() {
    chunk_offset_ = offset_;
    Bytes chunk;
    read(chunk, log_format::chunk_header_bytes);
    const std::size_t stored = read_u32(ByteSpan(chunk).subspan(4));
    const std::size_t unpacked = read_u32(ByteSpan(chunk).subspan(8));
    if (stored > log_format::largest_chunk_bytes || unpacked > log_format::largest_chunk_bytes) {
        throw Error("a chunk is damaged: its length is out of range");
    }
    read(chunk, stored);
    if (checksum(ByteSpan(chunk).subspan(log_format::checksum_bytes)) != read_u32(chunk)) {
        throw Error("a chunk is damaged: its checksum is wrong");
    }
    Bytes records(unpacked);
    if (ZSTD_decompress(records.data(), unpacked, chunk.data() + log_format::chunk_header_bytes, stored) !=
        unpacked) {
        throw Error("a chunk is damaged: it does not unpack");
    }
    records_.feed(records);
}

void LogReader::read(Bytes& bytes, std::size_t count) {
    const std::size_t first = bytes.size();
    bytes.resize(first + count);
    if (!file_.read(reinterpret_cast<char*>(bytes.data() + first), static_cast<std::streamsize>(count))) {
        throw Error("the log stops short: it is damaged or unfinished, or its server was killed");
    }
    offset_ += count;
}

void LogReader::fail(std::string_view cause) const {
    throw Error(Location::of_file(path_.string()),
                fmt::format("byte {}, {}: {}", chunk_offset_,
                            last_tick_ ? fmt::format("after tick {}", *last_tick_) : "before the first tick",
                            cause));
}

} // namespace sparkwire
