#include "shared/simulation/engine/machine.hpp"

#include "shared/simulation/engine/float_mode.hpp"
#include "shared/simulation/engine/forms.hpp"

#include <algorithm>
#include <cassert>

namespace sparkwire {
namespace {

void look_up(const std::vector<LookupRow>& table, const Questions& questions) {
    for (std::size_t i = 0; i < questions.count; ++i) {
        const LookupRow& found =
            *std::upper_bound(table.begin(), table.end() - 1, to_float(questions.given[0][0][i]),
                              [](float key, const LookupRow& row) { return key < row[0]; });
        for (std::size_t k = 1; k < found.size(); ++k) {
            questions.answer[k - 1][i] = to_lane(found[k]);
        }
    }
}

} // namespace

void Questions::skip(std::size_t rows) {
    first += rows;
    for (std::size_t k = 0; k < 3 * arity(op); ++k) {
        given[k / 3][k % 3] += rows;
    }
    for (std::size_t k = 0; k < bundle_size(op); ++k) {
        answer[k] += rows;
    }
}

void Machine::run(const Routine& routine, Table& table, std::size_t first, const Outside& outside) {
    if (first != table.rows()) {
        spend(routine.cost(table.rows() - first));
        run_rows(routine, table, first, table.rows(), outside);
    }
}

void Machine::run_rows(const Routine& routine, Table& table, std::size_t first, std::size_t end,
                       const Outside& outside) {
    load(routine, std::min(block_rows, end - first));
    for (std::size_t row = first; row < end; row += block_rows) {
        run_block(table, row, std::min(block_rows, end - row), outside);
    }
}

void Machine::load(const Routine& routine, std::size_t rows) {
    loaded_ = &routine;
    running_ = nullptr;
    most_rows_ = std::min(2 * rows, block_rows); // a strip may reach past the last row
}

void Machine::lay_out(const Routine& routine) {
    running_ = &routine;
    const std::size_t groups = groups_for(most_rows_); // so that a question can be answered from any row on
    temporaries_.resize(std::max(temporaries_.size(), routine.temporaries() * groups));
    slots_.resize(std::max(slots_.size(), routine.columns() + routine.temporaries()));
    for (std::size_t i = 0; i < routine.temporaries(); ++i) {
        slots_[routine.columns() + i] = temporaries_[i * groups].lanes;
    }
}

void Machine::run_block(Table& table, std::size_t first, std::size_t count, const Outside& outside) {
    assert(count <= block_rows && first + count <= table.rows());
    const Routine::Shortcut& shortcut = loaded_->shortcut();
    const bool is_short =
        shortcut.routine &&
        kernels_->are_at_least(table.column(shortcut.assumed.column) + first, count, shortcut.assumed.least);
    const Routine& routine = is_short ? *shortcut.routine : *loaded_;
    if (&routine != running_) {
        lay_out(routine);
    }
    constexpr std::size_t cached_lanes = std::size_t{1} << 21; // in a smaller table, prefetching is a loss
    const std::size_t rest = table.rows() - first - count;
    const std::size_t spoilt = rest == 0 ? std::min(table.capacity() - first, most_rows_) : count;
    const MicroOpMemory memory{.slots = slots_.data(),
                               .room = (spoilt + widest_vector - 1) / widest_vector * widest_vector,
                               .prefetches =
                                   rest >= strip_rows && table.rows() * table.columns() > cached_lanes};
    for (std::size_t column = 0, columns = routine.columns(); column < columns; ++column) {
        slots_[column] = table.column(column) + first;
    }
    if (!routine.gathers().empty()) {
        gather(table.column(outside.rows) + first, count, outside);
    }
    const std::span<const MicroOp> code = routine.code();
    std::size_t done = 0;
    for (const Routine::Question& question : routine.questions()) {
        kernels_->interpret(code.subspan(done, question.position - done), memory, count);
        done = question.position;
        ask(question, first, count, outside);
    }
    kernels_->interpret(code.subspan(done), memory, count);
}

void Machine::gather(const Lane* rows, std::size_t count, const Outside& outside) {
    const std::vector<Routine::Gather>& gathers = running_->gathers();
    if (outside.emitters != nullptr) {
        for (const auto& [column, slot] : gathers) {
            kernels_->gather(slots_[slot], outside.emitters->column(column), rows, count);
        }
    } else if (outside.records != nullptr) {
        fields_.assign(outside.records->stride(), nullptr);
        for (const auto& [column, slot] : gathers) {
            if (const std::optional<std::uint16_t> field = outside.records->field_of(column)) {
                fields_[*field] = slots_[slot];
            } else {
                std::fill_n(slots_[slot], count, outside.records->common(column).value_or(0));
            }
        }
        kernels_->gather_fields(fields_, outside.records->lanes(), rows, count);
    }
}

void Machine::ask(const Routine::Question& question, std::size_t first, std::size_t count,
                  const Outside& outside) {
    Questions questions{question.op, first, count};
    for (std::size_t k = 0; k < 3 * arity(question.op); ++k) {
        questions.given[k / 3][k % 3] = slots_[question.given[k]];
    }
    for (std::size_t k = 0; k < bundle_size(question.op); ++k) {
        questions.answer[k] = slots_[question.answer[k]];
    }
    if (question.op == Op::look_up) {
        look_up(loaded_->lookup_table(), questions);
        return;
    }
    if (outside.world) {
        outside.world(questions);
        return;
    }
    for (Lane* answer : std::span(questions.answer).first(bundle_size(question.op))) {
        std::fill_n(answer, count, 0);
    }
}

std::span<const std::uint32_t> Machine::find_true(Register flag, std::size_t count) {
    return {found_.data(), kernels_->find_true(lanes(flag), count, found_.data())};
}

Lane evaluate(Op op, Lane a, Lane b, Lane c) {
    assert(is_arithmetic(op));
    const FloatMode mode;
    std::array<LaneGroup, 3> groups{{{{a}}, {{b}}, {{c}}}};
    const std::array<Lane*, 3> slots{groups[0].lanes, groups[1].lanes, groups[2].lanes};
    std::array<Operand, 3> operands{};
    for (std::uint32_t k = 0; k < arity(op); ++k) {
        operands[k] = {OperandKind::slot, k};
    }
    const MicroOp micro_op = micro_op_for(op, operands, 0);
    default_kernels().interpret({&micro_op, 1}, {slots.data()}, 1);
    return groups[0].lanes[0];
}

} // namespace sparkwire
