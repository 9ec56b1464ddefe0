// All of an effect's arithmetic as one graph of values, optimised as it is built.
//
// Each value belongs to the earliest stage at which it can be known. That alone folds constants, lifts
// per-emitter work out of per-particle work, and lifts what is fixed at birth out of the step. Equal
// operations are shared, and the assembler later drops whatever no result needs.
#pragma once

#include "shared/effects/expression/bounds.hpp"
#include "shared/simulation/engine/table.hpp"

#include <array>
#include <map>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace sparkwire {

enum class Stage : std::uint8_t {
    constant, ///< known when compiling
    start,    ///< fixed for an emitter
    tick,     ///< changes with an emitter's ticks
    birth,    ///< fixed for a particle
    step,     ///< changes with a particle's steps
};

class Graph;

/// A handle to a node of a graph.
class Value {
public:
    Value() = default;
    Value(Graph& graph, std::uint32_t index) : graph_(&graph), index_(index) {}

    [[nodiscard]] Graph& graph() const { return *graph_; }
    [[nodiscard]] std::uint32_t index() const { return index_; }
    [[nodiscard]] Stage stage() const;
    /// Nothing changes it while its emitter runs, unless a parameter is set.
    [[nodiscard]] bool is_steady() const;
    [[nodiscard]] Bounds bounds() const;
    [[nodiscard]] std::optional<float> constant() const;
    [[nodiscard]] bool is(float number) const { return constant() == number; }

    /// The same node, not the same number.
    bool operator==(const Value&) const = default;

private:
    Graph* graph_ = nullptr;
    std::uint32_t index_ = 0;
};

class Graph {
public:
    enum class Kind : std::uint8_t {
        constant,  ///< `lane`
        operation, ///< `op` of `operands`
        input,     ///< a column that something outside the program sets
        state,     ///< keeps its value between runs: first operands[0], and after each run operands[1]
        latest,    ///< at a birth, what the input or state operands[0] of the emitter holds at that moment
    };
    struct Node {
        Kind kind = Kind::constant;
        Stage stage = Stage::constant;
        Op op = Op::copy;
        std::array<std::uint32_t, 3> operands{};
        Lane lane = 0;
        std::optional<Register> column; ///< of an input that has a fixed one
        Bounds bounds;
        bool is_steady = stage <= Stage::start;
    };

    Graph() { constant(0); }
    Graph(const Graph&) = delete;
    Graph& operator=(const Graph&) = delete;

    Value constant(float number) { return bits(to_lane(number)); }
    Value bits(Lane lane);

    /// A column of the emitter (`start`, or `tick` if it changes) or of the particle (`birth`).
    Value input(Stage stage, std::optional<Register> column = std::nullopt, Bounds bounds = {});

    /// An input of the emitter that can be set again while it runs.
    Value adjustable_input(Bounds bounds = {});

    /// A value that an emitter (`tick`) or a particle (`step`) keeps. It stays the same until `set_next`.
    Value state(Stage stage, Value initial, Bounds bounds = {});
    void set_next(Value state, Value next);

    Value latest(Value emitter_column);

    Value apply(Op op, Value a, Value b, Value c);
    Value apply(Op op, Value a, Value b) { return apply(op, a, b, constant(0)); }
    Value apply(Op op, Value a) { return apply(op, a, constant(0)); }

    /// Puts a question to the world, at a birth or, after `begin_step`, at each step.
    std::array<Value, largest_bundle> ask(Op op, std::initializer_list<std::array<Value, 3>> bundles);

    /// `value` as it was when the particle was born.
    Value frozen_at_birth(Value value);

    /// From here on, an emitter's changing value combined with a particle's fixed one changes every step.
    void begin_step() { stepping_ = true; }

    [[nodiscard]] const Node& operator[](std::uint32_t index) const { return nodes_[index]; }
    [[nodiscard]] std::size_t size() const { return nodes_.size(); }

private:
    using Operands = std::array<std::uint32_t, 3>;
    /// No graph has more nodes than 16 bits can number, so an operation and its stage fit one word.
    static std::uint64_t key_of_operation(Op op, Operands operands, Stage stage);

    std::optional<Value> simplify(Op op, Value a, Value b, Value c);
    Value operation(Op op, Operands operands, Stage stage);
    [[nodiscard]] Stage stage_of(Operands operands) const;
    Value add(const Node& node);

    std::vector<Node> nodes_;
    std::unordered_map<Lane, std::uint32_t> constants_;
    std::unordered_map<std::uint64_t, std::uint32_t> operations_;
    bool stepping_ = false;
};

} // namespace sparkwire
