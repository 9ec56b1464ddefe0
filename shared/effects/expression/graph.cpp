#include "shared/effects/expression/graph.hpp"

#include "shared/simulation/engine/machine.hpp"
#include "shared/simulation/text/limits.hpp"
#include "sparkwire/error.hpp"

#include <algorithm>
#include <cassert>

namespace sparkwire {

Stage Value::stage() const {
    return (*graph_)[index_].stage;
}

bool Value::is_steady() const {
    return (*graph_)[index_].is_steady;
}

Bounds Value::bounds() const {
    return (*graph_)[index_].bounds;
}

std::optional<float> Value::constant() const {
    const Graph::Node& node = (*graph_)[index_];
    return node.kind == Graph::Kind::constant ? std::optional(to_float(node.lane)) : std::nullopt;
}

Value Graph::add(const Node& node) {
    if (nodes_.size() == limits::operations) {
        throw Error("it comes to more than " + std::to_string(limits::operations) +
                    " operations, with loops written out");
    }
    nodes_.push_back(node);
    return {*this, static_cast<std::uint32_t>(nodes_.size() - 1)};
}

Value Graph::bits(Lane lane) {
    if (lane == 0 && !nodes_.empty()) { // every unused operand is this, the first node
        return {*this, 0};
    }
    if (const auto found = constants_.find(lane); found != constants_.end()) {
        return {*this, found->second};
    }
    const Bounds exact{to_float(lane), to_float(lane)};
    const Value value = add({.lane = lane, .bounds = bounds_of(Op::copy, exact, {}, {})});
    constants_.emplace(lane, value.index());
    return value;
}

Value Graph::input(Stage stage, std::optional<Register> column, Bounds bounds) {
    assert(stage != Stage::constant && stage != Stage::step);
    return add({.kind = Kind::input, .stage = stage, .column = column, .bounds = bounds});
}

Value Graph::adjustable_input(Bounds bounds) {
    return add({.kind = Kind::input, .stage = Stage::tick, .bounds = bounds, .is_steady = true});
}

Value Graph::state(Stage stage, Value initial, Bounds bounds) {
    assert((stage == Stage::tick || stage == Stage::step) && initial.stage() < stage);
    const auto self = static_cast<std::uint32_t>(nodes_.size());
    return add({.kind = Kind::state, .stage = stage, .operands = {initial.index(), self}, .bounds = bounds});
}

void Graph::set_next(Value state, Value next) {
    assert(nodes_[state.index()].kind == Kind::state && next.stage() <= state.stage());
    nodes_[state.index()].operands[1] = next.index();
}

Value Graph::latest(Value emitter_column) {
    return add({.kind = Kind::latest, .stage = Stage::birth, .operands = {emitter_column.index()}});
}

// A bundle lasts for one run of a program, so none of this may be lifted to an earlier stage.
std::array<Value, largest_bundle> Graph::ask(Op op, std::initializer_list<std::array<Value, 3>> bundles) {
    const Stage stage = stepping_ ? Stage::step : Stage::birth;
    Operands operands{};
    std::ranges::transform(bundles, operands.begin(), [&](const std::array<Value, 3>& values) {
        return operation(Op::bundle, {values[0].index(), values[1].index(), values[2].index()}, stage)
            .index();
    });
    const Value bundle = operation(op, operands, stage);
    std::array<Value, largest_bundle> answer;
    for (Lane i = 0; i < bundle_size(op); ++i) {
        answer[i] = operation(Op::unbundle, {bundle.index(), bits(i).index()}, stage);
    }
    return answer;
}

Value Graph::frozen_at_birth(Value value) {
    return value.stage() == Stage::tick ? operation(Op::copy, {value.index()}, Stage::birth) : value;
}

Value Graph::apply(Op op, Value a, Value b, Value c) {
    const Operands operands{a.index(), b.index(), c.index()};
    const Stage stage = stage_of(operands);
    if (stage == Stage::constant) {
        const Lane result =
            evaluate(op, nodes_[a.index()].lane, nodes_[b.index()].lane, nodes_[c.index()].lane);
        // CPUs make different NaNs, and the same effect must compile to the same bytes everywhere.
        const bool is_nan = !takes_integers(op) && (result & 0x7fffffffU) > 0x7f800000U;
        return bits(is_nan ? 0x7fc00000U : result);
    }
    if (const std::optional<Value> simpler = simplify(op, a, b, c)) {
        return *simpler;
    }
    return operation(op, operands, stage);
}

std::optional<Value> Graph::simplify(Op op, Value a, Value b, Value c) {
    const bool commutes = op == Op::add || op == Op::multiply;
    for (const auto& [x, y] : {std::pair(a, b), commutes ? std::pair(b, a) : std::pair(a, b)}) {
        if (((op == Op::add || op == Op::subtract) && y.is(0)) ||
            ((op == Op::multiply || op == Op::divide) && y.is(1))) {
            return x;
        }
        if (op == Op::multiply && y.is(0)) {
            return y;
        }
        // Fuse a product into its sum, unless the product could be lifted to an earlier stage.
        if (const Node product = nodes_[x.index()]; op == Op::add && product.kind == Kind::operation &&
                                                    product.op == Op::multiply &&
                                                    product.stage == stage_of({a.index(), b.index()})) {
            return operation(Op::multiply_add, {product.operands[0], product.operands[1], y.index()},
                             product.stage);
        }
    }
    if ((op == Op::min || op == Op::max) && (a.is(0) || b.is(0)) && a.bounds().low >= 0 &&
        b.bounds().low >= 0) {
        return op == Op::min ? constant(0) : a.is(0) ? b : a;
    }
    if (op == Op::select && (a.constant() || b == c)) {
        return a.is(0) ? c : b;
    }
    return std::nullopt;
}

Stage Graph::stage_of(Operands operands) const {
    const auto has = [&](Stage stage) {
        return std::ranges::any_of(operands, [&](std::uint32_t i) { return nodes_[i].stage == stage; });
    };
    if (stepping_ && has(Stage::tick) && has(Stage::birth)) {
        return Stage::step;
    }
    return std::max({nodes_[operands[0]].stage, nodes_[operands[1]].stage, nodes_[operands[2]].stage});
}

std::uint64_t Graph::key_of_operation(Op op, Operands operands, Stage stage) {
    static_assert(limits::operations <= 1 << 16 && op_count <= 1 << 8);
    std::uint64_t key = static_cast<std::uint64_t>(op) << 8 | static_cast<std::uint64_t>(stage);
    for (const std::uint32_t operand : operands) {
        key = key << 16 | operand;
    }
    return key;
}

Value Graph::operation(Op op, Operands operands, Stage stage) {
    const std::uint64_t key = key_of_operation(op, operands, stage);
    if (const auto found = operations_.find(key); found != operations_.end()) {
        return {*this, found->second};
    }
    const Bounds bounds =
        bounds_of(op, nodes_[operands[0]].bounds, nodes_[operands[1]].bounds, nodes_[operands[2]].bounds);
    const bool is_steady = stage <= Stage::tick && std::ranges::all_of(operands, [this](std::uint32_t i) {
                               return nodes_[i].is_steady;
                           });
    const Value value = add({.kind = Kind::operation,
                             .stage = stage,
                             .op = op,
                             .operands = operands,
                             .bounds = bounds,
                             .is_steady = is_steady});
    operations_.emplace(key, value.index());
    return value;
}

} // namespace sparkwire
