// The command that empties a world. Its emitters and its blocks go with one entry, however many they are.
#include "shared/commands/authority/authority.hpp"

namespace sparkwire {
namespace {

/// In order, so that every authority makes the same entries.
template <class Map, class Test>
Names ids_where(const Map& map, Test test) {
    Names ids;
    for (const auto& [id, value] : map) {
        if (test(value)) {
            ids.push_back(id);
        }
    }
    std::ranges::sort(ids);
    return ids;
}

} // namespace

void Authority::run(const ClearCommand& command, Warnings& warnings) {
    const Handles before = on_cleared ? handles(host_owner) : Handles();
    const Clear entry{command.world, command.keeps_blocks.value_or(command.keeps_level)};
    const bool had_emitters = clear_emitters(command.world);
    clear_delayed_events(command.world);
    objects_->clear(command.world, command.keeps_level);
    if (!command.keeps_level) {
        clear_anchors(command.world, warnings);
    }
    // An empty world can be cleared any number of times, and only viewers' own effects are then at stake.
    if (had_emitters ||
        (!entry.keeps_blocks && world_editor_->environment().terrain.has_blocks(key_of(command.world))) ||
        frame_.entries.size() < limits::commands_per_tick) {
        world_editor_->add(entry);
    }
    if (before.size() != 0) {
        std::ranges::for_each(before.ended_by(handles(host_owner)), on_cleared);
    }
}

bool Authority::clear_emitters(const std::string& world) {
    const NameKey key = key_of(world);
    bool had_some = false;
    const auto remove = [&](const std::shared_ptr<LiveEmitter>& emitter) {
        if (emitter->world == key) {
            had_some = had_some || !emitter->is_removed;
            emitter->is_removed = true;
            emitter->room = {};
        }
        return emitter->world == key;
    };
    // One that its anchor has left behind has its id in one world, and its particles in another.
    for (const auto& [id, running] : running_) {
        remove(running.live);
    }
    for (const std::string& id :
         ids_where(running_, [&](const Running& running) { return running.start.world == world; })) {
        if (running_.at(id).live->world == key) {
            take_running(id);
        } else {
            stop(id);
        }
    }
    for (auto& [last, emitters] : ending_) {
        std::erase_if(emitters, remove);
    }
    lingering_->clear_world(key);
    return had_some;
}

void Authority::clear_delayed_events(const std::string& world) {
    for (auto next = scheduled_.begin(); next != scheduled_.end();) {
        const auto waiting = next++;
        if (!waiting->second.audience) {
            continue;
        }
        const auto& event = std::get<EmitCommand>(waiting->second.command);
        const auto anchor = event.anchor ? anchors_.find(*event.anchor) : anchors_.end();
        if (event.world.value_or(anchor != anchors_.end() ? anchor->second.world : "") == world) {
            unlist(waiting);
        }
    }
}

// Whatever is still on an anchor is in another world, and must not be touched.
void Authority::clear_anchors(const std::string& world, Warnings& warnings) {
    for (const std::string& id : ids_where(anchors_, [&](const Anchor& anchor) {
             return anchor.world == world && anchor.followers.empty();
         })) {
        if (delayed_on(id).empty() && objects_->ids_on(id).empty()) {
            run(ReleaseCommand{id}, warnings);
        }
    }
}

} // namespace sparkwire
