#include "shared/simulation/engine/dataflow.hpp"

#include "shared/simulation/engine/float_mode.hpp"
#include "shared/simulation/engine/forms.hpp"
#include "shared/simulation/engine/machine.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace sparkwire {
namespace {

class DataflowBuilder {
    using Index = Dataflow::Index;
    using Node = Dataflow::Node;
    using Inputs = std::array<Index, 3>;

    /// Of a value that is never NaN. The default says nothing, since every comparison with it fails.
    struct Range {
        float low = std::numeric_limits<float>::quiet_NaN();
        float high = low;
    };

public:
    DataflowBuilder(const Program& program, std::optional<ColumnBound> assumed)
        : program_(program), held_(program.registers()), last_writes_(program.columns) {
        nodes_.reserve(2 * program.columns + program.constants.size() + program.code.size());
        for (std::size_t r = 0; r < program.columns + program.constants.size(); ++r) {
            held_[r] = r < program.columns ? add({Node::Kind::column})
                                           : constant(program.constants[r - program.columns]);
        }
        if (assumed) {
            ranges_[assumed->column] = {assumed->least, std::numeric_limits<float>::infinity()};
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
        return {std::move(nodes_), value, useful_bound_};
    }

private:
    Index add(const Node& node) {
        nodes_.push_back(node);
        ranges_.push_back(node.kind == Node::Kind::constant ? Range{to_float(node.lane)} : Range{});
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
            const auto [known, is_new] = gathered_.try_emplace(line.a);
            return is_new ? known->second = add({.kind = Node::Kind::gathered, .lane = line.a})
                          : known->second;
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
            return kept(inputs[number(inputs[0]) == 0 ? 2 : 1], line);
        }
        return is_question(line.op) ? ask(line.op, inputs) : kept(compute(line.op, inputs), line);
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
        if (op == Op::min && ranges_[inputs[0]].low >= ranges_[inputs[1]].high) {
            return inputs[1];
        }
        if (op == Op::max && ranges_[inputs[0]].low > ranges_[inputs[1]].high) {
            return inputs[0];
        }
        if (op == Op::min && !useful_bound_ && nodes_[inputs[0]].op == Op::add && is_constant(inputs[1])) {
            useful_bound_ = bound_to_reach(inputs[0], number(inputs[1]));
        }
        if (op == Op::pow && is_constant(inputs[1])) {
            if (const std::optional<Index> product = multiplied_out(inputs[0], number(inputs[1]))) {
                return *product;
            }
        }
        for (Index& input : used) {
            input = accumulates(op) ? input : in_lanes(input);
        }
        const Index result = operation(op, inputs);
        if (op == Op::add || op == Op::multiply_add) {
            ranges_[result] = linear_range(op, inputs);
        }
        return result;
    }

    /// With finite constants for its other operands, the result only rises or only falls with the first.
    [[nodiscard]] Range linear_range(Op op, const Inputs& inputs) const {
        const auto is_finite = [&](Index input) {
            return is_constant(input) && std::isfinite(number(input));
        };
        const Range given = ranges_[inputs[0]];
        if (std::isnan(given.low) || !is_finite(inputs[1]) || (arity(op) == 3 && !is_finite(inputs[2]))) {
            return {};
        }
        const auto at = [&](float x) {
            return to_float(
                evaluate(op, to_lane(x), nodes_[inputs[1]].lane, nodes_[inputs[arity(op) - 1]].lane));
        };
        const float one = at(given.low);
        const float other = at(given.high);
        return std::isunordered(one, other) ? Range{} : Range{std::min(one, other), std::max(one, other)};
    }

    /// A guess at what would keep `value` from falling below `least`.
    [[nodiscard]] std::optional<ColumnBound> bound_to_reach(Index value, float least) const {
        constexpr int deepest = 4;
        for (int depth = 0; depth < deepest && value >= program_.columns; ++depth) {
            const Node& node = nodes_[value];
            if (node.op == Op::add && is_constant(node.all_inputs[1])) {
                least -= number(node.all_inputs[1]);
            } else if (node.op != Op::max) {
                break;
            }
            value = node.all_inputs[0];
        }
        return value < program_.columns ? std::optional(ColumnBound{static_cast<Register>(value), least})
                                        : std::nullopt;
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
    std::optional<ColumnBound> useful_bound_;
    std::vector<Node> nodes_;
    std::vector<Range> ranges_;                   ///< by node
    std::vector<Index> held_;                     ///< by register, as of the instruction being followed
    std::vector<const Instruction*> last_writes_; ///< by column
    std::vector<Inputs> bundles_;
    std::map<Register, Index> gathered_;
};

} // namespace

Dataflow dataflow_of(const Program& program, std::optional<Register> wanted,
                     std::optional<ColumnBound> assumed) {
    const FloatMode mode;
    return DataflowBuilder(program, assumed).finish(wanted);
}

} // namespace sparkwire
