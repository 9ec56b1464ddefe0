// A program made ready to run: what is constant or unused is gone, and the rest has become micro-ops.
//
// Nothing here is stored or sent, and it changes no result, so it is free to change with any release.
#pragma once

#include "shared/simulation/engine/dataflow.hpp"
#include "shared/simulation/engine/micro_op.hpp"

#include <memory>
#include <optional>

namespace sparkwire {

class Routine {
public:
    /// It is put for a whole block at once, so every strip first takes the micro-ops before it.
    struct Question {
        Op op = Op::sweep;
        std::uint32_t position = 0;
        std::array<SlotIndex, 9> given{};
        std::array<SlotIndex, largest_bundle> answer{};
    };

    /// An emitter column, which is fetched for a whole block before anything else.
    struct Gather {
        Register column = 0;
        SlotIndex slot = 0;
    };

    /// A shorter routine that gives the same results, for a block in which every row keeps to a bound.
    struct Shortcut {
        ColumnBound assumed;
        std::shared_ptr<const Routine> routine; ///< null if there is none
    };

    Routine() = default;

    /// `program` must be valid, apart from its size. Of its temporaries, only `wanted` can be read after it.
    explicit Routine(const Program& program, std::optional<Register> wanted = std::nullopt);

    [[nodiscard]] const std::vector<MicroOp>& code() const { return code_; }
    [[nodiscard]] const std::vector<Question>& questions() const { return questions_; }
    [[nodiscard]] const std::vector<Gather>& gathers() const { return gathers_; }
    [[nodiscard]] const Shortcut& shortcut() const { return shortcut_; }
    [[nodiscard]] const std::vector<LookupRow>& lookup_table() const { return lookup_table_; }

    [[nodiscard]] std::size_t columns() const { return columns_; }
    [[nodiscard]] std::size_t temporaries() const { return temporaries_; }

    /// Where the value is that the program leaves in a column, or in the register that is wanted.
    [[nodiscard]] SlotIndex slot_of(Register r) const { return r < columns_ ? r : wanted_; }

    /// Steps of an allowance to run over `rows`, besides what the world takes to answer.
    [[nodiscard]] std::uint64_t cost(std::size_t rows) const;

    [[nodiscard]] std::size_t bytes() const;

private:
    void assemble(const Dataflow& flow, Register columns);

    std::vector<MicroOp> code_;
    std::vector<Question> questions_;
    std::vector<Gather> gathers_;
    Shortcut shortcut_;
    std::vector<LookupRow> lookup_table_; ///< it serves the shortcut too
    SlotIndex columns_ = 0;
    SlotIndex temporaries_ = 0;
    SlotIndex wanted_ = 0;
    std::uint64_t row_cost_ = 0;
};

} // namespace sparkwire
