// The loops over rows, compiled for every vector target and chosen at run time.
#pragma once

#include "shared/simulation/engine/micro_op.hpp"
#include "shared/simulation/engine/questions.hpp"

namespace sparkwire {

/// What micro-ops work on.
struct MicroOpMemory {
    Lane* const* slots = nullptr;     ///< the address of each one's first row
    std::size_t room = widest_vector; ///< rows that may be spoilt, counting those that are wanted
    bool prefetches = false; ///< the columns go on for `strip_rows` more, and may not be in the caches
};

struct Kernels {
    const char* target; ///< Highway's name for it, such as "AVX2"
    void (*interpret)(std::span<const MicroOp> code, const MicroOpMemory& memory, std::size_t count);
    /// Copies the lanes of `column` that `count` of `rows` name, and up to a vector more.
    void (*gather)(Lane* result, const Lane* column, const Lane* rows, std::size_t count);
    /// The same for records that begin at `lanes`, and have a field for each of `results`. A field whose
    /// result is null is left out.
    void (*gather_fields)(std::span<Lane* const> results, const Lane* lanes, const Lane* rows,
                          std::size_t count);
    /// Writes the indices of the lanes that are not 0 as floats, in order, and returns how many.
    std::size_t (*find_true)(const Lane* lanes, std::size_t count, std::uint32_t* indices);
    /// Whether no lane is less than `least` or NaN. It may look at up to a vector more.
    bool (*are_at_least)(const Lane* lanes, std::size_t count, float least);
    ScreenKernels screen;
};

/// For the widest vectors that this CPU has.
const Kernels& vector_kernels();

/// One lane at a time, as a cross-check.
const Kernels& scalar_kernels();

/// `vector_kernels()`, unless the environment has SPARKWIRE_SIMD=scalar. With SPARKWIRE_SIMD=sse4, no wider
/// vectors are used from then on. Throws an Error for another value.
const Kernels& default_kernels();

} // namespace sparkwire
