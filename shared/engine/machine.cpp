#include "shared/engine/machine.hpp"

#include <algorithm>
#include <cassert>

namespace sparkwire {
namespace {

constexpr std::size_t every_row = ~std::size_t{0};
constexpr std::size_t groups_per_block = Machine::block_rows / widest_vector;

/// For one row, besides what the world takes to answer.
std::uint64_t steps_for(Op op) {
    constexpr std::uint64_t slow = 12;
    if (op > Op::unbundle) {
        return 4 * cost::visit;
    }
    return op == Op::gather || op == Op::bundle || (op >= Op::sin && op <= Op::pow) ? slow : 1;
}

} // namespace

void Machine::run(const Program& program, Table& table, std::size_t first, const Outside& outside) {
    load(program);
    for (std::size_t row = first; row < table.rows(); row += block_rows) {
        run_block(table, row, std::min(block_rows, table.rows() - row), outside);
    }
}

void Machine::load(const Program& program) {
    spend(cost::visit * (program.registers() + program.code.size()));
    program_ = &program;
    row_cost_ = 0;
    for (const Instruction& instruction : program.code) {
        row_cost_ += steps_for(instruction.op);
    }
    constants_.resize(std::max(constants_.size(), program.constants.size()));
    temporaries_.resize(std::max(temporaries_.size(), program.temporaries * groups_per_block));
    bundles_.resize(std::max(bundles_.size(), bundles_made(program) + 1));
    registers_.resize(program.columns);
    for (std::size_t i = 0; i < program.constants.size(); ++i) {
        std::ranges::fill(constants_[i].lanes, program.constants[i]);
        registers_.push_back({constants_[i].lanes, 0});
    }
    for (std::size_t i = 0; i < program.temporaries; ++i) {
        registers_.push_back({temporaries_[i * groups_per_block].lanes, every_row});
    }
}

void Machine::run_block(Table& table, std::size_t first, std::size_t count, const Outside& outside) {
    assert(count <= block_rows && first + count <= table.rows());
    spend(cost::visit * (program_->columns + program_->code.size()) + row_cost_ * count);
    for (std::size_t column = 0; column < program_->columns; ++column) {
        registers_[column] = {table.column(column) + first, every_row};
    }
    last_bundle_ = 0;
    for (const Instruction& instruction : program_->code) {
        if (instruction.op >= Op::bundle) {
            run_bundled(instruction, first, count, outside);
            continue;
        }
        const std::array<Operand, 3> operands =
            instruction.op == Op::gather
                ? std::array{Operand{outside.emitters->column(instruction.a)}, registers_[0], Operand{}}
                : std::array{registers_[instruction.a], registers_[instruction.b], registers_[instruction.c]};
        // Validation keeps results out of the constants; everything else here is writable memory.
        auto* result = const_cast<Lane*>(registers_[instruction.result].lanes);
        kernels_.by_op[static_cast<std::size_t>(instruction.op)](result, operands.data(), count);
    }
}

void Machine::run_bundled(const Instruction& instruction, std::size_t first, std::size_t count,
                          const Outside& outside) {
    const std::array operands{registers_[instruction.a], registers_[instruction.b],
                              registers_[instruction.c]};
    const auto bundle_in = [&](std::size_t k) -> const Bundle& {
        return bundles_[k < arity(instruction.op) && operands[k].lanes[0] <= last_bundle_
                            ? operands[k].lanes[0]
                            : 0];
    };
    auto* result = const_cast<Lane*>(registers_[instruction.result].lanes);
    if (instruction.op == Op::unbundle) {
        std::copy_n(bundle_in(0)[operands[1].lanes[0] % std::tuple_size_v<Answer>].begin(), count, result);
        return;
    }
    const std::array given{&bundle_in(0), &bundle_in(1), &bundle_in(2)};
    Bundle& made = bundles_[++last_bundle_];
    for (std::size_t row = 0; row < count; ++row) {
        if (instruction.op == Op::bundle) {
            for (std::size_t k = 0; k < 3; ++k) {
                made[k][row] = operands[k].lanes[row & operands[k].mask];
            }
            continue;
        }
        Question question;
        for (std::size_t k = 0; k < 3; ++k) {
            question[k] = {(*given[k])[0][row], (*given[k])[1][row], (*given[k])[2][row]};
        }
        const Answer answer = outside.world ? outside.world(instruction.op, first + row, question) : Answer();
        for (std::size_t k = 0; k < answer.size(); ++k) {
            made[k][row] = to_lane(answer[k]);
        }
    }
    std::fill_n(result, count, static_cast<Lane>(last_bundle_));
}

std::span<const std::uint32_t> Machine::find_true(Register flag, std::size_t count) {
    assert(flag < program_->columns);
    return {found_.data(), kernels_.find_true(registers_[flag].lanes, count, found_.data())};
}

Lane evaluate(Op op, Lane a, Lane b, Lane c) {
    assert(op != Op::gather && op < Op::bundle);
    const std::array<LaneGroup, 3> inputs{{{{a}}, {{b}}, {{c}}}};
    const std::array<Operand, 3> operands{{{inputs[0].lanes}, {inputs[1].lanes}, {inputs[2].lanes}}};
    LaneGroup result{};
    default_kernels().by_op[static_cast<std::size_t>(op)](result.lanes, operands.data(), 1);
    return result.lanes[0];
}

} // namespace sparkwire
