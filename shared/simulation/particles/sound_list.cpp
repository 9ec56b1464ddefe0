#include "shared/simulation/particles/sound_list.hpp"

#include "shared/simulation/text/limits.hpp"

#include <algorithm>

namespace sparkwire {
namespace {

Tick tick_of_sound(const FiredSound& sound) {
    return sound.key.tick;
}

} // namespace

void FiredSound::describe(const Environment* environment, Sound& sound) const {
    const float surface = contact[contact_value::surface];
    sound.id = key.id;
    sound.tick = key.tick;
    sound.name = firing->sound;
    sound.position = position;
    sound.emitter = root;
    sound.effect = definition->define.name;
    std::copy_n(contact.begin() + contact_value::normal, sound.normal.size(), sound.normal.begin());
    sound.surface = surface != 0 && environment != nullptr ? environment->surface_name(surface) : "";
    sound.speed = contact[contact_value::speed];
}

void SoundList::add(FiredSound sound) {
    sounds_.push_back(std::move(sound));
    held_.set(sounds_.capacity() * sizeof(FiredSound));
    if (sounds_.size() - sorted_ > std::max(sorted_, limits::sounds_per_tick)) {
        sort();
    }
}

void SoundList::merge(const SoundList& other) {
    sounds_.insert(sounds_.end(), other.sounds_.begin(), other.sounds_.end());
    held_.set(sounds_.capacity() * sizeof(FiredSound));
    sort();
}

void SoundList::sort() {
    const auto added = sounds_.begin() + static_cast<std::ptrdiff_t>(sorted_);
    if (added == sounds_.end()) {
        return;
    }
    const Tick earliest = std::ranges::min_element(added, sounds_.end(), {}, tick_of_sound)->key.tick;
    const auto first = std::ranges::lower_bound(sounds_.begin(), added, earliest, {}, tick_of_sound);
    spend(static_cast<std::uint64_t>(sounds_.end() - first) * cost::lookup);
    std::ranges::sort(first, sounds_.end(), {}, &FiredSound::key);
    auto kept = first;
    constexpr auto most = static_cast<std::ptrdiff_t>(limits::sounds_per_tick);
    for (auto sound = first; sound != sounds_.end(); ++sound) {
        const bool is_repeat = kept != first && kept[-1].key == sound->key;
        const bool is_full = kept - first >= most && kept[-most].key.tick == sound->key.tick;
        if (!is_repeat && !is_full) {
            std::iter_swap(kept++, sound);
        }
    }
    sounds_.erase(kept, sounds_.end());
    sorted_ = sounds_.size();
}

void SoundList::forget_before(Tick tick) {
    spend(sounds_.size() * cost::visit);
    sounds_.erase(sounds_.begin(), std::ranges::lower_bound(sounds_, tick, {}, tick_of_sound));
    sorted_ = sounds_.size();
}

void SoundList::forget(const std::set<Id>& roots, Tick first) {
    spend(sounds_.size() * cost::lookup);
    std::erase_if(sounds_, [&](const FiredSound& sound) {
        return sound.key.tick >= first && roots.contains(sound.root);
    });
    sorted_ = sounds_.size();
}

void SoundList::clear() {
    sounds_.clear();
    sorted_ = 0;
}

} // namespace sparkwire
