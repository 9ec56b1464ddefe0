#include "shared/simulation/engine/schedule.hpp"

#include "shared/simulation/engine/forms.hpp"

#include <algorithm>
#include <utility>

namespace sparkwire {
namespace {

class ValueScheduler {
    using Index = Dataflow::Index;
    using Node = Dataflow::Node;

public:
    ValueScheduler(const Dataflow& flow, Register columns)
        : nodes_(flow.nodes),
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

    /// The sine and the cosine of one angle go together.
    void order_operations() {
        schedule_.order.reserve(nodes_.size());
        const auto place = [&](Index index) {
            if (!std::exchange(facts_[index].is_ordered, true)) {
                schedule_.order.push_back(index);
            }
        };
        for (Index index = 0; index < nodes_.size(); ++index) {
            const Node& node = nodes_[index];
            if (!facts_[index].is_needed || node.kind != Node::Kind::operation) {
                continue;
            }
            if (const Facts& angle = facts_[node.all_inputs[0]];
                (node.op == Op::sin || node.op == Op::cos) && angle.sine != 0 && angle.cosine != 0) {
                place(angle.sine);
                place(angle.cosine);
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
    std::vector<Facts> facts_; ///< by node
    ValueSchedule schedule_;
};

} // namespace

ValueSchedule schedule_of(const Dataflow& flow, Register columns) {
    return ValueScheduler(flow, columns).finish();
}

} // namespace sparkwire
