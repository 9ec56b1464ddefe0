#include "tests/laws/oracle.hpp"

namespace sparkwire::test {

Oracle::Oracle(const Timeline& timeline) {
    for (const Frame& frame : timeline.frames) {
        terms_.push_back(terms_.empty() ? std::map<std::string, Terms>() : terms_.back());
        for (auto& [id, life] : lives_) {
            life.moments.push_back(life.moments.back());
        }
        apply(frame, timeline.source->assets());
        everything_.run_tick();
        for (const Id id : everything_.finished()) {
            lives_.at(id).spent = true;
        }
        std::vector<Born>& born = particles_.emplace_back();
        for (const auto& pool : everything_.pools()) {
            for (std::size_t i = 0; i < pool->size(); ++i) {
                born.push_back({pool->particle(i), pool->birth_ticks()[i]});
            }
        }
        std::ranges::sort(born, {},
                          [](const Born& b) { return std::pair(b.particle.emitter, b.particle.ordinal); });
    }
}

void Oracle::apply(const Frame& frame, const Assets& assets) {
    // A move counts for the emitters that were started before it, and that are not stopped in its tick.
    std::map<Id, Place> moves;
    const auto on_start = [&](const Start& start) {
        everything_.start(start);
        lives_[start.id] = {start, frame.tick, {{start.place, start.audience}}};
    };
    const auto on_stop = [this](const Stop& stop) {
        everything_.stop(stop.id);
        lives_.at(stop.id).spent = true;
    };
    const Cases cases{
        on_start,
        on_stop,
        [&](const Define& define) { definitions_.add(define, assets); },
        [this](const Drop& drop) {
            everything_.drop({&drop.id, 1});
        },
        [&](const Move& move) { moves[move.anchor] = move.place; },
        [this](const Readdress& change) { lives_.at(change.id).moments.back().audience = change.audience; },
        [this](const Terms& change) { terms_.back()[change.viewer].amend(change); },
        [](const auto& /*other*/) {}};
    for (const Entry& entry : frame.entries) {
        std::visit(cases, entry);
    }
    for (auto& [id, life] : lives_) {
        if (moves.contains(life.start.anchor) &&
            (!life.spent || definitions_.at(life.start.effect)->effect.follows_emitter)) {
            life.moments.back().place = moves[life.start.anchor] + life.start.offset;
            everything_.move(id, life.moments.back().place);
        }
    }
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

bool Oracle::addresses(Id id, Tick tick, const Viewpoint& viewpoint) const {
    const Life& life = lives_.at(id);
    return life.moments.at(tick - life.first)
        .audience.includes(viewpoint.viewer, terms(tick, viewpoint.viewer).groups.value_or(Names()));
}

std::optional<Tick> Oracle::seen_since(const Life& life, Tick tick, const Viewpoint& viewpoint) const {
    const Caps allowed = caps(tick, viewpoint);
    const Names groups = terms(tick, viewpoint.viewer).groups.value_or(Names());
    const Definition& definition = *definitions_.at(life.start.effect);
    Tick since = tick + 1;
    bool near = allowed.film;
    while (since > life.first &&
           life.moments[since - 1 - life.first].audience.includes(viewpoint.viewer, groups)) {
        --since;
        near = near || (since + definition.effect.horizon >= tick &&
                        life.moments[since - life.first].place.is_within(definition.range(),
                                                                         viewpoint.vantage->place));
    }
    return near && !allowed.off && life.start.world == viewpoint.vantage->world ? std::optional(since)
                                                                                : std::nullopt;
}

std::vector<Particle> Oracle::seen(Tick tick, const Viewpoint& viewpoint) const {
    std::vector<Particle> seen;
    Id emitter = 0;
    std::optional<Tick> since;
    for (const Born& born : particles_.at(tick)) {
        if (born.particle.emitter != emitter) {
            emitter = born.particle.emitter;
            since = seen_since(lives_.at(emitter), tick, viewpoint);
        }
        if (since && born.tick >= *since) {
            seen.push_back(born.particle);
        }
    }
    return seen;
}

} // namespace sparkwire::test
