// Runs programs over tables, a block of rows at a time, so that temporaries stay in the fastest cache.
#pragma once

#include "shared/engine/kernels.hpp"

#include <functional>
#include <span>
#include <vector>

namespace sparkwire {

/// One row's question to the world: the values of the bundles a, b and c.
using Question = std::array<std::array<Lane, 3>, 3>;
using Answer = std::array<float, 7>;

/// What a program can reach outside its own table.
struct Outside {
    /// `gather` reads this, at the rows that the table's first column holds.
    const Table* emitters = nullptr;
    /// Without it, every answer is 0.
    std::function<Answer(Op op, std::size_t row, const Question& question)> world;
};

class Machine {
public:
    static constexpr std::size_t block_rows = 512;

    explicit Machine(const Kernels& kernels) : kernels_(kernels) {}

    /// Runs `program` over the rows of `table` from `first` to the end.
    void run(const Program& program, Table& table, std::size_t first = 0, const Outside& outside = {});

    /// Makes `program` the one that `run_block` runs.
    void load(const Program& program);

    /// Runs over at most `block_rows` rows. Rows past them are spoilt too, up to the next whole vector.
    void run_block(Table& table, std::size_t first, std::size_t count, const Outside& outside);

    /// The offsets of the rows of the last block for which a register is not 0, in order.
    std::span<const std::uint32_t> find_true(Register flag, std::size_t count);

private:
    using Bundle = std::array<std::array<Lane, block_rows>, std::tuple_size_v<Answer>>;

    void run_bundled(const Instruction& instruction, std::size_t first, std::size_t count,
                     const Outside& outside);

    const Kernels& kernels_;
    const Program* program_ = nullptr;
    std::uint64_t row_cost_ = 0;
    std::vector<LaneGroup> constants_;
    std::vector<LaneGroup> temporaries_;
    std::vector<Operand> registers_;
    std::vector<Bundle> bundles_; ///< a register holds its index; the first is all 0
    std::size_t last_bundle_ = 0;
    std::array<std::uint32_t, block_rows + widest_vector> found_{};
};

/// The result of one operation, from the kernels that particles use.
Lane evaluate(Op op, Lane a, Lane b, Lane c);

/// The value that a column or constant of `program` has for one row of its table.
inline Lane read(const Program& program, Register source, const Table& table, std::size_t row) {
    return source < program.columns ? table.column(source)[row] : program.constants[source - program.columns];
}

} // namespace sparkwire
