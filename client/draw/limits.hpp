// The limits on pictures. docs/limits.md explains them to users; change both together.
#pragma once

#include "shared/text/limits.hpp"

namespace sparkwire::limits {

inline constexpr std::size_t film_frames = 1'000'000;
inline constexpr double least_frame_rate = 0.01;
inline constexpr double frame_rate = 1000;
inline constexpr std::size_t camera_file_bytes = 16 * mebibyte;
inline constexpr std::size_t camera_keys = 100'000;

} // namespace sparkwire::limits
