#include "shared/simulation/engine/routine.hpp"

#include "shared/simulation/engine/allowance.hpp"
#include "shared/simulation/engine/forms.hpp"
#include "shared/simulation/engine/schedule.hpp"

#include <algorithm>

namespace sparkwire {
namespace {

/// For one row.
std::uint64_t steps_for(Op op) {
    constexpr std::uint64_t slow = 12;
    if (is_question(op)) {
        return 4 * cost::visit;
    }
    return info_of(op).is_slow ? slow : 1;
}

MicroOp micro_op_at(Dataflow::Index index, const Dataflow& flow, const ValueSchedule& schedule) {
    const Dataflow::Node& node = flow.nodes[index];
    std::array<Operand, 3> operands{};
    for (std::uint8_t k = 0; k < node.input_count; ++k) {
        if (const Dataflow::Node& input = flow.nodes[node.all_inputs[k]];
            input.kind == Dataflow::Node::Kind::constant) {
            operands[k] = {OperandKind::constant, input.lane};
        } else if (k != schedule.values[index].accumulated_input) {
            operands[k] = {OperandKind::slot, schedule.values[node.all_inputs[k]].slot};
        }
    }
    return micro_op_for(node.op, operands, schedule.values[index].slot);
}

/// Shares the columns that `code` uses evenly among its micro-ops, so that memory is always busy.
void plan_prefetches(std::vector<MicroOp>& code, Register columns) {
    std::vector<SlotIndex> used;
    std::vector<bool> is_listed(columns);
    for (const MicroOp& micro_op : code) {
        for (const SlotIndex slot :
             {micro_op.source, micro_op.slots[0], micro_op.slots[1], micro_op.result}) {
            if (slot < columns && !is_listed[slot]) {
                is_listed[slot] = true;
                used.push_back(slot);
            }
        }
    }
    std::vector<MicroOp*> unskipped;
    for (std::size_t i = 0; i < code.size();
         i += 1 + (code[i].form == skip_form ? code[i].constants[0] : 0)) {
        unskipped.push_back(&code[i]);
    }
    for (std::size_t i = 0; i < used.size(); ++i) {
        unskipped[i * unskipped.size() / used.size()]->prefetched = used[i];
    }
}

Routine::Question question_at(Dataflow::Index index, const Dataflow::Node& node,
                              const ValueSchedule& schedule, std::size_t position) {
    Routine::Question question{node.op, static_cast<std::uint32_t>(position)};
    std::ranges::transform(node.inputs(), question.given.begin(),
                           [&](Dataflow::Index input) { return schedule.values[input].slot; });
    for (std::size_t k = 0; k < bundle_size(node.op); ++k) {
        question.answer[k] = schedule.values[index + 1 + k].slot;
    }
    return question;
}

} // namespace

Routine::Routine(const Program& program, std::optional<Register> wanted)
    : lookup_table_(program.lookup_table) {
    const Dataflow flow = dataflow_of(program, wanted);
    assemble(flow, program.columns);
    if (flow.useful_bound) {
        auto shortcut = std::make_shared<Routine>();
        shortcut->assemble(dataflow_of(program, wanted, flow.useful_bound), program.columns);
        constexpr std::size_t least_saving = 4; // to repay the look at the column
        if (shortcut->row_cost_ + least_saving <= row_cost_) {
            shortcut_ = {*flow.useful_bound, std::move(shortcut)};
        }
    }
}

void Routine::assemble(const Dataflow& flow, Register columns) {
    spend(flow.nodes.size() * cost::lookup);
    const ValueSchedule schedule = schedule_of(flow, columns);
    columns_ = columns;
    temporaries_ = schedule.slots - columns;
    wanted_ = flow.wanted ? schedule.values[*flow.wanted].slot : 0;
    for (Dataflow::Index index = 0; index < flow.nodes.size(); ++index) {
        if (const SlotIndex slot = schedule.values[index].slot;
            flow.nodes[index].kind == Dataflow::Node::Kind::gathered && slot != no_slot) {
            gathers_.push_back({static_cast<Register>(flow.nodes[index].lane), slot});
            row_cost_ += steps_for(Op::gather);
        }
    }
    code_.reserve(schedule.order.size());
    // For each place in the order, the `select` whose branch begins there.
    std::vector<Dataflow::Index> selects(schedule.order.size());
    for (std::size_t place = 0; place < selects.size(); ++place) {
        if (const std::uint32_t branch = schedule.values[schedule.order[place]].branch; branch != 0) {
            selects[place - branch] = schedule.order[place];
        }
    }
    const Dataflow::Node* before = nullptr;
    std::size_t skip = 0; // the micro-op before the latest branch
    for (auto select = selects.begin(); const Dataflow::Index index : schedule.order) {
        const Dataflow::Node& node = flow.nodes[index];
        if (const Dataflow::Index owner = *select++; owner != 0) {
            skip = code_.size();
            code_.push_back(
                {.form = skip_form, .slots = {schedule.values[flow.nodes[owner].all_inputs[0]].slot}});
            before = nullptr;
            ++row_cost_;
        } else if (schedule.values[index].branch != 0) {
            code_[skip].constants[0] = static_cast<std::uint32_t>(code_.size() - skip - 1);
        }
        if (is_question(node.op)) {
            questions_.push_back(question_at(index, node, schedule, code_.size()));
        } else if (node.op == Op::cos && before != nullptr && before->op == Op::sin &&
                   before->all_inputs[0] == node.all_inputs[0]) {
            code_.back().form = sine_and_cosine_form;
            code_.back().slots[1] = schedule.values[index].slot;
        } else {
            code_.push_back(micro_op_at(index, flow, schedule));
        }
        before = &node;
        row_cost_ += steps_for(node.op);
    }
    plan_prefetches(code_, columns);
}

std::uint64_t Routine::cost(std::size_t rows) const {
    constexpr std::size_t rows_for_a_visit = 512;
    return cost::visit * temporaries_ +
           cost::visit * (columns_ + code_.size() + questions_.size()) * (2 + rows / rows_for_a_visit) +
           row_cost_ * rows;
}

std::size_t Routine::bytes() const {
    return code_.capacity() * sizeof(MicroOp) + questions_.capacity() * sizeof(Question) +
           gathers_.capacity() * sizeof(Gather) + lookup_table_.capacity() * sizeof(LookupRow) +
           (shortcut_.routine ? sizeof(Routine) + shortcut_.routine->bytes() : 0);
}

} // namespace sparkwire
