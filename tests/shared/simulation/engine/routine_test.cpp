#include "shared/conformance/suite.hpp"
#include "shared/simulation/engine/forms.hpp"
#include "shared/simulation/engine/machine.hpp"
#include "shared/simulation/engine/random.hpp"
#include "shared/simulation/particles/step_programs.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>

#include <cmath>
#include <numeric>
#include <random>
#include <set>

using namespace sparkwire;

namespace {

constexpr float infinite_number = std::numeric_limits<float>::infinity();
constexpr std::array routine_numbers{0.0F, -0.0F, 1.0F,  2.0F,  3.0F,  4.0F,
                                     5.0F, 0.5F,  -3.0F, 7.25F, 3e38F, -infinite_number};

/// Few registers, so that they often clash: columns, then constants, temporaries and a bundle or an answer.
class RandomProgram {
public:
    static constexpr Register columns = 7;
    static constexpr Register gathered_columns = 3;

    explicit RandomProgram(std::mt19937& random) : random_(random) {
        for (Lane index = 0; index < largest_bundle; ++index) {
            program.constants.push_back(index); // to unbundle
        }
        std::ranges::transform(routine_numbers, std::back_inserter(program.constants), to_lane);
        program.lookup_table = {
            {-1, 1, 2, 3, 4, 5, 6, 7, 8, 9}, {0, 10, 20}, {0, 30}, {1, 0, 0, 40}, {2, 50}};
        first_temporary_ = static_cast<Register>(program.registers());
        program.temporaries = temporaries + 4;
        for (Register k = 0; k < temporaries; ++k) {
            add(Op::copy, first_temporary_ + k, k);
        }
        if (below(2) == 0) { // as a stream works out the length of a step
            add(Op::add, first_temporary_, 1, number());
            if (below(2) == 0) {
                add(Op::multiply_add, 3, 1, number(), number());
                add(Op::max, 1, first_temporary_, 3);
                add(Op::add, first_temporary_, 1, number());
            }
            add(Op::min, first_temporary_, first_temporary_, number());
            for (int k = 0; k < 4; ++k) {
                add(Op::multiply, first_temporary_, first_temporary_, number());
            }
            add(Op::add, 2, 2, first_temporary_);
        }
        for (std::size_t left = 1 + below(30); left != 0; --left) {
            add_any(static_cast<Op>(below(op_count)));
            if (below(16) == 0) {
                add_branch();
            }
        }
        wanted = first_temporary_ + below(temporaries);
    }

    Program program{columns};
    Register wanted = 0;

private:
    static constexpr Register temporaries = 4;

    Register below(std::size_t count) { return static_cast<Register>(random_() % count); }
    Register number() { return first_temporary_ - 1 - below(routine_numbers.size()); }
    Register target() {
        return below(2) == 0 ? 1 + below(columns - 1) : first_temporary_ + below(temporaries);
    }
    Register operand() { return below(3) == 0 ? last_ : below(3) == 0 ? number() : target(); }

    void add(Op op, Register result, Register a, Register b = 0, Register c = 0) {
        program.code.push_back(
            {op, result, a, arity(op) > 1 ? b : Register{}, arity(op) > 2 ? c : Register{}});
        last_ = bundle_size(op) == 0 ? result : last_;
    }

    void add_arithmetic(Op op) {
        const std::array registers{target(), operand(), operand(), operand()};
        add(op, registers[0], registers[1], registers[2], registers[3]);
        if ((op == Op::sin || op == Op::cos) && below(2) == 0) {
            add(op == Op::sin ? Op::cos : Op::sin, target(), registers[1]);
        }
    }

    /// A long first choice, with other work in its midst, for a condition that is often false in every row.
    void add_branch() {
        const Register choice = first_temporary_ + temporaries;
        const Register condition = choice + 1;
        const Register threshold = number();
        add(Op::less, condition, threshold, target());
        add(Op::copy, choice, target());
        for (std::size_t left = 4 + below(6); left != 0; --left) {
            const std::array registers{target(), target(), target()};
            add(std::array{Op::add, Op::multiply, Op::sin, Op::cos, Op::select}[below(5)], choice, choice,
                registers[0], registers[1]);
            if (below(3) == 0) {
                add(Op::subtract, registers[2], registers[1], number());
            }
        }
        const std::array registers{target(), target()};
        add(Op::select, registers[0], condition, choice, registers[1]);
    }

    void add_any(Op op) {
        if (op == Op::gather) {
            const Register result = target();
            add(op, result, below(gathered_columns));
        } else if (!is_question(op)) {
            add_arithmetic(is_arithmetic(op) ? op : op == Op::bundle ? Op::copy : Op::select);
        } else {
            const Register bundle = first_temporary_ + temporaries;
            for (Register k = 0; k < 3; ++k) {
                const std::array values{operand(), operand(), operand()};
                add(Op::bundle, bundle + k, values[0], values[1], values[2]);
            }
            add_arithmetic(Op::add);
            add(op, bundle + 3, bundle, bundle + 1, bundle + 2);
            for (std::size_t left = below(4); left != 0; --left) {
                const Register result = target();
                add(Op::unbundle, result, bundle + 3, columns + below(bundle_size(op)));
            }
        }
    }

    std::mt19937& random_;
    Register first_temporary_ = 0;
    Register last_ = 1;
};

/// As program.hpp defines it. The elementary functions have tests of their own.
Lane one_lane(Op op, Lane a, Lane b, Lane c) {
    const float x = to_float(a);
    const float y = to_float(b);
    const float sum = x * y + to_float(c);
    switch (op) {
    case Op::copy:
        return a;
    case Op::add:
        return to_lane(x + y);
    case Op::subtract:
        return to_lane(x - y);
    case Op::multiply:
        return to_lane(x * y);
    case Op::divide:
        return y != 0 && std::isfinite(x / y) ? to_lane(x / y) : 0;
    case Op::multiply_add:
        return to_lane(sum);
    case Op::ramp:
        return sum > 0 ? to_lane(std::min(sum, 1.0F)) : 0;
    case Op::min:
        return x < y ? a : b;
    case Op::max:
        return x > y ? a : b;
    case Op::abs:
        return to_lane(std::abs(x));
    case Op::floor:
        return to_lane(std::floor(x) + 0.0F);
    case Op::sqrt:
        return x > 0 ? to_lane(std::sqrt(x)) : 0;
    case Op::less:
        return to_lane(x < y ? 1 : 0);
    case Op::less_equal:
        return to_lane(x <= y ? 1 : 0);
    case Op::equal:
        return to_lane(x == y ? 1 : 0);
    case Op::select:
        return x == 0 ? c : b;
    case Op::mix:
        return mix(a, b);
    case Op::random:
        return to_lane(random_unit(a, b));
    case Op::increment:
        return a + 1;
    case Op::to_float:
        return to_lane(static_cast<float>(static_cast<std::int32_t>(a)));
    case Op::difference:
        return a - b;
    default:
        return evaluate(op, a, b, c);
    }
}

/// A world whose answers are what it was given, backwards.
void answer_backwards(const Questions& questions) {
    for (std::size_t k = 0, given = 3 * arity(questions.op); k < bundle_size(questions.op); ++k) {
        const std::size_t from = given - 1 - k % given;
        std::copy_n(questions.given[from / 3][from % 3], questions.count, questions.answer[k]);
    }
}

/// The registers that one row ends with, an instruction at a time. Nothing if it reads a NaN as an integer.
std::optional<std::vector<Lane>> line_by_line(const Program& program, const Table& table, std::size_t row,
                                              const Table& emitters) {
    std::vector<Lane> lanes(program.registers());
    std::vector<std::vector<Lane>> bundles(program.registers());
    for (std::size_t r = 0; r < program.columns + program.constants.size(); ++r) {
        lanes[r] = read(program, static_cast<Register>(r), table, row);
    }
    for (const auto& [op, result, a, b, c] : program.code) {
        if (op == Op::gather) {
            lanes[result] = emitters.column(a)[lanes[0]];
        } else if (op == Op::bundle) {
            bundles[result] = {lanes[a], lanes[b], lanes[c]};
        } else if (op == Op::unbundle) {
            lanes[result] = bundles[a][lanes[b] % bundles[a].size()];
        } else if (op == Op::look_up) {
            std::size_t found = 0;
            while (found + 1 < program.lookup_table.size() &&
                   !(program.lookup_table[found][0] > to_float(bundles[a][0]))) {
                ++found;
            }
            bundles[result].clear();
            std::ranges::transform(std::span(program.lookup_table[found]).subspan(1),
                                   std::back_inserter(bundles[result]), to_lane);
        } else if (is_question(op)) {
            const std::array given{a, b, c};
            bundles[result].clear();
            for (std::size_t k = 3 * arity(op); k-- != 0;) {
                bundles[result].push_back(bundles[given[k / 3]][k % 3]);
            }
        } else if (takes_integers(op) && op != Op::select &&
                   (std::isnan(to_float(lanes[a])) || std::isnan(to_float(lanes[b])))) {
            return std::nullopt;
        } else {
            lanes[result] = one_lane(op, lanes[a], lanes[b], lanes[c]);
        }
    }
    return lanes;
}

bool are_alike(Lane one, Lane other) {
    return one == other || (std::isnan(to_float(one)) && std::isnan(to_float(other)));
}

/// Its rows repeat after so many, which no vector's width divides.
constexpr std::size_t distinct_rows = 13;

Table random_table(std::size_t columns, std::size_t rows, std::mt19937& random) {
    Table table(columns);
    table.reserve(rows + random() % 200);
    table.resize(rows);
    const Lane mask = random() % 2 == 0 ? ~0U : ~0U >> 1; // without signs, a shortcut is often taken
    for (std::size_t column = 0; column < columns; ++column) {
        Lane* const lanes = table.column(column);
        for (std::size_t row = 0; row < rows; ++row) {
            lanes[row] = row >= distinct_rows ? lanes[row - distinct_rows]
                         : random() % 4 == 0
                             ? mask & to_lane(routine_numbers[random() % routine_numbers.size()])
                             : mask & to_lane(static_cast<float>(random() % 401) / 40 - 5);
        }
    }
    return table;
}

} // namespace

TEST_CASE("A routine gives what its instructions do one by one, on every target", "[engine]") {
    std::mt19937 random(5);
    const Table emitters = random_table(RandomProgram::gathered_columns, distinct_rows, random);
    const std::vector<const Kernels*> targets = every_target();
    std::set<std::size_t> used;
    std::size_t shortcuts = 0;
    for (int trial = 0; trial < 1500; ++trial) {
        const RandomProgram made(random);
        validate(made.program, 1, emitters.columns());
        const Routine routine(made.program, made.wanted);
        for (const MicroOp& micro_op : routine.code()) {
            used.insert(micro_op.form);
        }
        shortcuts += routine.shortcut().routine ? 1 : 0;
        const std::size_t count = 1 + random() % (trial % 3 == 0 ? block_rows : 40);
        const std::size_t first = random() % 20;
        const std::size_t after = trial % 2 == 0 ? 0 : 40;
        Table given = random_table(RandomProgram::columns, first + count + after, random);
        for (std::size_t row = 0; row < given.rows(); ++row) {
            given.column(0)[row] = static_cast<Lane>(row % distinct_rows);
        }
        std::vector<std::optional<std::vector<Lane>>> expected;
        for (std::size_t row = 0; row < std::min(count, distinct_rows); ++row) {
            expected.push_back(line_by_line(made.program, given, first + row, emitters));
        }
        for (const Kernels* kernels : targets) {
            Table table = given;
            Machine machine(*kernels);
            machine.run_rows(routine, table, first, first + count,
                             {.emitters = &emitters, .world = answer_backwards});
            std::size_t faults = 0;
            for (const Register r : std::array<Register, 8>{0, 1, 2, 3, 4, 5, 6, made.wanted}) {
                const Lane* const lanes = machine.lanes(r);
                for (std::size_t row = 0; row < count; ++row) {
                    const auto& registers = expected[row % distinct_rows];
                    faults += !registers || are_alike(lanes[row], (*registers)[r]) ? 0 : 1;
                }
            }
            for (std::size_t column = 0; column < table.columns();
                 ++column) { // the rows around are left alone
                const auto is_kept = [&](std::size_t from, std::size_t to) {
                    return std::equal(table.column(column) + from, table.column(column) + to,
                                      given.column(column) + from);
                };
                faults += is_kept(0, first) &&
                                  is_kept(std::min(first + count + widest_vector, table.rows()), table.rows())
                              ? 0
                              : 1;
            }
            CAPTURE(trial, kernels->target);
            REQUIRE(faults == 0);
        }
    }
    CHECK(used.size() == forms.size() + 1);
    CHECK(used.contains(skip_form));
    CHECK(shortcuts > 50);
}

TEST_CASE("A step's motion and then its looks give what the whole step does, specialised or not",
          "[engine]") {
    std::mt19937 random(6);
    Machine machine(default_kernels());
    std::size_t looks = 0;
    for (int trial = 0; trial < 1500; ++trial) {
        const RandomProgram made(random);
        Part part{.tick = {.columns = emitter_column::count}, .step = made.program, .fate = made.wanted};
        const StepPrograms programs({}, part);
        looks += programs.look_columns.count();

        Table emitters = random_table(RandomProgram::gathered_columns, distinct_rows, random);
        std::fill_n(emitters.column(trial % 3), distinct_rows, emitters.column(trial % 3)[0]);
        Table table = random_table(RandomProgram::columns, distinct_rows, random);
        std::iota(table.column(0), table.column(0) + distinct_rows, 0);
        Records records(programs.gathered.size());
        records.grow_to(distinct_rows);
        for (std::size_t index = 0; index < records.columns(); ++index) {
            records.store(index, {emitters.column(programs.gathered[index]), distinct_rows}, table.column(0));
        }

        const Table given = table;
        const StepRoutines routines(programs, trial % 2 == 0 ? &records : nullptr);
        machine.run(routines.motion, table, 0, {.records = &records, .world = answer_backwards});
        const std::vector<Lane> fates(machine.lanes(programs.fate),
                                      machine.lanes(programs.fate) + distinct_rows);
        for (std::size_t column = 0; column < table.columns(); ++column) { // as a death may leave them
            std::fill_n(table.column(column), programs.look_columns[column] ? distinct_rows : 0, to_lane(99));
        }
        machine.run(routines.looks, table, 0, {.records = &records});
        std::size_t faults = 0;
        for (std::size_t row = 0; row < distinct_rows; ++row) {
            if (const auto expected = line_by_line(made.program, given, row, emitters)) {
                faults += are_alike(fates[row], (*expected)[made.wanted]) ? 0 : 1;
                for (std::size_t column = 0; column < table.columns(); ++column) {
                    faults += are_alike(table.column(column)[row], (*expected)[column]) ? 0 : 1;
                }
            }
        }
        CAPTURE(trial);
        REQUIRE(faults == 0);
    }
    CHECK(looks > 100);
}

TEST_CASE("A routine leaves out copies, work on constants and whatever nothing needs", "[engine]") {
    // Registers 0 to 2 are columns, 3 and 4 constants and 5 to 8 temporaries.
    const Program program{3,
                          {to_lane(2), to_lane(3)},
                          4,
                          {{Op::copy, 5, 3},
                           {Op::less, 6, 4, 5},
                           {Op::bundle, 7, 0, 1, 2},
                           {Op::medium, 7, 7},
                           {Op::sin, 7, 1},
                           {Op::multiply, 8, 5, 4},
                           {Op::select, 8, 6, 7, 8},
                           {Op::add, 7, 1, 8},
                           {Op::copy, 2, 7}}};
    validate(program, 0, 0);
    const Routine routine(program);
    CHECK(routine.code().size() == 1);
    CHECK(routine.questions().empty());
    CHECK(routine.temporaries() == 0);
    Table table(3);
    table.resize(1);
    table.column(1)[0] = to_lane(1);
    Machine(default_kernels()).run(routine, table);
    CHECK(to_float(table.column(2)[0]) == 7);
}

TEST_CASE("Every row of a table that is too large for the caches is run once", "[engine]") {
    Table table(16);
    table.resize(70'001);
    Machine(default_kernels()).run(Routine({.columns = 16, .code = {{Op::increment, 15, 15}}}), table);
    CHECK(std::count(table.column(15), table.column(15) + table.rows(), 1) == 70'001);
}

TEST_CASE("A bundle keeps the values that it was made from, whatever becomes of their registers",
          "[engine]") {
    // Registers 0 to 2 are columns, 3 to 5 constants and 6 to 8 temporaries.
    const Program program{3,
                          {0, 2, to_lane(10)},
                          3,
                          {{Op::add, 6, 0, 5},
                           {Op::bundle, 7, 6, 6, 1},
                           {Op::add, 1, 6, 6},
                           {Op::copy, 6, 5},
                           {Op::pull, 7, 7, 7},
                           {Op::unbundle, 8, 7, 3},
                           {Op::unbundle, 2, 7, 4},
                           {Op::add, 0, 8, 6}}};
    validate(program, 0, 0);
    Table table(3);
    table.resize(1);
    table.column(0)[0] = to_lane(1);
    table.column(1)[0] = to_lane(5);
    const auto reverse = [](const Questions& questions) {
        for (std::size_t k = 0; k < 3; ++k) {
            questions.answer[k][0] = questions.given[0][2 - k][0];
        }
    };
    Machine(default_kernels()).run(Routine(program), table, 0, {.world = reverse});
    CHECK(to_float(table.column(0)[0]) == 15);
    CHECK(to_float(table.column(1)[0]) == 22);
    CHECK(to_float(table.column(2)[0]) == 11);
}

TEST_CASE("A program that mixes bundles up with numbers is refused", "[engine]") {
    // Register 3 is a bundle, and 4 an answer of two values.
    const auto with = [](Instruction last) {
        return test::error_of([&] {
            validate({1, {1, 2}, 3, {{Op::bundle, 3, 0, 0, 0}, {Op::medium, 4, 3}, last}}, 0, 0);
        });
    };
    CHECK(with({Op::unbundle, 0, 4, 1}) == "no error");
    for (const Instruction& last : {Instruction{Op::unbundle, 0, 4, 2}, Instruction{Op::unbundle, 0, 4, 0},
                                    Instruction{Op::unbundle, 0, 0, 1}, Instruction{Op::copy, 0, 3},
                                    Instruction{Op::medium, 5, 0}, Instruction{Op::medium, 5, 4}}) {
        CHECK(with(last) == "instruction 2 misuses a bundle");
    }
    CHECK(with({Op::medium, 0, 3}) == "instruction 2 writes a register that it may not");
}
