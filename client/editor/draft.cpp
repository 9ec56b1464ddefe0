#include "client/editor/draft.hpp"

#include "shared/effects/import/bedrock.hpp"
#include "shared/effects/import/formats.hpp"
#include "shared/platform/file.hpp"
#include "shared/platform/file_handle.hpp"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/text/wording.hpp"

#include <fmt/core.h>

#include <cerrno>

namespace sparkwire {
namespace {

namespace fs = std::filesystem;

/// Fails if anything has that name already, and leaves nothing behind if it fails later.
void write_new_file(const fs::path& path, std::string_view text) {
    if (!FileHandle::create(path, public_file)) {
        if (errno == EEXIST) {
            throw Error(Location::of_file(path.string()),
                        "there is such a file already; choose another name");
        }
        throw_file_error(path, "create it");
    }
    try {
        write_file(path, as_bytes(text));
    } catch (const Error&) {
        std::error_code ignored;
        fs::remove(path, ignored);
        throw;
    }
}

} // namespace

Json Draft::parse(std::string_view text) const {
    Warnings repeated_keys;
    Json json = Json::parse(text, where_, &repeated_keys);
    if (!repeated_keys.empty() && !effect_format(json).allows_repeated_keys) {
        throw Error(repeated_keys.front());
    }
    return json;
}

std::string Draft::read() const {
    return std::string(as_text(read_file(file_, limits::effect_file_bytes)));
}

std::size_t Draft::offset_of(const Location& place) const {
    std::size_t offset = text_.size() - without_mark(text_).size();
    for (unsigned line = 1; line < place.line; ++line) {
        offset = text_.find('\n', offset) + 1;
    }
    for (unsigned column = 1; column < place.column; ++column) {
        do {
            ++offset;
        } while ((text_[offset] & 0xc0) == 0x80); // columns count characters of UTF-8
    }
    return offset;
}

void Draft::replace(const Location& place, std::string_view token) {
    const std::size_t begin = offset_of(place);
    text_.replace(begin, end_of_token(text_, begin) - begin, token);
}

void Draft::add(std::string_view key, std::string_view value) {
    const std::size_t after_brace = offset_of(json().where()) + 1;
    const std::string gap =
        text_.substr(after_brace, text_.find_first_not_of(" \t\r\n", after_brace) - after_brace);
    text_.insert(after_brace,
                 fmt::format("{}{}: {},{}", gap, json_string(key), value, gap.empty() ? " " : ""));
}

void Draft::reread() {
    if (file_.empty()) {
        return;
    }
    const std::string now = read();
    outdated_ = edited() && now != saved_;
    if (!edited()) {
        text_ = saved_ = now;
    }
}

void Draft::save() try {
    if (file_.empty()) {
        throw Error("this effect has no file of its own; use Save as");
    }
    if (read() != saved_) {
        throw Error(where_, "it has changed since it was read; save a copy, or revert to it");
    }
    // A link stays a link, and a failure half way leaves the old file whole.
    const fs::path real = real_path(file_);
    const fs::perms permissions = fs::status(real).permissions();
    if ((permissions & fs::perms::owner_write) == fs::perms::none) {
        throw Error(where_, "it is read-only; save a copy instead");
    }
    const fs::path staged = staged_beside(real);
    write_new_file(staged, text_);
    fs::permissions(staged, permissions);
    publish_staged(staged, real);
    saved_ = text_;
} catch (const fs::filesystem_error& error) {
    throw Error(where_, "cannot write it: " + error.code().message());
}

void Draft::save_as(const fs::path& file) const {
    if (file.extension() != ".json") {
        throw Error(Location::of_file(file.string()), "an effect's name must end in .json");
    }
    // Two effects of one name would make it useless.
    Draft copy = *this;
    const Json whole = json();
    if (const std::string identifier = bedrock_identifier(whole); !identifier.empty()) {
        copy.replace(whole.find("particle_effect")->find("description")->find("identifier")->where(),
                     json_string(identifier.substr(0, identifier.find(':') + 1) + stem(file)));
    } else if (const Json* name = whole.find("name"); name != nullptr && name->is(Json::Kind::text)) {
        copy.replace(name->where(), json_string(stem(file)));
    }
    write_new_file(file, copy.text_);
}

} // namespace sparkwire
