// What every FlatBuffers codec here needs. Include it from source files only.
#pragma once

#include "proto/effect_generated.h"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/timeline/assets.hpp"
#include "sparkwire/error.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace sparkwire::flat {

using Builder = flatbuffers::FlatBufferBuilder;
template <class T>
using Offset = flatbuffers::Offset<T>;
template <class T>
using Tables = flatbuffers::Vector<Offset<T>>;

inline void require(bool holds, const char* fault) {
    if (!holds) {
        throw Error(fault);
    }
}

template <class T>
const std::vector<T>* unless_empty(const std::vector<T>& items) {
    return items.empty() ? nullptr : &items;
}

inline const char* unless_empty(const std::string& text) {
    return text.empty() ? nullptr : text.c_str();
}

/// A buffer from outside, copied to aligned memory and verified. The verifier checks structure only, and
/// alignment only from the buffer's start; the meaning of each field is for the caller to check.
template <class Root>
class Verified {
public:
    /// Throws an Error that calls the buffer `what`.
    Verified(ByteSpan bytes, std::string_view what, const char* identifier = nullptr)
        : words_(bytes.size() / sizeof(std::uint64_t) + 1) {
        auto* copy = reinterpret_cast<std::uint8_t*>(words_.data());
        std::ranges::copy(bytes, copy);
        // No honest buffer refers to a table twice, and each table takes four bytes and a reference.
        const auto most_tables = static_cast<flatbuffers::uoffset_t>(bytes.size() / 8 + 1);
        if (bytes.size() > limits::record_bytes ||
            !flatbuffers::Verifier(copy, bytes.size(), 8, most_tables).VerifyBuffer<Root>(identifier)) {
            throw Error(std::string(what) + " is malformed");
        }
    }

    const Root* operator->() const { return flatbuffers::GetRoot<Root>(words_.data()); }

private:
    std::vector<std::uint64_t> words_;
};

inline Bytes finished_bytes(const flatbuffers::FlatBufferBuilder& builder) {
    return {builder.GetBufferPointer(), builder.GetBufferPointer() + builder.GetSize()};
}

inline proto::Hash pack(const ContentHash& hash) {
    return proto::Hash(flatbuffers::span<const std::uint8_t, 32>(hash.data(), hash.size()));
}

inline ContentHash unpack(const proto::Hash& packed) {
    ContentHash hash;
    std::memcpy(hash.data(), packed.bytes()->data(), hash.size());
    return hash;
}

inline std::uint32_t pack_color(const std::array<std::uint8_t, 4>& color) {
    return color[0] | color[1] << 8 | color[2] << 16 | std::uint32_t{color[3]} << 24;
}

inline std::array<std::uint8_t, 4> unpack_color(std::uint32_t packed) {
    const auto byte = [packed](int shift) { return static_cast<std::uint8_t>(packed >> shift); };
    return {byte(0), byte(8), byte(16), byte(24)};
}

template <std::uint16_t count>
std::array<float, count> unpack_numbers(const flatbuffers::Array<float, count>* packed) {
    std::array<float, count> numbers{};
    std::copy(packed->begin(), packed->end(), numbers.begin());
    require(std::ranges::all_of(numbers, [](float x) { return std::isfinite(x); }), "a number is not finite");
    return numbers;
}

/// `convert` applied to each of `items`.
template <class Items, class Convert>
auto map(const Items& items, Convert convert) {
    std::vector<decltype(convert(*items.begin()))> result;
    result.reserve(items.size());
    for (const auto& item : items) {
        result.push_back(convert(item));
    }
    return result;
}

/// The same for a vector that may be absent. Throws an Error, naming `what`, if it has over `limit` items.
template <class Item, class Convert>
auto map(const flatbuffers::Vector<Item>* items, std::size_t limit, const char* what, Convert convert) {
    if (items != nullptr && items->size() > limit) {
        throw Error("more than " + std::to_string(limit) + " " + what);
    }
    return items == nullptr ? decltype(map(*items, convert))() : map(*items, convert);
}

/// Empty if absent. Throws an Error if it is over `limits::name_bytes`.
inline std::string name(const flatbuffers::String* text) {
    if (text != nullptr && text->size() > limits::name_bytes) {
        throw Error("a name is over " + std::to_string(limits::name_bytes) + " bytes long");
    }
    return text == nullptr ? std::string() : text->str();
}

} // namespace sparkwire::flat
