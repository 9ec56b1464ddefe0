#include "shared/commands/authority/lingering_emitters.hpp"

#include <fmt/format.h>

namespace sparkwire {

void LingeringEmitters::add(const std::string& name, const std::shared_ptr<LiveEmitter>& emitter, Tick last) {
    const auto named = names_.try_emplace(name).first;
    named->second.emitters[emitter->id] = emitter;
    ++named->second.expiring;
    expiries_.emplace(last, std::pair(named, emitter->id));
    if (failover_state_.is_open()) {
        failover_state_.write("lingering", in_order(emitter->id) + name, [&] {
            return fmt::format(R"("name":{},"id":{},"until":{})", json_string(name), emitter->id, last);
        });
    }
}

std::size_t LingeringEmitters::count(const std::string& name) const {
    const auto named = names_.find(name);
    return named != names_.end() ? named->second.emitters.size() : 0;
}

std::vector<std::shared_ptr<LiveEmitter>> LingeringEmitters::find(const std::string& name) {
    std::vector<std::shared_ptr<LiveEmitter>> found;
    if (const auto named = names_.find(name); named != names_.end()) {
        for (auto next = named->second.emitters.begin(); next != named->second.emitters.end();) {
            if (const auto& [id, emitter] = *next++; emitter->is_removed) {
                erase(named, id);
            } else {
                found.push_back(emitter);
            }
        }
    }
    return found;
}

void LingeringEmitters::clear(const std::string& name) {
    for (const auto named = names_.find(name); named != names_.end() && !named->second.emitters.empty();) {
        erase(named, named->second.emitters.begin()->first);
    }
}

void LingeringEmitters::erase(ByName::iterator named, Id id) {
    if (named->second.emitters.erase(id) != 0 && failover_state_.is_open()) {
        failover_state_.erase("lingering", in_order(id) + named->first);
    }
}

void LingeringEmitters::expire(Expiries::iterator expiry) {
    const auto [named, id] = expiries_.extract(expiry).mapped();
    erase(named, id);
    if (--named->second.expiring == 0) {
        names_.erase(named);
    }
}

void LingeringEmitters::clear_world(NameKey world) {
    for (auto next = expiries_.begin(); next != expiries_.end();) {
        const auto expiry = next++;
        const auto& emitters = expiry->second.first->second.emitters;
        if (const auto found = emitters.find(expiry->second.second);
            found != emitters.end() && found->second->world == world) {
            expire(expiry);
        }
    }
}

void LingeringEmitters::forget_before(Tick tick) {
    while (!expiries_.empty() && expiries_.begin()->first < tick) {
        expire(expiries_.begin());
    }
}

void LingeringEmitters::resume(const FailoverRecords& failover_records,
                               const std::map<Id, std::shared_ptr<LiveEmitter>>& live) {
    FailoverState::read(failover_records, "lingering", [&](const std::string& /*key*/, const Json& record) {
        const Id id = member_of(record, "id").bits();
        add(member_of(record, "name").text(),
            live.contains(id) ? live.at(id)
                              : std::make_shared<LiveEmitter>(LiveEmitter{.id = id, .is_removed = true}),
            static_cast<Tick>(member_of(record, "until").bits()));
    });
}

} // namespace sparkwire
