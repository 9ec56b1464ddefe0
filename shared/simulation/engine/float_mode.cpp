#include "shared/simulation/engine/float_mode.hpp"

#include "shared/platform/compiler/float_control.hpp"
#include "shared/platform/compiler/thread_exit.hpp" // here, since every host links this file

#include <cfloat>
#include <limits>

static_assert(std::numeric_limits<float>::is_iec559 && std::numeric_limits<double>::is_iec559 &&
                  FLT_EVAL_METHOD == 0,
              "The simulation needs IEEE 754 floats that are rounded at each step");

#if defined(__FAST_MATH__) || defined(_M_FP_FAST) || __FINITE_MATH_ONLY__
#error "Sparkwire itself must be compiled without -ffast-math, although its host need not be"
#endif

namespace sparkwire {
namespace {

bool is_standard_float_mode(std::uint64_t control) {
    return (control & float_mode_bits) == standard_float_mode;
}

} // namespace

// Out of line, so that the compiler keeps a caller's loads and stores between the two.
[[gnu::noinline]] FloatMode::FloatMode() noexcept : hosts_(read_float_control()) {
    if (!is_standard_float_mode(hosts_)) {
        write_float_control((hosts_ & ~float_mode_bits) | standard_float_mode);
    }
}

[[gnu::noinline]] FloatMode::~FloatMode() {
    if (!is_standard_float_mode(hosts_)) {
        write_float_control(hosts_);
    }
}

} // namespace sparkwire
