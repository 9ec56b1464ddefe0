// One loop for each instruction, compiled for every vector target and chosen at run time.
#pragma once

#include "shared/engine/program.hpp"
#include "shared/engine/table.hpp"

#include <array>

namespace sparkwire {

/// Lanes to read. With a `mask` of 0, the same vector serves for every row.
struct Operand {
    const Lane* lanes = nullptr;
    std::size_t mask = 0;
};

/// Computes `count` lanes, and up to a vector more. `result` may be an operand. `gather` takes the emitter
/// column as `a` and the rows as `b`.
using Kernel = void (*)(Lane* result, const Operand* operands, std::size_t count);

struct Kernels {
    const char* target; ///< Highway's name for it, such as "AVX2"
    std::array<Kernel, kernel_count> by_op;
    /// Writes the indices of the lanes that are not 0 as floats, in order, and returns how many.
    std::size_t (*find_true)(const Lane* lanes, std::size_t count, std::uint32_t* indices);
};

/// For the widest vectors that this CPU has.
const Kernels& vector_kernels();

/// One lane at a time, as a cross-check.
const Kernels& scalar_kernels();

/// `vector_kernels()`, unless the environment has SPARKWIRE_SIMD=scalar. Throws an Error for another value.
const Kernels& default_kernels();

} // namespace sparkwire
