#include "shared/simulation/particles/step_programs.hpp"

#include <algorithm>
#include <map>

namespace sparkwire {
namespace {

/// Calls `visit` with each operand of `line` that is a register.
template <class Line, class Visit>
void each_operand(Line& line, Visit visit) {
    const std::array operands{&line.a, &line.b, &line.c};
    for (std::size_t k = 0; line.op != Op::gather && k < arity(line.op); ++k) {
        visit(*operands[k]);
    }
}

/// The emitter columns that births write, between the step of the older particles and that of the newborn.
ColumnSet carried_by_births(const Part& part) {
    ColumnSet columns;
    for (std::size_t i = 0; part.tally && i < part.tally->carries.size(); ++i) {
        columns.set(part.tally->carries[i].to);
    }
    return columns;
}

/// The emitter columns that anything can write after `start`.
ColumnSet changing_columns(const CompiledEffect& effect, const Part& part) {
    ColumnSet columns = carried_by_births(part);
    columns.set(emitter_column::first_ordinal);
    for (Register column = emitter_column::origin; column < part.emitter_builtins; ++column) {
        columns[column] = columns[column] || part.is_root || part.is_bound;
    }
    for (const Instruction& line : part.tick.code) {
        if (line.result < part.tick.columns) {
            columns.set(line.result);
        }
    }
    for (const Carry& carry : part.shared) {
        columns.set(carry.to);
    }
    for (std::size_t i = 0; !effect.adjustable.empty() && i < part.intakes.size(); ++i) {
        columns.set(part.intakes[i].value).set(part.intakes[i].given);
    }
    return columns;
}

/// What `step` does with its columns.
struct ColumnUses {
    explicit ColumnUses(const Part& part) {
        const auto need = [&](Register r) {
            if (r < part.step.columns) {
                needed.set(r);
            }
        };
        for (const Instruction& line : part.step.code) {
            each_operand(line, [&](Register r) {
                if (r < part.step.columns && !written[r]) {
                    need(r);
                }
            });
            if (line.result < part.step.columns) {
                rewritten[line.result] = written[line.result];
                written.set(line.result);
            }
        }
        need(part.fate);
        for (const Firing& firing : part.firings) {
            need(firing.flag);
            std::ranges::for_each(firing.position, need);
            std::ranges::for_each(firing.arguments, need, &Carry::from);
            if (firing.contact) {
                std::ranges::for_each(*firing.contact, need);
            }
        }
    }

    ColumnSet written;
    ColumnSet rewritten; ///< written more than once
    ColumnSet needed;    ///< by the next step, or by the simulation
};

/// The lines of `step` that can run again after it, and the columns that they write.
std::vector<Instruction> find_looks(const Part& part, const ColumnUses& uses, ColumnSet& look_columns) {
    const Program& step = part.step;
    const ColumnSet carried = carried_by_births(part);
    // Whether a register, at this line, holds what those lines would find in it.
    std::vector<bool> is_known(step.registers(), true);
    for (Register column = 0; column < step.columns; ++column) {
        is_known[column] = !uses.written[column];
    }
    std::vector<Instruction> lines;
    for (const Instruction& line : step.code) {
        bool repeats = line.op == Op::gather ? !carried[line.a] : is_arithmetic(line.op);
        each_operand(line, [&](Register r) { repeats = repeats && is_known[r]; });
        if (line.result >= step.columns) {
            is_known[line.result] = repeats;
        } else {
            is_known[line.result] = !uses.rewritten[line.result];
            repeats = repeats && is_known[line.result] && !uses.needed[line.result];
            look_columns[line.result] = repeats;
        }
        if (repeats) {
            lines.push_back(line);
        }
    }
    return lines;
}

/// The last constants of `program` are there for this.
Program specialised(Program program, const Records* records) {
    for (Instruction& line : program.code) {
        const std::optional<Lane> value =
            line.op == Op::gather && records != nullptr ? records->common(line.a) : std::nullopt;
        if (value) {
            const std::size_t index = program.constants.size() - 1 - line.a;
            program.constants[index] = *value;
            line = {Op::copy, line.result, static_cast<Register>(program.columns + index)};
        }
    }
    return program;
}

/// Asks of blocks alone. The constant `zero` stands for the rest of each answer.
Program without_colliders(Program program, Register zero) {
    std::vector<bool> is_landing(program.registers());
    for (Instruction& line : program.code) {
        if (line.op == Op::unbundle && is_landing[line.a] &&
            program.constants[line.b - program.columns] >= bundle_size(Op::sweep)) {
            line = {Op::copy, line.result, zero};
        }
        is_landing[line.result] = line.op == Op::collide;
        line.op = line.op == Op::collide ? Op::sweep : line.op;
    }
    return program;
}

} // namespace

StepPrograms::StepPrograms(const CompiledEffect& effect, const Part& part) : motion(part.step) {
    const ColumnUses uses(part);
    written = uses.written;
    looks = {motion.columns, motion.constants, motion.temporaries, find_looks(part, uses, look_columns)};

    const ColumnSet changes = changing_columns(effect, part);
    std::map<Register, Register> indices;
    for (const bool wants_changing : {true, false}) {
        changing = gathered.size();
        for (const Instruction& line : part.step.code) {
            if (line.op == Op::gather && changes[line.a] == wants_changing &&
                indices.emplace(line.a, gathered.size()).second) {
                gathered.push_back(line.a);
            }
        }
    }

    // Each of those gets a spare constant, after one that stays 0. In `motion`, each look goes to a
    // temporary, which is then not needed.
    zero = static_cast<Register>(motion.columns + motion.constants.size());
    const std::size_t spare = 1 + gathered.size();
    const auto renumbered = [&](Register r) {
        return static_cast<Register>(r < part.step.columns || part.step.is_constant(r) ? r : r + spare);
    };
    std::map<Register, Register> stand_ins;
    for (Program* program : {&looks, &motion}) {
        program->constants.resize(program->constants.size() + spare);
        for (Register column = 0; program == &motion && column < motion.columns; ++column) {
            if (look_columns[column]) {
                stand_ins[column] = static_cast<Register>(motion.registers());
                ++motion.temporaries;
            }
        }
        const auto replace = [&](Register& r) { r = stand_ins.contains(r) ? stand_ins[r] : renumbered(r); };
        for (Instruction& line : program->code) {
            each_operand(line, replace);
            replace(line.result);
            line.a = line.op == Op::gather ? indices[line.a] : line.a;
        }
    }
    fate = renumbered(part.fate);
}

StepRoutines::StepRoutines(const StepPrograms& programs, const Records* records, bool meets_colliders)
    : motion(
          specialised(meets_colliders ? programs.motion : without_colliders(programs.motion, programs.zero),
                      records),
          programs.fate),
      looks(specialised(programs.looks, records)) {}

} // namespace sparkwire
