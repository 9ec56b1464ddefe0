#include "shared/simulation/engine/schedule.hpp"

#include "shared/simulation/engine/forms.hpp"

#include <algorithm>
#include <utility>

namespace sparkwire {
namespace {

// In values. A shorter branch would not repay its test, and a longer would keep too many waiting in slots.
constexpr Dataflow::Index shortest_branch = 5;
constexpr Dataflow::Index longest_branch = 256;

class ValueScheduler {
    using Index = Dataflow::Index;
    using Node = Dataflow::Node;

public:
    ValueScheduler(const Dataflow& flow, Register columns)
        : nodes_(flow.nodes), columns_(columns),
          facts_(nodes_.size()), schedule_{.values = std::vector<ValueSchedule::Value>(nodes_.size()),
                                           .slots = columns} {
        for (Register column = 0; column < columns; ++column) {
            schedule_.values[column].slot = column;
        }
        find_needed(flow.wanted);
        for (Index index = 0; index < nodes_.size(); ++index) {
            if (facts_[index].is_needed && nodes_[index].kind == Node::Kind::gathered) {
                schedule_.values[index].slot = schedule_.slots++;
            }
        }
        find_branches(flow.wanted);
        order_operations();
        compute_in_columns();
        find_stored();
        if (flow.wanted) {
            facts_[*flow.wanted].last_read = UINT32_MAX;
            facts_[*flow.wanted].is_stored = true;
        }
        give_slots();
    }

    ValueSchedule finish() { return std::move(schedule_); }

private:
    struct Facts {
        bool is_needed = false;
        bool is_ordered = false;
        bool is_stored = false;
        Index sine = 0; ///< of this value, if it is needed
        Index cosine = 0;
        /// The outermost `select` whose first choice is all that needs it, or 0. Nothing until a use is seen.
        std::optional<Index> owner;
        std::uint32_t position = 0; ///< in the order, from 1
        std::uint32_t last_read = 0;
    };

    void find_needed(std::optional<Index> wanted) {
        for (auto index = static_cast<Index>(nodes_.size()); index-- != 0;) {
            const Node& node = nodes_[index];
            if (!facts_[index].is_needed && !node.column && index != wanted) {
                continue;
            }
            facts_[index].is_needed = true;
            for (const Index input : node.inputs()) {
                facts_[input].is_needed = true;
                facts_[input].sine = node.op == Op::sin ? index : facts_[input].sine;
                facts_[input].cosine = node.op == Op::cos ? index : facts_[input].cosine;
            }
        }
    }

    /// Whether an operation can wait until just before a `select`.
    [[nodiscard]] bool can_wait(Index index, Index select, std::span<const Index> writes) const {
        const auto is_spoilt = [&](Index input) { return input < writes.size() && writes[input] < select; };
        return nodes_[index].kind == Node::Kind::operation && !is_question(nodes_[index].op) &&
               select - index <= longest_branch && std::ranges::none_of(nodes_[index].inputs(), is_spoilt);
    }

    void find_branches(std::optional<Index> wanted) {
        std::vector<Index> writes(columns_, UINT32_MAX); // of each column's last value
        for (auto index = static_cast<Index>(nodes_.size()); index-- != 0;) {
            const Node& node = nodes_[index];
            if (!facts_[index].is_needed) {
                continue;
            }
            Index owner = facts_[index].owner.value_or(0);
            owner = owner != 0 && index != wanted && can_wait(index, owner, writes) ? owner : 0;
            facts_[index].owner = owner;
            schedule_.values[owner].branch += owner != 0 ? 1 : 0;
            if (node.column) {
                writes[*node.column] = index;
            }
            for (std::uint8_t k = 0; k < node.input_count; ++k) {
                const Index user = owner == 0 && node.op == Op::select && k == 1 ? index : owner;
                std::optional<Index>& known = facts_[node.all_inputs[k]].owner;
                known = known.value_or(user) == user ? user : 0;
            }
        }
        for (ValueSchedule::Value& value : schedule_.values) {
            value.branch = value.branch < shortest_branch ? 0 : value.branch;
        }
    }

    /// The `select` in whose branch an operation is, or 0.
    [[nodiscard]] Index branch_of(Index index) const {
        const Index owner = facts_[index].owner.value_or(0);
        return schedule_.values[owner].branch != 0 ? owner : 0;
    }

    /// A branch goes just before its `select`. The sine and the cosine of one angle go together.
    void order_operations() {
        schedule_.order.reserve(nodes_.size());
        const auto append = [&](Index index) {
            if (!std::exchange(facts_[index].is_ordered, true)) {
                schedule_.order.push_back(index);
            }
        };
        const auto place = [&](Index index) {
            if (const Facts& angle = facts_[nodes_[index].all_inputs[0]];
                (nodes_[index].op == Op::sin || nodes_[index].op == Op::cos) && angle.sine != 0 &&
                angle.cosine != 0 && branch_of(angle.sine) == branch_of(index) &&
                branch_of(angle.cosine) == branch_of(index)) {
                append(angle.sine);
                append(angle.cosine);
            }
            append(index);
        };
        for (Index index = 0; index < nodes_.size(); ++index) {
            if (!facts_[index].is_needed || nodes_[index].kind != Node::Kind::operation ||
                branch_of(index) != 0) {
                continue;
            }
            for (Index earlier = index - std::min(index, longest_branch);
                 schedule_.values[index].branch != 0 && earlier < index; ++earlier) {
                if (branch_of(earlier) == index) {
                    place(earlier);
                }
            }
            place(index);
        }
    }

    [[nodiscard]] std::optional<std::uint8_t> accumulated_input(Index before, Index index) const {
        const std::span<const Index> inputs = nodes_[index].inputs();
        const auto found = std::ranges::find(inputs, before);
        if (found == inputs.end() || !accumulates(nodes_[before].op) || !accumulates(nodes_[index].op)) {
            return std::nullopt;
        }
        return static_cast<std::uint8_t>(found - inputs.begin());
    }

    /// Calls `visit` with each value that an operation makes.
    template <class Visit>
    void each_result(Index index, Visit visit) const {
        const auto answers = static_cast<Index>(bundle_size(nodes_[index].op));
        for (Index result = answers == 0 ? index : index + 1; result <= index + answers; ++result) {
            visit(result);
        }
    }

    void number_positions() {
        for (std::uint32_t position = 1; const Index index : schedule_.order) {
            each_result(index, [&](Index result) { facts_[result].position = position; });
            for (const Index input : nodes_[index].inputs()) {
                facts_[input].last_read = position;
            }
            ++position;
        }
    }

    /// A value needs no copy to its column if nothing reads the column's old value after it is computed. An
    /// answer always does, since the world may write past the end of a block.
    void compute_in_columns() {
        number_positions();
        std::erase_if(schedule_.order, [&](Index index) {
            const std::optional<Register> column = nodes_[index].column;
            if (!column) {
                return false;
            }
            const Index value = nodes_[index].all_inputs[0];
            const bool is_direct = nodes_[value].kind == Node::Kind::operation &&
                                   schedule_.values[value].slot == no_slot &&
                                   facts_[*column].last_read <= facts_[value].position;
            schedule_.values[is_direct ? value : index].slot = *column;
            return is_direct;
        });
        number_positions();
    }

    void find_stored() {
        std::optional<Index> before;
        for (const Index index : schedule_.order) {
            const Node& node = nodes_[index];
            std::optional<std::uint8_t>& accumulated = schedule_.values[index].accumulated_input;
            accumulated = before ? accumulated_input(*before, index) : std::nullopt;
            for (std::uint8_t k = 0; k < node.input_count; ++k) {
                facts_[node.all_inputs[k]].is_stored |= k != accumulated;
            }
            before = index;
        }
    }

    /// The slot that was freed last is used first, since it is in the cache.
    void give_slots() {
        const SlotIndex columns = schedule_.slots;
        std::vector<SlotIndex> free;
        for (std::uint32_t position = 1; const Index index : schedule_.order) {
            const auto take = [&](Index value) {
                if (free.empty()) {
                    free.push_back(schedule_.slots++);
                }
                schedule_.values[value].slot = free.back();
                free.pop_back();
            };
            const auto release = [&](Index value) {
                if (const SlotIndex slot = schedule_.values[value].slot;
                    slot != no_slot && slot >= columns && facts_[value].last_read <= position) {
                    facts_[value].last_read = UINT32_MAX; // it may be an input twice
                    free.push_back(slot);
                }
            };
            if (is_question(nodes_[index].op)) { // its answer may not overlap what it is given
                each_result(index, take);
                each_result(index, release);
            }
            std::ranges::for_each(nodes_[index].inputs(), release);
            if (facts_[index].is_stored && schedule_.values[index].slot == no_slot) {
                take(index);
            }
            ++position;
        }
    }

    const std::vector<Node>& nodes_;
    Register columns_;
    std::vector<Facts> facts_; ///< by node
    ValueSchedule schedule_;
};

} // namespace

ValueSchedule schedule_of(const Dataflow& flow, Register columns) {
    return ValueScheduler(flow, columns).finish();
}

} // namespace sparkwire
