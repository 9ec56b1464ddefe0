// Runs routines over tables, a block of rows at a time, so that temporaries stay in the fastest cache.
#pragma once

#include "shared/simulation/engine/kernels.hpp"
#include "shared/simulation/engine/records.hpp"
#include "shared/simulation/engine/routine.hpp"

#include <functional>
#include <span>
#include <vector>

namespace sparkwire {

/// What a program can reach outside its own table.
struct Outside {
    /// `gather` reads a column of `emitters` or, without that, of `records`.
    const Table* emitters = nullptr;
    const Records* records = nullptr;
    /// The column of the table that says which row of either it reads.
    std::size_t rows = 0;
    /// Without it, every answer is 0.
    std::function<void(const Questions& questions)> world;
};

/// It needs a `FloatMode` in force.
class Machine {
public:
    explicit Machine(const Kernels& kernels) : kernels_(&kernels) {}

    [[nodiscard]] const Kernels& kernels() const { return *kernels_; }

    /// Runs over the rows of `table` from `first` to the end, and spends what that costs.
    void run(const Routine& routine, Table& table, std::size_t first = 0, const Outside& outside = {});

    /// The same up to `end`, for a caller that has spent it.
    void run_rows(const Routine& routine, Table& table, std::size_t first, std::size_t end,
                  const Outside& outside);

    /// Makes `routine` the one that `run_block` runs, over no more than `rows` at a time.
    void load(const Routine& routine, std::size_t rows);

    /// Rows past `count` are spoilt too: up to the next whole vector, or any number past the table's last
    /// row. Only the world's answers spend anything.
    void run_block(Table& table, std::size_t first, std::size_t count, const Outside& outside);

    /// A column of the program, or the temporary that is wanted, as the last block left it.
    [[nodiscard]] const Lane* lanes(Register r) const { return slots_[running_->slot_of(r)]; }

    /// The offsets of the rows of the last block for which that is not 0, in order.
    std::span<const std::uint32_t> find_true(Register flag, std::size_t count);

private:
    /// Makes `routine` the running one, and finds room for its temporaries.
    void lay_out(const Routine& routine);
    void gather(const Lane* rows, std::size_t count, const Outside& outside);
    void ask(const Routine::Question& question, std::size_t first, std::size_t count, const Outside& outside);

    const Kernels* kernels_;
    const Routine* loaded_ = nullptr;
    const Routine* running_ = nullptr; ///< that or its shortcut
    std::size_t most_rows_ = 0;
    std::vector<LaneGroup> temporaries_;
    std::vector<Lane*> slots_;
    std::vector<Lane*> fields_; ///< where each field of a record is gathered to
    std::array<std::uint32_t, block_rows> found_{};
};

/// The result of one operation, from the kernels that particles use.
Lane evaluate(Op op, Lane a, Lane b, Lane c);

/// A column or a constant of a program, for a loop over its table.
class RegisterLanes {
public:
    RegisterLanes(const Program& program, Register source, const Table& table)
        : lanes_(source < program.columns ? table.column(source)
                                          : &program.constants[source - program.columns]),
          step_(source < program.columns ? 1 : 0) {}

    Lane operator[](std::size_t row) const { return lanes_[row * step_]; }

private:
    const Lane* lanes_;
    std::size_t step_;
};

/// The same for one row.
inline Lane read(const Program& program, Register source, const Table& table, std::size_t row) {
    return RegisterLanes(program, source, table)[row];
}

} // namespace sparkwire
