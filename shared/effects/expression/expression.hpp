// Expressions as trees. They are immutable and cheap to copy.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace sparkwire {

struct Curve;
struct Easing;
struct Function;

/// The variable that `this` reads. It is 0 unless it is provided or assigned, and no event can set it.
inline const std::string this_variable = "this";

/// The length of a tick, in seconds.
inline const std::string delta_time_query = "query.delta_time";

/// The `medium_number` of the surface that a particle last touched, which `query.last_surface` tests.
inline const std::string last_surface_variable = "variable.particle_last_surface";

class Expression {
public:
    enum class Kind : std::uint8_t {
        number,      ///< or a string, which keeps its text, with its quotes, in `name`
        absent,      ///< another entity's value, or an empty array: it reads as 0, and is not set
        variable,    ///< `name`, in full and in lower case: "variable.size", "query.x", "temp.i"
        call,        ///< `function` of the operands; operators are functions too
        range,       ///< between two operands: one draw for each particle, or each cycle of an emitter
        curve,       ///< `curve`
        conditional, ///< condition, then, otherwise; only one branch has effects
        fallback,    ///< the first operand, unless it is a variable that is not set
        count,       ///< how many of the operands are not absent
        assignment,  ///< the operand, which `name` is set to, with its members if it is a struct
        sequence,    ///< each operand in turn; the value is the last one's
        body,        ///< the operand, with temp variables of its own, or what it returns
        loop,        ///< count, round
        return_value,
        break_loop,
        continue_loop,
    };
    struct Node {
        Kind kind = Kind::number;
        std::vector<Expression> operands;
        float number = 0;
        std::string name;
        const Function* function = nullptr;
        std::shared_ptr<const Curve> curve;
        std::size_t depth = 1;
    };

    Expression(float number = 0);
    explicit Expression(Node node);

    static Expression variable(std::string name);
    static Expression range(Expression low, Expression high);
    static Expression curve(Curve curve);
    /// `function` must be the name of one: "*", "math.sin".
    static Expression call(std::string_view function, std::vector<Expression> arguments);

    /// It is the number 0, as an absent field is.
    [[nodiscard]] bool is_zero() const { return node_->kind == Kind::number && node_->number == 0; }

    /// It is a copy of the other, and so should be worked out once for both.
    [[nodiscard]] bool is(const Expression& other) const { return node_ == other.node_; }

    /// Adds the name of every variable and query that it reads.
    void list_names(std::set<std::string>& names) const;

    const Node* operator->() const { return node_.get(); }

private:
    std::shared_ptr<const Node> node_;
};

struct Curve {
    enum class Kind : std::uint8_t {
        linear,      ///< straight lines between keys
        bezier,      ///< the four keys are the control values of one cubic over 0 to 1
        catmull_rom, ///< evenly spaced over 0 to 1; the first and last keys only set slopes
        hermite,     ///< cubics between keys that have slopes, and may jump at a key
        keyframes,   ///< as `hermite`, but each key has a `way` to the next, and its own `value` at its time
    };
    enum class Way : std::uint8_t { straight, held, cubic, eased };
    struct Key {
        float at = 0; ///< for `linear` and `hermite`, which need their keys in this order
        Expression value;
        // For `hermite`, where a slope is the rise over the whole of the neighbouring segment.
        Expression value_after;
        Expression slope_before;
        Expression slope_after;
        const Easing* easing = nullptr; ///< for `linear`: of the way from here to the next key
        Way way = Way::straight;
        /// For `eased`, a Bezier curve: how far through the segment its two inner control points are.
        std::array<float, 2> handles{};
    };

    Kind kind = Kind::linear;
    Expression input; ///< outside the keys, the end value holds
    std::vector<Key> keys;
};

} // namespace sparkwire
