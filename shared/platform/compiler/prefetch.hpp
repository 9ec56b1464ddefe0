// Hints that memory will soon be used. Each is always inlined, since GCC drops a call that has no other
// effect.
#pragma once

#ifndef __GNUC__
#include <xmmintrin.h>
#endif

namespace sparkwire {

#ifdef __GNUC__

[[gnu::always_inline]] inline void prefetch_to_read(const void* address) {
    __builtin_prefetch(address);
}

[[gnu::always_inline]] inline void prefetch_to_write(const void* address) {
    __builtin_prefetch(address, 1);
}

/// It stays out of the nearest cache.
[[gnu::always_inline]] inline void prefetch_for_later(const void* address) {
    __builtin_prefetch(address, 0, 2);
}

#else

inline void prefetch_to_read(const void* address) {
    _mm_prefetch(static_cast<const char*>(address), _MM_HINT_T0);
}

inline void prefetch_to_write(const void* address) {
    prefetch_to_read(address);
}

inline void prefetch_for_later(const void* address) {
    _mm_prefetch(static_cast<const char*>(address), _MM_HINT_T1);
}

#endif

} // namespace sparkwire
