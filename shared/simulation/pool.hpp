// The emitters and particles of one effect. Particles of every emitter share one table, so that thousands of
// small emitters still fill vector lanes. Their order in it means nothing.
#pragma once

#include "shared/simulation/counters.hpp"
#include "shared/simulation/emitters.hpp"
#include "shared/simulation/particle.hpp"

#include <string>

namespace sparkwire {

/// What a pool works with during a tick.
struct TickContext {
    Machine& machine;
    Budget& budget;
    Counters& counters;
    Tick now;
};

class Pool {
public:
    Pool(std::string name, CompiledEffect effect, bool interpolate);
    Pool(const Pool&) = delete;
    Pool& operator=(const Pool&) = delete;

    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] const CompiledEffect& effect() const { return effect_; }
    [[nodiscard]] std::size_t size() const { return table_.rows(); }

    [[nodiscard]] Particle particle(std::size_t index) const;

    /// The same particle a tick earlier; a newborn is at its birthplace. Needs `interpolate`.
    [[nodiscard]] Particle previous(std::size_t index) const;

    [[nodiscard]] Emitters& emitters() { return emitters_; }

    /// Steps every particle, and removes those that die.
    void step(const TickContext& context);

    /// Makes the particles that are due and admitted, and takes their first step.
    void give_birth(const TickContext& context);

private:
    using Channels = std::array<Register, channel::count>;

    void append(std::uint32_t row, std::uint32_t due, Admission admission);
    void step_from(std::size_t first, bool newborn, const TickContext& context);
    void remember(std::size_t first, std::size_t count, std::size_t from_channel, std::size_t to_channel);
    void remove(std::size_t first, std::span<const std::uint32_t> offsets, const TickContext& context);
    [[nodiscard]] Particle read_particle(std::size_t index, bool previous) const;

    // The table has the program's columns, then these.
    [[nodiscard]] std::size_t cell_column(std::size_t axis) const { return effect_.step.columns + axis; }
    [[nodiscard]] std::size_t weight_column() const { return cell_column(3); }

    std::string name_;
    CompiledEffect effect_;
    Emitters emitters_;
    Channels previous_columns_{}; ///< a copy from before the last step, or 0 for a channel that has none
    Table table_;
};

} // namespace sparkwire
