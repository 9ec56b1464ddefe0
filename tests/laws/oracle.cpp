#include "tests/laws/oracle.hpp"

#include <cmath>

namespace sparkwire::test {
namespace {

/// The nearest point of a line is one of its ends, unless both of the angles there are acute.
bool passes_near(const Place& from, const Place& to, const Place& place, double blocks) {
    const double length = from.squared_distance(to);
    const double first = from.squared_distance(place);
    const double second = to.squared_distance(place);
    const bool is_beside = first < length + second && second < length + first;
    return (is_beside ? first - std::pow(length + first - second, 2) / (4 * length)
                      : std::min(first, second)) <= blocks * blocks;
}

} // namespace

Oracle::Oracle(const Timeline& timeline) {
    for (const Frame& frame : timeline.frames) {
        terms_.push_back(terms_.empty() ? std::map<std::string, Terms>() : terms_.back());
        grants_.push_back(grants_.empty() ? std::map<std::string, Grant>() : grants_.back());
        pins_.push_back(pins_.empty() ? Pinned() : pins_.back());
        for (auto& [id, life] : lives_) {
            life.moments.push_back(life.moments.back());
        }
        apply(frame, timeline.source->assets());
        start_ambient_events(frame.tick);
        everything_.run_tick();
        for (const Id id : everything_.finished()) {
            if (lives_.contains(id)) {
                Life& life = lives_.at(id);
                life.spent = true;
                life.aims_before =
                    std::min(life.aims_before, frame.tick + definitions_.at(life.start.effect)->target_ticks);
            }
        }
        std::vector<Sound>& sounds = sounds_.emplace_back();
        for (const FiredSound& sound : everything_.sounds()) {
            sound.describe(&environment_, sounds.emplace_back());
        }
        std::vector<Born>& born = particles_.emplace_back();
        for (const auto& pool : everything_.pools()) {
            for (std::size_t i = 0; i < pool->size(); ++i) {
                const Emitter& emitter = pool->emitter_of(i);
                const std::span<const Ancestor> ancestors =
                    pool->emitters().ancestors(pool->emitter_rows()[i]);
                born.push_back({pool->particle(i), emitter.root,
                                !ancestors.empty() ? ancestors[0].born : pool->birth_ticks()[i]});
                coverage["on models"] += definitions_.at(pool->number())->effect.parts[0].figure ? 1 : 0;
                coverage["fired by emitters"] +=
                    !ancestors.empty() && ancestors[0].ordinal == Ancestor::no_particle ? 1 : 0;
                if (pool->culling().essential) {
                    essential_.insert(emitter.id);
                }
                coverage["essential"] += pool->culling().essential ? 1 : 0;
                coverage["occluding"] += born.back().particle.occlusion != 0 ? 1 : 0;
                coverage["in beams"] += pool->part().is_beam() ? 1 : 0;
                coverage["following a target"] += pool->part().follows_target ? 1 : 0;
                coverage["bound"] += pool->part().is_bound ? 1 : 0;
                const auto life = lives_.find(emitter.root);
                coverage["after a set"] += life != lives_.end() && life->second.is_set ? 1 : 0;
                coverage["after a widening"] += life != lives_.end() && life->second.is_widened ? 1 : 0;
                coverage["ambient"] += ambient_events_.contains(emitter.root) ? 1 : 0;
            }
            coverage["with tails"] += pool->part().tail ? pool->size() : 0;
            coverage["dissolving"] += pool->part().channels[channel::dissolve] ? pool->size() : 0;
            coverage["fired"] += pool->part().is_root ? 0 : pool->size();
            coverage["colliding"] += pool->senses().collisions ? pool->size() : 0;
            coverage["among colliders"] +=
                pool->senses().collisions && !environment_.colliders.states().tracks().empty() ? pool->size()
                                                                                               : 0;
            coverage["attracted"] +=
                pool->senses().attractors && !environment_.attractors.tracks().empty() ? pool->size() : 0;
            coverage["attracted in private"] +=
                pool->senses().attractors &&
                        std::ranges::any_of(environment_.attractors.tracks(),
                                            [](const auto& track) {
                                                return track.second.states.back().change.audience.scope() !=
                                                       0;
                                            })
                    ? pool->size()
                    : 0;
            coverage["debris"] += pool->name() == "debris" ? pool->size() : 0;
        }
        std::ranges::sort(born, {},
                          [](const Born& b) { return std::pair(b.particle.emitter, b.particle.ordinal); });
    }
}

void Oracle::apply(const Frame& frame, const Assets& assets) {
    // A move counts for the emitters that were started before it, and that are not stopped in its tick.
    std::map<Id, Move> moves;
    std::set<Id> broken_trails;
    const auto on_start = [&](const Start& start) {
        everything_.start(start);
        lives_[start.id] = {start,
                            frame.tick,
                            {{start.place, start.audience, definitions_.at(start.effect)->extent_of(start),
                              start.target ? start.target->place : start.place}}};
    };
    const auto on_set = [this](const SetParameters& change) {
        for (const Argument& argument : change.arguments) {
            everything_.set(change.id, argument);
        }
        Life& life = lives_.at(change.id);
        life.moments.back().extent = change.extent.value_or(life.moments.back().extent);
        life.is_set = true;
        life.is_widened = life.is_widened || change.extent;
    };
    const auto on_stop = [&](const Stop& stop) {
        everything_.stop(stop.id);
        Life& life = lives_.at(stop.id);
        life.spent = true;
        life.aims_before = std::min(life.aims_before, frame.tick);
    };
    const Cases cases{on_start,
                      on_stop,
                      on_set,
                      [&](const Define& define) { definitions_.add(define, assets); },
                      [this](const Drop& drop) {
                          everything_.drop({&drop.id, 1});
                      },
                      [&](const Clear& entry) { clear(entry, frame.tick); },
                      [&](const Move& move) {
                          const bool jumped = moves[move.anchor].jumps;
                          moves[move.anchor] = {move.anchor, move.place, move.jumps || jumped, move.attitude};
                      },
                      [&](const Readdress& change) {
                          lives_.at(change.id).moments.back().audience = change.audience;
                          readdressed_.insert(change.id);
                          everything_.set_scope(change.id, change.audience.scope());
                          if (change.breaks_trail) {
                              broken_trails.insert(change.id);
                          }
                      },
                      [this](const ViewerGrant& given) { grants_.back()[given.viewer] = given.grant; },
                      [this](const Terms& change) { terms_.back()[change.viewer].amend(change); },
                      [this](const Pin& pin) { pins_.back()[pin.viewer] = pin.location; },
                      [&](const Edit& edit) {
                          environment_.apply(edit, frame.tick);
                          const auto is_ambient = [this](BlockNumber block) {
                              return block != unchanged && environment_.terrain.type(block).ambient;
                          };
                          if (is_ambient(edit.block) ||
                              std::ranges::any_of(edit.runs, is_ambient, &Run::block)) {
                              BlockReader blocks(environment_.terrain);
                              blocks.go_to(frame.tick);
                              edit.box.each([&](const Cell& cell) {
                                  if (blocks.at(key_of(edit.world), cell).ambient) {
                                      ambient_cells_.emplace(edit.world, cell);
                                  }
                              });
                          }
                      },
                      [&](const auto& other) { environment_.apply(other, frame.tick, &assets); }};
    for (const Entry& entry : frame.entries) {
        std::visit(cases, entry);
    }
    for (auto& [id, life] : lives_) {
        if (moves.contains(life.start.anchor) &&
            (!life.spent || definitions_.at(life.start.effect)->follows_emitter)) {
            life.moments.back().place = moves[life.start.anchor].place + life.start.offset;
            everything_.move(id, life.moments.back().place, moves[life.start.anchor].attitude,
                             moves[life.start.anchor].jumps || broken_trails.contains(id));
        }
        Moment& now = life.moments.back();
        if (const Boxed<EmitterTarget>& target = life.start.target; !target) {
            now.target = now.place;
        } else if (moves.contains(target->anchor) && frame.tick < life.aims_before) {
            now.target = moves[target->anchor].place + target->offset;
            everything_.move_target(id, now.target, moves[target->anchor].jumps);
        }
    }
}

void Oracle::clear(const Clear& entry, Tick tick) {
    std::vector<Id> ids;
    for (const auto& [id, life] : lives_) {
        if (life.start.world == entry.world) {
            ids.push_back(id);
        }
    }
    for (const auto& [id, block] : ambient_events_) {
        if (block.world == entry.world && !entry.keeps_blocks) {
            ids.push_back(id);
        }
    }
    everything_.drop(ids);
    environment_.apply(entry, tick);
}

void Oracle::start_ambient_events(Tick tick) {
    BlockReader blocks(environment_.terrain);
    blocks.go_to(tick);
    for (const auto& [world, cell] : ambient_cells_) {
        const std::optional<Ambient>& ambient = blocks.at(key_of(world), cell).ambient;
        if (const std::optional<Start> event =
                ambient ? ambient_event(*ambient, world, cell, tick) : std::nullopt) {
            everything_.start(*event);
            ambient_events_[event->id] = {world, middle_of(cell)};
        }
    }
}

Grant Oracle::grant(Tick tick, const std::string& viewer) const {
    return grants_.at(tick).contains(viewer) ? grants_[tick].at(viewer) : Grant();
}

Terms Oracle::terms(Tick tick, const std::string& viewer) const {
    std::map<std::string, Terms> all = terms_.at(tick);
    Terms terms = all[""];
    terms.amend(all[viewer]);
    terms.settings[Setting::off] |= all[""].settings[Setting::off];
    return terms;
}

Caps Oracle::caps(Tick tick, const Viewpoint& viewpoint) const {
    return viewpoint.caps.within(terms(tick, viewpoint.viewer));
}

std::optional<Tick> Oracle::addressed_since(Id id, Tick tick, const Viewpoint& viewpoint) const {
    const Life& life = lives_.at(id);
    const Names groups = terms(tick, viewpoint.viewer).groups.value_or(grant(tick, viewpoint.viewer).groups);
    Tick since = tick + 1;
    while (since > life.first &&
           life.moments[since - 1 - life.first].audience.names().includes(viewpoint.viewer, groups)) {
        --since;
    }
    return since <= tick ? std::optional(since) : std::nullopt;
}

bool Oracle::shows_anchor(Id anchor, Tick tick, const Viewpoint& viewpoint) const {
    return std::ranges::any_of(lives_, [&](const auto& life) {
        const Start& start = life.second.start;
        return (start.anchor == anchor ||
                (start.target->anchor == anchor && tick < life.second.aims_before)) &&
               addressed_since(life.first, tick, viewpoint);
    });
}

std::optional<Tick> Oracle::seen_since(Id id, Tick tick, const Viewpoint& viewpoint) const {
    const Caps allowed = caps(tick, viewpoint);
    Pinned pins = pins_.at(tick);
    const WorldLocation location = pins[viewpoint.viewer].value_or(pins[""].value_or(*viewpoint.location));
    if (!grant(tick, viewpoint.viewer).allows(location.world)) {
        return std::nullopt;
    }
    if (const auto block = ambient_events_.find(id); block != ambient_events_.end()) {
        const bool is_near =
            block->second.world == location.world && block->second.place.is_within(32, location.place);
        return is_near && !allowed.off ? std::optional<Tick>(0) : std::nullopt;
    }
    const Life& life = lives_.at(id);
    const Definition& definition = *definitions_.at(life.start.effect);
    const std::optional<Tick> since = addressed_since(id, tick, viewpoint);
    bool near = allowed.film;
    // A place that has once been older than the horizon does not count again when that widens.
    Tick earliest = since.value_or(tick + 1);
    for (Tick then = life.first + 1; then <= tick; ++then) {
        earliest =
            std::max(earliest, then - std::min(then, life.moments[then - 1 - life.first].extent.horizon));
    }
    const double range = definition.range(life.moments[tick - life.first].extent.reach);
    for (Tick then = earliest; then <= tick; ++then) {
        const Moment& moment = life.moments[then - life.first];
        near = near || passes_near(moment.place, moment.target, location.place, range);
    }
    const bool is_off =
        definition.define.culling.essential ? Caps().within(terms(tick, viewpoint.viewer)).off : allowed.off;
    return near && !is_off && life.start.world == location.world ? since : std::nullopt;
}

std::vector<Particle> Oracle::occluding(Tick tick) const {
    std::vector<Particle> found;
    for (const Born& born : particles_.at(tick)) {
        if (born.particle.occlusion != 0) {
            found.push_back(born.particle);
        }
    }
    return found;
}

std::vector<Sound> Oracle::heard(Tick tick, const Viewpoint& viewpoint) const {
    std::vector<Sound> heard;
    std::ranges::copy_if(sounds_.at(tick), std::back_inserter(heard), [&](const Sound& sound) {
        return seen_since(sound.emitter, tick, viewpoint).has_value();
    });
    return heard;
}

std::vector<Particle> Oracle::seen(Tick tick, const Viewpoint& viewpoint, Tick born_since) const {
    std::vector<Particle> seen;
    std::map<Id, std::optional<Tick>> since;
    for (const Born& born : particles_.at(tick)) {
        if (born.tick < born_since) {
            continue;
        }
        if (!since.contains(born.root)) {
            since[born.root] = seen_since(born.root, tick, viewpoint);
        }
        if (since[born.root] && born.tick >= *since[born.root]) {
            seen.push_back(born.particle);
        }
    }
    return seen;
}

} // namespace sparkwire::test
