// A program as the values that it computes, with no copies, no bundles and no work on constants.
#pragma once

#include "shared/simulation/engine/program.hpp"
#include "shared/simulation/engine/table.hpp"

#include <array>
#include <optional>

namespace sparkwire {

/// A column holds numbers, of which none is less than `least`.
struct ColumnBound {
    Register column = 0;
    float least = 0;
};

/// Values are in the program's order, after one for what each column holds at first. Nothing reads that once
/// a later value has gone to the column.
struct Dataflow {
    using Index = std::uint32_t;

    struct Node {
        enum class Kind : std::uint8_t {
            column,
            constant,
            gathered, ///< each emitter column has one at most
            operation,
            answer ///< one of the values that follow a question
        };

        Kind kind = Kind::operation;
        Op op = Op::copy;
        std::uint8_t input_count = 0;
        /// A question's bundles are laid end to end. Only a `copy` has nothing but constants, and only what
        /// accumulates has any.
        std::array<Index, 9> all_inputs{};
        Lane lane = 0; ///< a constant's bits, or the emitter column that is gathered
        /// For a `copy` that gives a column its last value. Nothing reads such a copy.
        std::optional<Register> column;

        [[nodiscard]] std::span<const Index> inputs() const { return {all_inputs.data(), input_count}; }
    };

    std::vector<Node> nodes;
    std::optional<Index> wanted; ///< never a constant
    /// It would turn some `min` into a constant. A stream's ages have such a bound: only a first step is
    /// shorter than a tick, and much work follows from a step's length.
    std::optional<ColumnBound> useful_bound;
};

/// `program` must be valid, apart from its size. The values hold for rows that keep to `assumed`.
Dataflow dataflow_of(const Program& program, std::optional<Register> wanted,
                     std::optional<ColumnBound> assumed = std::nullopt);

} // namespace sparkwire
