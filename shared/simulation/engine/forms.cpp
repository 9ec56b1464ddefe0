#include "shared/simulation/engine/forms.hpp"

#include <span>
#include <utility>

namespace sparkwire {
namespace {

constexpr std::size_t form_key(const Form& form) {
    auto key = static_cast<std::size_t>(form.op);
    for (const OperandKind kind : form.kinds) {
        key = 3 * key + static_cast<std::size_t>(kind);
    }
    return key;
}

constexpr auto forms_by_key = [] {
    std::array<std::uint8_t, 27 * op_count> indices{};
    for (std::size_t index = 0; index < forms.size(); ++index) {
        indices[form_key(forms[index])] = static_cast<std::uint8_t>(index);
    }
    return indices;
}();

} // namespace

MicroOp micro_op_for(Op op, std::array<Operand, 3> operands, SlotIndex result) {
    MicroOp micro_op{.result = result};
    const std::span used = std::span(operands).first(arity(op));
    const auto first = [&](OperandKind kind) { return std::ranges::find(used, kind, &Operand::kind); };
    if (const auto loaded = first(OperandKind::slot);
        accumulates(op) && loaded != used.end() && first(OperandKind::accumulator) == used.end()) {
        micro_op.source = static_cast<SlotIndex>(loaded->content);
        loaded->kind = OperandKind::accumulator;
    }
    if (commutes(op) && operands[0].kind > operands[1].kind) {
        std::swap(operands[0], operands[1]);
    }
    micro_op.form = forms_by_key[form_key({op, {operands[0].kind, operands[1].kind, operands[2].kind}})];
    for (std::size_t slots = 0, constants = 0; const Operand& operand : used) {
        if (operand.kind == OperandKind::constant) {
            micro_op.constants[constants++] = operand.content;
        } else if (operand.kind == OperandKind::slot) {
            micro_op.slots[slots++] = static_cast<SlotIndex>(operand.content);
        }
    }
    return micro_op;
}

} // namespace sparkwire
