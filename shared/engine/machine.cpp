#include "shared/engine/machine.hpp"

#include <algorithm>
#include <cassert>

namespace sparkwire {
namespace {

constexpr std::size_t every_row = ~std::size_t{0};
constexpr std::size_t groups_per_block = Machine::block_rows / widest_vector;

} // namespace

void Machine::run(const Program& program, Table& table, std::size_t first, const Table* emitters) {
    load(program);
    for (std::size_t row = first; row < table.rows(); row += block_rows) {
        run_block(table, row, std::min(block_rows, table.rows() - row), emitters);
    }
}

void Machine::load(const Program& program) {
    program_ = &program;
    constants_.resize(std::max(constants_.size(), program.constants.size()));
    temporaries_.resize(std::max(temporaries_.size(), program.temporaries * groups_per_block));
    registers_.resize(program.columns);
    for (std::size_t i = 0; i < program.constants.size(); ++i) {
        std::ranges::fill(constants_[i].lanes, program.constants[i]);
        registers_.push_back({constants_[i].lanes, 0});
    }
    for (std::size_t i = 0; i < program.temporaries; ++i) {
        registers_.push_back({temporaries_[i * groups_per_block].lanes, every_row});
    }
}

void Machine::run_block(Table& table, std::size_t first, std::size_t count, const Table* emitters) {
    assert(count <= block_rows && first + count <= table.rows());
    for (std::size_t column = 0; column < program_->columns; ++column) {
        registers_[column] = {table.column(column) + first, every_row};
    }
    for (const Instruction& instruction : program_->code) {
        const std::array<Operand, 3> operands =
            instruction.op == Op::gather
                ? std::array{Operand{emitters->column(instruction.a)}, registers_[0], Operand{}}
                : std::array{registers_[instruction.a], registers_[instruction.b], registers_[instruction.c]};
        // Validation keeps results out of the constants; everything else here is writable memory.
        auto* result = const_cast<Lane*>(registers_[instruction.result].lanes);
        kernels_.by_op[static_cast<std::size_t>(instruction.op)](result, operands.data(), count);
    }
}

std::span<const std::uint32_t> Machine::find_true(Register flag, std::size_t count) {
    assert(flag < program_->columns);
    return {found_.data(), kernels_.find_true(registers_[flag].lanes, count, found_.data())};
}

Lane evaluate(Op op, Lane a, Lane b, Lane c) {
    assert(op != Op::gather);
    const std::array<LaneGroup, 3> inputs{{{{a}}, {{b}}, {{c}}}};
    const std::array<Operand, 3> operands{{{inputs[0].lanes}, {inputs[1].lanes}, {inputs[2].lanes}}};
    LaneGroup result{};
    default_kernels().by_op[static_cast<std::size_t>(op)](result.lanes, operands.data(), 1);
    return result.lanes[0];
}

} // namespace sparkwire
