#include "shared/engine/kernels.hpp"

#include "shared/text/error.hpp"
#include "shared/text/wording.hpp"

#include <cstdlib>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "shared/engine/kernels.cpp"
#include <hwy/foreach_target.h>

#include "shared/engine/math-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparkwire::HWY_NAMESPACE {
namespace {

HWY_INLINE Floats load(const Lane* lanes) {
    return floats_of(hn::LoadU(BitsTag(), lanes));
}

template <class Mask>
HWY_INLINE Floats truth(Mask mask) {
    return hn::IfThenElseZero(mask, splat(1));
}

template <Op op>
HWY_INLINE Floats compute(Floats a, Floats b, Floats c) {
    switch (op) {

    case Op::add:
        return hn::Add(a, b);
    case Op::subtract:
        return hn::Sub(a, b);
    case Op::multiply:
        return hn::Mul(a, b);
    case Op::divide:
        return finite_or_zero(hn::Div(a, b));
    case Op::multiply_add:
        return multiply_add(a, b, c);
    case Op::ramp:
        return clamp(multiply_add(a, b, c), 0, 1);
    case Op::min:
        return lesser(a, b);
    case Op::max:
        return greater(a, b);
    case Op::abs:
        return hn::Abs(a);
    case Op::floor:
        return round_down(a);
    case Op::sqrt:
        return hn::Sqrt(greater(a, splat(0)));
    case Op::less:
        return truth(hn::Lt(a, b));
    case Op::less_equal:
        return truth(hn::Le(a, b));
    case Op::equal:
        return truth(hn::Eq(a, b));
    case Op::select:
        return hn::IfThenElse(hn::Eq(a, splat(0)), c, b);
    case Op::sin:
        return sine(a, 0);
    case Op::cos:
        return sine(a, 1);
    case Op::atan2:
        return arctangent(a, b);
    case Op::exp:
        return exponential(a);
    case Op::ln:
        return logarithm(a);
    case Op::pow:
        return power(a, b);
    case Op::mix:
        return floats_of(
            scrambled(hn::Xor(bits_of(a), scrambled(hn::Add(bits_of(b), splat_bits(golden_step))))));
    case Op::random:
        return hn::Mul(int_to_float(hn::ShiftRight<8>(scrambled(hn::Add(bits_of(a), bits_of(b))))),
                       splat(0x1p-24F));
    case Op::increment:
        return floats_of(hn::Add(bits_of(a), splat_bits(1)));
    case Op::to_float:
        return int_to_float(bits_of(a));
    case Op::difference:
        return floats_of(hn::Sub(bits_of(a), bits_of(b)));
    default:
        return a;
    }
}

template <Op op>
void kernel(Lane* result, const Operand* operands, std::size_t count) {
    const Operand a = operands[0];
    const Operand b = operands[1];
    const Operand c = operands[2];
    for (std::size_t i = 0; i < count; i += hn::Lanes(FloatTag())) {
        const Floats value = compute<op>(load(a.lanes + (i & a.mask)), load(b.lanes + (i & b.mask)),
                                         load(c.lanes + (i & c.mask)));
        hn::StoreU(bits_of(value), BitsTag(), result + i);
    }
}

template <>
void kernel<Op::gather>(Lane* result, const Operand* operands, std::size_t count) {
    const Lane* column = operands[0].lanes;
    const Lane* rows = operands[1].lanes;
    for (std::size_t i = 0; i < count; i += hn::Lanes(BitsTag())) {
        const Bits indices = hn::LoadU(BitsTag(), rows + i);
        // Neighbours usually share an emitter, and a broadcast is many times cheaper than a gather.
        const Bits lanes = hn::AllTrue(BitsTag(), hn::Eq(indices, splat_bits(rows[i])))
                               ? splat_bits(column[rows[i]])
                               : hn::GatherIndex(BitsTag(), column, hn::BitCast(IntTag(), indices));
        hn::StoreU(lanes, BitsTag(), result + i);
    }
}

std::size_t find_true(const Lane* lanes, std::size_t count, std::uint32_t* indices) {
    std::size_t found = 0;
    for (std::size_t i = 0; i < count; i += hn::Lanes(FloatTag())) {
        const auto is_false = hn::Eq(load(lanes + i), splat(0));
        if (!hn::AllTrue(FloatTag(), is_false)) {
            const auto wanted = hn::And(hn::Not(is_false), hn::FirstN(FloatTag(), HWY_MIN(count - i, 64)));
            found += hn::CompressStore(hn::Iota(BitsTag(), i), hn::RebindMask(BitsTag(), wanted), BitsTag(),
                                       indices + found);
        }
    }
    return found;
}

template <std::size_t... ops>
constexpr std::array<Kernel, kernel_count> all_kernels(std::index_sequence<ops...> /*unused*/) {
    return {kernel<static_cast<Op>(ops)>...};
}

} // namespace

const Kernels* target_kernels() {
    static const Kernels kernels{hwy::TargetName(HWY_TARGET),
                                 all_kernels(std::make_index_sequence<kernel_count>()), find_true};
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
        if (!choice.empty() && choice != "auto" && choice != "scalar") {
            throw Error("SPARKWIRE_SIMD is " + quote(choice) + "; it can be \"auto\" or \"scalar\"");
        }
        return choice == "scalar" ? scalar_kernels() : vector_kernels();
    }();
    return chosen;
}

} // namespace sparkwire
#endif
