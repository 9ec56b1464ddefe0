#include "shared/simulation/engine/dataflow.hpp"

#include "shared/simulation/engine/forms.hpp"
#include "shared/simulation/engine/machine.hpp"

#include <algorithm>

namespace sparkwire {
namespace {

class DataflowBuilder {
    using Index = Dataflow::Index;
    using Node = Dataflow::Node;
    using Inputs = std::array<Index, 3>;

public:
    DataflowBuilder(const Program& program, std::optional<Register> unsigned_column)
        : program_(program), unsigned_column_(unsigned_column), held_(program.registers()),
          last_writes_(program.columns) {
        nodes_.reserve(2 * program.columns + program.constants.size() + program.code.size());
        for (std::size_t r = 0; r < program.columns + program.constants.size(); ++r) {
            held_[r] = r < program.columns ? add({Node::Kind::column})
                                           : constant(program.constants[r - program.columns]);
        }
        for (const Instruction& line : program.code) {
            if (line.result < program.columns) {
                last_writes_[line.result] = &line;
            }
        }
        for (const Instruction& line : program.code) {
            const Index value = held_[line.result] = follow(line);
            if (line.result < program.columns && last_writes_[line.result] == &line && value != line.result) {
                nodes_[operation(Op::copy, {value})].column = line.result;
            }
        }
    }

    Dataflow finish(std::optional<Register> wanted) {
        const std::optional<Index> value = wanted ? std::optional(in_lanes(held_[*wanted])) : std::nullopt;
        return {std::move(nodes_), value, clamped_column_};
    }

private:
    Index add(const Node& node) {
        nodes_.push_back(node);
        return static_cast<Index>(nodes_.size() - 1);
    }

    Index constant(Lane lane) { return add({.kind = Node::Kind::constant, .lane = lane}); }

    Index operation(Op op, const Inputs& inputs) {
        return add({.op = op,
                    .input_count = static_cast<std::uint8_t>(arity(op)),
                    .all_inputs = {inputs[0], inputs[1], inputs[2]}});
    }

    [[nodiscard]] bool is_constant(Index value) const { return nodes_[value].kind == Node::Kind::constant; }

    [[nodiscard]] float number(Index value) const { return to_float(nodes_[value].lane); }

    /// The same value, with a lane for each row.
    Index in_lanes(Index value) { return is_constant(value) ? operation(Op::copy, {value}) : value; }

    /// The same value, where no instruction after `line` can spoil it.
    Index kept(Index value, const Instruction& line) {
        const bool is_spoilt =
            value < program_.columns && last_writes_[value] != nullptr && last_writes_[value] > &line;
        return is_spoilt ? operation(Op::copy, {value}) : value;
    }

    /// Returns the result, or for a bundle its place in `bundles_`.
    Index follow(const Instruction& line) {
        if (line.op == Op::gather) {
            return add({.op = Op::gather, .lane = line.a});
        }
        const Inputs inputs{held_[line.a], held_[line.b], held_[line.c]};
        if (line.op == Op::bundle) {
            bundles_.push_back({kept(inputs[0], line), kept(inputs[1], line), kept(inputs[2], line)});
            return static_cast<Index>(bundles_.size() - 1);
        }
        if (line.op == Op::unbundle) {
            return inputs[0] + 1 + nodes_[inputs[1]].lane;
        }
        if (line.op == Op::copy) {
            return kept(inputs[0], line);
        }
        if (line.op == Op::select && is_constant(inputs[0])) {
            const bool is_zero = nodes_[inputs[0]].lane << 1 == 0; // whatever the floating-point mode
            return kept(inputs[is_zero ? 2 : 1], line);
        }
        return is_question(line.op) ? ask(line.op, inputs) : compute(line.op, inputs);
    }

    Index ask(Op op, const Inputs& bundles) {
        Node node{.op = op};
        for (const Index bundle : std::span(bundles).first(arity(op))) {
            for (const Index value : bundles_[bundle]) {
                node.all_inputs[node.input_count++] = in_lanes(value);
            }
        }
        const Index question = add(node);
        for (std::size_t k = 0; k < bundle_size(op); ++k) {
            add({.kind = Node::Kind::answer, .input_count = 1, .all_inputs = {question}});
        }
        return question;
    }

    Index compute(Op op, Inputs inputs) {
        const std::span used = std::span(inputs).first(arity(op));
        if (std::ranges::all_of(used, [&](Index input) { return is_constant(input); })) {
            std::array<Lane, 3> lanes{};
            std::ranges::transform(used, lanes.begin(), [&](Index input) { return nodes_[input].lane; });
            return constant(evaluate(op, lanes[0], lanes[1], lanes[2]));
        }
        if (const std::optional<Register> column = op == Op::min ? column_clamped(inputs) : std::nullopt) {
            clamped_column_ = clamped_column_.value_or(*column);
            if (column == unsigned_column_) {
                return inputs[1];
            }
        }
        if (op == Op::pow && is_constant(inputs[1])) {
            if (const std::optional<Index> product = multiplied_out(inputs[0], number(inputs[1]))) {
                return *product;
            }
        }
        for (Index& input : used) {
            input = accumulates(op) ? input : in_lanes(input);
        }
        return operation(op, inputs);
    }

    /// For a `min` of a column plus a constant, and a constant that is no greater.
    [[nodiscard]] std::optional<Register> column_clamped(const Inputs& inputs) const {
        const Node& sum = nodes_[inputs[0]];
        const bool fits = sum.op == Op::add && sum.all_inputs[0] < program_.columns &&
                          is_constant(sum.all_inputs[1]) && is_constant(inputs[1]) &&
                          number(sum.all_inputs[1]) >= number(inputs[1]);
        return fits ? std::optional(static_cast<Register>(sum.all_inputs[0])) : std::nullopt;
    }

    /// The products by which `pow` works out a small whole power, in the same order.
    std::optional<Index> multiplied_out(Index base, float exponent) {
        if (exponent != 2 && exponent != 3 && exponent != 4 && exponent != 5) {
            return std::nullopt;
        }
        Index product = operation(Op::multiply, {base, base});
        if (exponent >= 4) {
            product = operation(Op::multiply, {product, product});
        }
        if (exponent == 3 || exponent == 5) {
            product = operation(Op::multiply, {base, product});
        }
        return operation(Op::divide, {product, constant(to_lane(1))}); // 0 unless it is finite
    }

    const Program& program_;
    std::optional<Register> unsigned_column_;
    std::optional<Register> clamped_column_;
    std::vector<Node> nodes_;
    std::vector<Index> held_;                     ///< by register, as of the instruction being followed
    std::vector<const Instruction*> last_writes_; ///< by column
    std::vector<Inputs> bundles_;
};

} // namespace

Dataflow dataflow_of(const Program& program, std::optional<Register> wanted,
                     std::optional<Register> unsigned_column) {
    return DataflowBuilder(program, unsigned_column).finish(wanted);
}

} // namespace sparkwire
