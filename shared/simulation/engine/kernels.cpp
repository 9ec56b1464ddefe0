#include "shared/simulation/engine/kernels.hpp"

#include "shared/simulation/text/wording.hpp"
#include "sparkwire/error.hpp"

#include <bit>
#include <cstdlib>

#ifdef SPARKWIRE_SKIPPED_TARGETS
#define HWY_DISABLED_TARGETS (SPARKWIRE_SKIPPED_TARGETS)
#endif
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "shared/simulation/engine/kernels.cpp"
#include <hwy/foreach_target.h>

#include "shared/simulation/engine/floor_screen-inl.hpp"
#include "shared/simulation/engine/gather-inl.hpp"
#include "shared/simulation/engine/interpreter-inl.hpp"
#include "shared/simulation/engine/screen-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparkwire::HWY_NAMESPACE {
namespace {

/// False only if every lane is 0.
HWY_INLINE bool may_have_true(const Lane* lanes, std::size_t count) {
    const std::size_t step = hn::Lanes(BitsTag());
    if (count % (4 * step) != 0) {
        return true;
    }
    Bits any = splat_bits(0);
    for (const Lane* end = lanes + count; lanes != end; lanes += 4 * step) {
        any = hn::Or(any, hn::Or(hn::Or(bits_at(lanes), bits_at(lanes + step)),
                                 hn::Or(bits_at(lanes + 2 * step), bits_at(lanes + 3 * step))));
    }
    return !hn::AllTrue(BitsTag(), hn::Eq(any, splat_bits(0)));
}

// Highway's CompressStore would do, but in some releases it copies a table of a kilobyte for each vector.
std::size_t find_true(const Lane* lanes, std::size_t count, std::uint32_t* indices) {
    if (!may_have_true(lanes, count)) {
        return 0;
    }
    constexpr std::size_t word_bits = 64;
    const std::size_t step = hn::Lanes(FloatTag());
    std::size_t found = 0;
    for (std::size_t first = 0; first < count; first += word_bits) {
        const std::size_t rows = std::min(count - first, word_bits);
        std::uint64_t zeros = 0;
        const auto note = [&](std::size_t i) HWY_ATTR {
            std::array<std::uint8_t, 8> bits{};
            hn::StoreMaskBits(FloatTag(), hn::Eq(floats_at(lanes + first + i), splat(0)), bits.data());
            zeros |= (bits[0] | std::uint64_t{bits[1]} << 8) << i;
        };
        if (rows == word_bits) {
#pragma GCC unroll 8
            for (std::size_t i = 0; i < word_bits; i += step) {
                note(i);
            }
        } else {
            zeros = ~std::uint64_t{0} << rows;
            for (std::size_t i = 0; i < rows; i += step) {
                note(i);
            }
        }
        if (zeros == 0) { // particles born together often die together
            for (std::size_t i = 0; i < word_bits; i += step) {
                put(hn::Add(hn::Iota(BitsTag(), 0), splat_bits(static_cast<Lane>(first + i))),
                    indices + found + i);
            }
            found += word_bits;
            continue;
        }
        for (std::uint64_t word = ~zeros; word != 0; word &= word - 1) {
            indices[found++] = static_cast<std::uint32_t>(first + std::countr_zero(word));
        }
    }
    return found;
}

bool are_at_least(const Lane* lanes, std::size_t count, float least) {
    auto all = hn::Ge(floats_at(lanes), splat(least));
    for (std::size_t i = hn::Lanes(FloatTag()); i < count; i += hn::Lanes(FloatTag())) {
        all = hn::And(all, hn::Ge(floats_at(lanes + i), splat(least)));
    }
    return hn::AllTrue(FloatTag(), all);
}

} // namespace

const Kernels* target_kernels() {
    static const Kernels kernels{hwy::TargetName(HWY_TARGET),
                                 interpret,
                                 gather,
                                 gather_fields,
                                 find_true,
                                 are_at_least,
                                 {cross_clearing, place_moves, land_moves, place_in_grids, land_on_floors}};
    return &kernels;
}

} // namespace sparkwire::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparkwire {

HWY_EXPORT(target_kernels);

const Kernels& vector_kernels() {
    return *HWY_DYNAMIC_DISPATCH(target_kernels)();
}

const Kernels& scalar_kernels() {
    return *(HWY_CHOOSE_FALLBACK(target_kernels))();
}

const Kernels& default_kernels() {
    static const Kernels& chosen = []() -> const Kernels& {
        const char* setting = std::getenv("SPARKWIRE_SIMD");
        const std::string choice = setting == nullptr ? "" : setting;
#if HWY_ARCH_X86 && !defined(HWY_COMPILE_ONLY_STATIC)
        if (choice == "sse4") {
            hwy::DisableTargets(HWY_SSE4 - 1); // wider targets have lower bits
            return vector_kernels();
        }
#endif
        if (!choice.empty() && choice != "auto" && choice != "scalar") {
            throw Error("SPARKWIRE_SIMD is " + quote(choice) +
                        "; it can be \"auto\", \"scalar\" or, on x86, \"sse4\"");
        }
        return choice == "scalar" ? scalar_kernels() : vector_kernels();
    }();
    return chosen;
}

} // namespace sparkwire
#endif
