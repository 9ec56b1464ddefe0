// What everything else is counted, placed and named by.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace sparkwire {

/// World coordinates in blocks. Y is up.
using Position = std::array<double, 3>;

using Float3 = std::array<float, 3>;

using Tick = std::uint32_t;

/// Ticks in a second, unless a timeline says otherwise.
inline constexpr std::uint32_t default_tick_rate = 20;

/// Names an emitter, an anchor or an attractor for the life of a timeline. Never 0.
using Id = std::uint64_t;

using Names = std::vector<std::string>;

using Bytes = std::vector<std::uint8_t>;
using ByteSpan = std::span<const std::uint8_t>;

/// The SHA-256 of an effect or a texture.
using ContentHash = std::array<std::uint8_t, 32>;

} // namespace sparkwire
