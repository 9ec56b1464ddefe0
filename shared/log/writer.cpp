#include "shared/log/writer.hpp"

#include "shared/asset/content.hpp"
#include "shared/asset/file.hpp"
#include "shared/log/format.hpp"
#include "shared/text/error.hpp"
#include "shared/timeline/record.hpp"

#include <unistd.h>
#include <zstd.h>

namespace sparkwire {

LogWriter::LogWriter(std::filesystem::path path, bool overwrite, const Opening& opening, const Assets& assets)
    : path_(std::move(path)), assets_(assets),
      file_(std::fopen(path_.c_str(), overwrite ? "wb" : "ab"), std::fclose) {
    if (!file_) {
        throw_file_error(path_, "record to it");
    }
    if (std::ftell(file_.get()) > 0) {
        throw Error(Location::of_file(path_.string()),
                    "the file exists; record to another, or pass --overwrite");
    }
    Bytes header(log_format::magic.begin(), log_format::magic.end());
    append_u32(header, log_format::version);
    put(header);
    add(encode(opening));
    flush();
}

void LogWriter::write(const Frame& frame) {
    for (const ContentHash& hash : assets_of(frame)) {
        if (written_.insert(hash).second) {
            add(encode(AssetContent{*assets_.find(hash)}));
        }
    }
    add(encode(frame));
}

void LogWriter::add(const Bytes& record) {
    chunk_.insert(chunk_.end(), record.begin(), record.end());
    if (chunk_.size() >= log_format::full_chunk_bytes) {
        flush();
    }
}

void LogWriter::flush() {
    if (chunk_.empty()) {
        return;
    }
    Bytes packed(ZSTD_compressBound(chunk_.size()));
    const std::size_t size =
        ZSTD_compress(packed.data(), packed.size(), chunk_.data(), chunk_.size(), ZSTD_CLEVEL_DEFAULT);
    if (ZSTD_isError(size) != 0) {
        throw Error(Location::of_file(path_.string()),
                    std::string("cannot compress: ") + ZSTD_getErrorName(size));
    }
    Bytes covered;
    append_u32(covered, static_cast<std::uint32_t>(size));
    append_u32(covered, static_cast<std::uint32_t>(chunk_.size()));
    covered.insert(covered.end(), packed.data(), packed.data() + size);
    Bytes whole;
    append_u32(whole, checksum(covered));
    whole.insert(whole.end(), covered.begin(), covered.end());
    chunk_.clear();
    put(whole);
}

void LogWriter::put(ByteSpan bytes) {
    if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size() ||
        std::fflush(file_.get()) != 0) {
        throw_file_error(path_, "record to it");
    }
}

void LogWriter::close() {
    add(encode(Closing{}));
    flush();
    // A pipe has no disk to wait for.
    if (fsync(fileno(file_.get())) != 0 && errno != EINVAL) {
        throw_file_error(path_, "record to it");
    }
}

} // namespace sparkwire
