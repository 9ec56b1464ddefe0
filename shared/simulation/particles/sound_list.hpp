// The sounds that a simulation has made.
#pragma once

#include "shared/simulation/particles/definitions.hpp"
#include "shared/simulation/world/environment.hpp"
#include "sparkwire/particle.hpp"

#include <set>

namespace sparkwire {

/// Sounds are told in this order. A tick that has too many loses the last.
struct SoundKey {
    Tick tick = 0;
    std::uint8_t rank = 0; ///< 0 if it is essential, and then by priority
    Id id = 0;
    auto operator<=>(const SoundKey&) const = default;
};

/// A `Sound` without copies of its names.
struct FiredSound {
    SoundKey key;
    Id root = 0;
    std::shared_ptr<const Definition> definition;
    const Firing* firing = nullptr; ///< of that
    Position position{};
    std::array<float, contact_value::count> contact{};

    /// Reuses the memory of `sound`. The name of the surface is looked up in `environment`, unless that is
    /// null.
    void describe(const Environment* environment, Sound& sound) const;
};

/// It keeps `limits::sounds_per_tick` of each tick, and the same ones in whatever order they are added.
class SoundList {
public:
    void add(FiredSound sound);

    /// Adds all of another's.
    void merge(const SoundList& other);

    void forget_before(Tick tick);

    /// Those that these emitters have made at `first` or later.
    void forget(const std::set<Id>& roots, Tick first);

    void clear();

    /// In order, unless `add` was the last call.
    [[nodiscard]] std::span<const FiredSound> all() const { return sounds_; }

private:
    void sort();

    std::vector<FiredSound> sounds_;
    std::size_t sorted_ = 0; ///< how many of the first are in order, and within the limit
    HeldMemory held_;
};

} // namespace sparkwire
