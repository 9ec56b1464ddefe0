// The processor's floating-point mode. This uses the registers, since <cfenv> knows nothing of flush-to-zero,
// and takes 100 ns to save a mode on x86.
#pragma once

#include <cstdint>

#ifdef _M_X64
#include <xmmintrin.h>
#endif

namespace sparkwire {

#if defined(__SSE2__)

// MXCSR, and above it the x87 control word, by which the C library rounds when it reads and prints numbers.
inline constexpr std::uint64_t float_mode_bits = 0x0c3f'0000'ffc0;
inline constexpr std::uint64_t standard_float_mode = 0x003f'0000'1f80;

inline std::uint64_t read_float_control() {
    std::uint32_t sse = 0;
    std::uint16_t x87 = 0;
    asm volatile("stmxcsr %0; fnstcw %1" : "=m"(sse), "=m"(x87));
    return std::uint64_t{x87} << 32 | sse;
}

inline void write_float_control(std::uint64_t control) {
    const auto sse = static_cast<std::uint32_t>(control);
    const auto x87 = static_cast<std::uint16_t>(control >> 32);
    // An x87 exception that is flagged would trap as soon as it was unmasked.
    asm volatile("ldmxcsr %0; fnclex; fldcw %1" : : "m"(sse), "m"(x87) : "memory");
}

#elif defined(_M_X64)

// MXCSR alone, since Microsoft's compiler and C library do not use the x87.
inline constexpr std::uint64_t float_mode_bits = 0xffc0;
inline constexpr std::uint64_t standard_float_mode = 0x1f80;

inline std::uint64_t read_float_control() {
    return _mm_getcsr();
}

inline void write_float_control(std::uint64_t control) {
    _mm_setcsr(static_cast<unsigned>(control));
}

#elif defined(__aarch64__)

// Every bit of FPCR departs from IEEE 754's defaults.
inline constexpr std::uint64_t float_mode_bits = ~std::uint64_t{0};
inline constexpr std::uint64_t standard_float_mode = 0;

inline std::uint64_t read_float_control() {
    std::uint64_t control = 0;
    asm volatile("mrs %0, fpcr" : "=r"(control));
    return control;
}

inline void write_float_control(std::uint64_t control) {
    asm volatile("msr fpcr, %0" : : "r"(control) : "memory");
}

#elif defined(__wasm__)

// WebAssembly has only the one mode.
inline constexpr std::uint64_t float_mode_bits = 0;
inline constexpr std::uint64_t standard_float_mode = 0;

inline std::uint64_t read_float_control() {
    return 0;
}

inline void write_float_control(std::uint64_t /*control*/) {}

#else
#error "FloatMode does not know this processor's floating-point control register"
#endif

} // namespace sparkwire
