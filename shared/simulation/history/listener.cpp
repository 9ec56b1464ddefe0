#include "shared/simulation/history/listener.hpp"

#include "shared/simulation/text/limits.hpp"

#include <algorithm>

namespace sparkwire {

void Listener::begin_at(Tick tick) {
    first_ = tick;
    heard_.clear();
}

void Listener::listen(const Simulation& simulation, const std::function<bool(const FiredSound&)>& is_sure) {
    if (!callback_) {
        return;
    }
    const Tick next = simulation.next_tick();
    const Tick memory = simulation.settings().sound_memory;
    const auto first_of = [this](Tick tick) { return std::ranges::lower_bound(heard_, SoundKey{tick}); };
    spend((simulation.sounds().size() + heard_.size()) * cost::lookup);
    skip_to(next - std::min(next, memory + 1));
    heard_.erase(heard_.begin(), first_of(first_));
    for (const FiredSound& sound : simulation.sounds()) {
        const Tick tick = sound.key.tick;
        const auto place = std::ranges::lower_bound(heard_, sound.key);
        if (tick < first_ || (place != heard_.end() && *place == sound.key) ||
            (is_sure && tick + memory >= next && !is_sure(sound)) ||
            static_cast<std::size_t>(first_of(tick + 1) - first_of(tick)) == limits::sounds_per_tick) {
            continue;
        }
        spend(static_cast<std::uint64_t>(heard_.end() - place) * cost::byte);
        heard_.insert(place, sound.key);
        held_.set(heard_.capacity() * sizeof(SoundKey));
        sound.describe(simulation.settings().environment, told_);
        callback_(told_);
    }
}

} // namespace sparkwire
