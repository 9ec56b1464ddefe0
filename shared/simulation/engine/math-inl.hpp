// The engine's own elementary functions, one vector at a time.
//
// They use only operations that IEEE 754 defines exactly, in a fixed order, so every target gives the same
// bits. Highway's MulAdd does not, nor do its Min and Max beyond x86. Each is a Taylor series on an interval
// small enough that the first term left out is below float precision.

// Highway includes this file once for each target.
#if defined(SPARKWIRE_MATH_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef SPARKWIRE_MATH_INL
#undef SPARKWIRE_MATH_INL
#else
#define SPARKWIRE_MATH_INL
#endif

#include "shared/simulation/engine/random.hpp"
#include "shared/simulation/engine/table.hpp"

#include <hwy/highway.h>

#include <limits>

HWY_BEFORE_NAMESPACE();
namespace sparkwire::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using FloatTag = hn::CappedTag<float, widest_vector>;
using IntTag = hn::RebindToSigned<FloatTag>;
using BitsTag = hn::RebindToUnsigned<FloatTag>;
using Floats = hn::Vec<FloatTag>;
using Bits = hn::Vec<BitsTag>;

HWY_INLINE Floats splat(float value) {
    return hn::Set(FloatTag(), value);
}

HWY_INLINE Bits splat_bits(std::uint32_t value) {
    return hn::Set(BitsTag(), value);
}

HWY_INLINE Bits bits_of(Floats x) {
    return hn::BitCast(BitsTag(), x);
}

HWY_INLINE Floats floats_of(Bits x) {
    return hn::BitCast(FloatTag(), x);
}

HWY_INLINE Floats int_to_float(Bits x) {
    return hn::ConvertTo(FloatTag(), hn::BitCast(IntTag(), x));
}

/// As a signed integer, rounded towards 0.
HWY_INLINE Bits whole_bits(Floats x) {
    return hn::BitCast(BitsTag(), hn::ConvertTo(IntTag(), x));
}

HWY_INLINE Bits bits_at(const Lane* lanes) {
    return hn::LoadU(BitsTag(), lanes);
}

HWY_INLINE Floats floats_at(const Lane* lanes) {
    return floats_of(bits_at(lanes));
}

HWY_INLINE void put(Bits value, Lane* lanes) {
    hn::StoreU(value, BitsTag(), lanes);
}

HWY_INLINE Floats multiply_add(Floats a, Floats b, Floats c) {
    return hn::Add(hn::Mul(a, b), c);
}

/// The vector instructions of x86 treat NaN and -0 just as a comparison does.
inline constexpr bool min_compares = HWY_ARCH_X86 && HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128;

HWY_INLINE Floats lesser(Floats a, Floats b) {
    return min_compares ? hn::Min(a, b) : hn::IfThenElse(hn::Lt(a, b), a, b);
}

HWY_INLINE Floats greater(Floats a, Floats b) {
    return min_compares ? hn::Max(a, b) : hn::IfThenElse(hn::Gt(a, b), a, b);
}

/// NaN becomes `low`.
HWY_INLINE Floats clamp(Floats x, float low, float high) {
    return lesser(greater(x, splat(low)), splat(high));
}

HWY_INLINE Floats finite_or_zero(Floats x) {
    return hn::IfThenElseZero(hn::Le(hn::Abs(x), splat(std::numeric_limits<float>::max())), x);
}

/// Targets without a rounding instruction differ in the sign of a zero result; adding 0 removes it.
HWY_INLINE Floats round_down(Floats x) {
    return hn::Add(hn::Floor(x), splat(0));
}

HWY_INLINE Floats polynomial(Floats /*x*/, float constant) {
    return splat(constant);
}

template <class... Higher>
HWY_INLINE Floats polynomial(Floats x, float constant, Higher... higher) {
    return multiply_add(polynomial(x, higher...), x, splat(constant));
}

inline constexpr float radians_per_degree = 0.017453292519943295F;
inline constexpr float degrees_per_radian = 57.29577951308232F;

/// Returns the radians that are left of an angle after whole right angles, and counts those in `quadrant`.
/// Reducing in degrees is exact, so right angles have sines of exactly 0 and 1.
HWY_INLINE Floats reduce_angle(Floats degrees, Bits& quadrant) {
    const Floats angle = hn::IfThenElseZero(hn::Lt(hn::Abs(degrees), splat(1e9F)), degrees);
    const Floats quarters = hn::Floor(multiply_add(angle, splat(1.0F / 90), splat(0.5F)));
    quadrant = whole_bits(quarters);
    const Floats rest = clamp(hn::Sub(angle, hn::Mul(quarters, splat(90))), -48, 48);
    return hn::Mul(rest, splat(radians_per_degree));
}

/// The sine of `x` radians plus `quadrant` right angles. Each lane takes the series for a sine or a cosine.
HWY_INLINE Floats reduced_sine(Floats x, Bits quadrant) {
    const auto is_cosine = hn::RebindMask(FloatTag(), hn::TestBit(quadrant, splat_bits(1)));
    const Floats square = hn::Mul(x, x);
    const Floats first = hn::IfThenElse(is_cosine, splat(1), x);
    Floats series = hn::IfThenElse(is_cosine, splat(1.0F / 40320), splat(1.0F / 362880));
    series = multiply_add(series, square, hn::IfThenElse(is_cosine, splat(-1.0F / 720), splat(-1.0F / 5040)));
    series = multiply_add(series, square, hn::IfThenElse(is_cosine, splat(1.0F / 24), splat(1.0F / 120)));
    series = multiply_add(series, square, hn::IfThenElse(is_cosine, splat(-1.0F / 2), splat(-1.0F / 6)));
    const Bits sign = hn::And(hn::ShiftLeft<30>(quadrant), splat_bits(1U << 31));
    return floats_of(hn::Xor(bits_of(multiply_add(hn::Mul(first, square), series, first)), sign));
}

/// The sine of `degrees` plus `quarter_turns` right angles.
HWY_INLINE Floats sine(Floats degrees, std::uint32_t quarter_turns) {
    Bits quadrant;
    const Floats x = reduce_angle(degrees, quadrant);
    return reduced_sine(x, hn::Add(quadrant, splat_bits(quarter_turns)));
}

HWY_INLINE Floats arctangent(Floats y, Floats x) {
    const Floats rise = hn::Abs(finite_or_zero(y));
    const Floats run = hn::Abs(finite_or_zero(x));
    const Floats slope = finite_or_zero(hn::Div(lesser(rise, run), greater(rise, run)));
    // Past 22.5 degrees, measure from 45 instead.
    const auto steep = hn::Gt(slope, splat(0.41421356F));
    const Floats t =
        hn::IfThenElse(steep, hn::Div(hn::Sub(slope, splat(1)), hn::Add(slope, splat(1))), slope);
    const Floats series = polynomial(hn::Mul(t, t), 1.0F, -1.0F / 3, 1.0F / 5, -1.0F / 7, 1.0F / 9,
                                     -1.0F / 11, 1.0F / 13, -1.0F / 15);
    Floats angle =
        multiply_add(hn::Mul(t, series), splat(degrees_per_radian), hn::IfThenElseZero(steep, splat(45)));
    angle = hn::IfThenElse(hn::Gt(rise, run), hn::Sub(splat(90), angle), angle);
    angle = hn::IfThenElse(hn::Lt(x, splat(0)), hn::Sub(splat(180), angle), angle);
    return hn::IfThenElse(hn::Lt(y, splat(0)), hn::Sub(splat(0), angle), angle);
}

// ln 2, split so that the first part times a whole number up to 2^15 is exact.
inline constexpr float ln2_coarse = 0.693359375F;
inline constexpr float ln2_fine = -2.12194440e-4F;

/// 0 below -87 and for NaN; held at e^88 above 88.
HWY_INLINE Floats exponential(Floats power) {
    const Floats x = clamp(power, -87, 88);
    const Floats twos = round_down(multiply_add(x, splat(1.44269504F), splat(0.5F)));
    const Floats rest = hn::Sub(hn::Sub(x, hn::Mul(twos, splat(ln2_coarse))), hn::Mul(twos, splat(ln2_fine)));
    const Floats series =
        polynomial(rest, 1.0F, 1.0F, 1.0F / 2, 1.0F / 6, 1.0F / 24, 1.0F / 120, 1.0F / 720, 1.0F / 5040);
    const Bits exponent = whole_bits(hn::Add(twos, splat(127)));
    return hn::IfThenElseZero(hn::Ge(power, splat(-87)),
                              hn::Mul(series, floats_of(hn::ShiftLeft<23>(exponent))));
}

HWY_INLINE Floats logarithm(Floats value) {
    const auto usable = hn::And(hn::Ge(value, splat(std::numeric_limits<float>::min())),
                                hn::Le(value, splat(std::numeric_limits<float>::max())));
    // Split into a power of two and a factor between the square roots of a half and of two.
    constexpr Lane root_half = to_lane(0.70710678F);
    const Bits shifted =
        hn::Add(bits_of(hn::IfThenElse(usable, value, splat(1))), splat_bits(to_lane(1.0F) - root_half));
    const Floats twos = hn::Sub(int_to_float(hn::ShiftRight<23>(shifted)), splat(127));
    const Floats factor = floats_of(hn::Add(hn::And(shifted, splat_bits(0x7fffff)), splat_bits(root_half)));
    const Floats s = hn::Div(hn::Sub(factor, splat(1)), hn::Add(factor, splat(1)));
    const Floats series = hn::Mul(s, polynomial(hn::Mul(s, s), 2.0F, 2.0F / 3, 2.0F / 5, 2.0F / 7, 2.0F / 9));
    return multiply_add(twos, splat(ln2_coarse), multiply_add(twos, splat(ln2_fine), series));
}

/// What `power` raises e to.
HWY_INLINE Floats logarithm_of_power(Floats base, Floats exponent) {
    return hn::Mul(exponent, logarithm(hn::Abs(base)));
}

/// `raised` is the exponential of `logarithmic`. Small whole exponents are multiplied out, so that 10 squared
/// is exactly 100.
HWY_INLINE Floats power(Floats base, Floats exponent, Floats logarithmic, Floats raised) {
    const Floats size = hn::Abs(exponent);
    const auto whole = hn::Eq(round_down(size), size);
    const auto small = hn::And(whole, hn::Lt(size, splat(32)));
    const Bits count = whole_bits(hn::IfThenElseZero(small, size));
    Floats product = splat(1);
    Floats square = base;
    for (std::uint32_t bit = 1; bit < 32 && !hn::AllFalse(FloatTag(), small); bit *= 2) {
        const auto wanted = hn::RebindMask(FloatTag(), hn::TestBit(count, splat_bits(bit)));
        product = hn::IfThenElse(wanted, hn::Mul(product, square), product);
        square = hn::Mul(square, square);
    }
    product = hn::IfThenElse(hn::Lt(exponent, splat(0)), hn::Div(splat(1), product), product);

    const Floats magnitude = finite_or_zero(hn::Abs(base));
    const auto in_range =
        hn::And(hn::Ge(magnitude, splat(std::numeric_limits<float>::min())), hn::Le(logarithmic, splat(88)));
    const Floats positive = hn::IfThenElseZero(in_range, raised);
    const Floats half = hn::Mul(size, splat(0.5F));
    const Floats negative = hn::IfThenElseZero(
        whole, hn::IfThenElse(hn::Eq(round_down(half), half), positive, hn::Sub(splat(0), positive)));
    return finite_or_zero(
        hn::IfThenElse(small, product, hn::IfThenElse(hn::Lt(base, splat(0)), negative, positive)));
}

/// As `sparkwire::scramble`.
HWY_INLINE Bits scrambled(Bits x) {
    x = hn::Mul(hn::Xor(x, hn::ShiftRight<16>(x)), splat_bits(scramble_first));
    x = hn::Mul(hn::Xor(x, hn::ShiftRight<13>(x)), splat_bits(scramble_second));
    return hn::Xor(x, hn::ShiftRight<16>(x));
}

} // namespace sparkwire::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
