// Compiles one emitter of an effect into a part.
#pragma once

#include "shared/effect/lowering.hpp"
#include "shared/expression/assembler.hpp"

namespace sparkwire {

/// How an emitter stands in its effect.
struct Role {
    std::uint32_t root = 0; ///< as in `Lowering`
    bool leashed = false;
    /// If a particle fires it: the only variables that it is given.
    std::optional<std::map<std::string, Bounds>> passed;
};

/// An emitter as a graph, with the values that the simulation reads.
struct Lowered {
    Lowered(const Effect& effect, std::uint32_t tick_rate, const Role& role, const Mutations& expected);

    /// A cap that can never be reached costs nothing.
    [[nodiscard]] bool cap_can_bind() const;

    Compilation compilation;
    EmitterValues emitter;
    BirthValues birth;
    StepValues step;
    Value crowd;
    Mutations found;
};

/// Throws an Error if the emitter passes a limit.
class PartCompiler {
public:
    PartCompiler(const Effect& effect, std::uint32_t tick_rate, const Role& role);

    /// All but its firings and its horizon. Variables that an event can set are added to `parameters`. Call
    /// it once, first.
    Part part(std::vector<std::string>& parameters);

    /// Of the offspring with this index, to the part that `child` has made.
    [[nodiscard]] Firing firing(std::size_t offspring, const PartCompiler& child, std::uint16_t part) const;

    [[nodiscard]] const Lowered& lowered() const { return lowered_; }

private:
    std::vector<Intake> intakes(std::vector<std::string>& parameters);
    [[nodiscard]] std::optional<Tally> tally() const;

    const Effect& effect_;
    bool is_root_;
    Lowered lowered_;
    Assembler assembler_;
};

} // namespace sparkwire
