#include "tests/laws/trial.hpp"

#include "shared/commands/authority/authority.hpp"
#include "shared/commands/command_json.hpp"
#include "shared/commands/script/dumper.hpp"
#include "shared/effects/json/fields.hpp"
#include "shared/recording/reading.hpp"
#include "shared/recording/splicing.hpp"
#include "shared/simulation/particles/digest.hpp"
#include "shared/simulation/sight/occlusion_simulation.hpp"
#include "sparkwire/viewer.hpp"
#include "tests/laws/server_player.hpp"
#include "tests/support/network.hpp"
#include "tests/support/process.hpp"

#include <fmt/core.h>

namespace sparkwire::test {
namespace {

bool within_caps(const Simulation& simulation, const Caps& caps) {
    std::array<std::size_t, layer_count> by_layer{};
    std::map<Id, std::size_t> by_emitter;
    std::size_t colliding = 0;
    std::size_t all = 0;
    for (const auto& pool : simulation.pools()) {
        if (pool->culling().essential) {
            continue;
        }
        all += pool->size();
        const std::uint8_t layer = pool->culling().layer;
        colliding += pool->senses().collisions ? pool->size() : 0;
        if ((by_layer[layer] += pool->size()) > caps.layers[layer].value_or(no_cap)) {
            return false;
        }
        for (std::size_t i = 0; i < pool->size(); ++i) {
            if (++by_emitter[pool->particle(i).emitter] > caps.per_emitter) {
                return false;
            }
        }
    }
    return all <= caps.particles && colliding <= caps.colliding;
}

std::string dump(const std::string& path) {
    std::string script;
    Dumper dumper([&](const std::string& line) { script += line + "\n"; });
    for (Reading reading(path); reading.advance();) {
        dumper.write(reading.frame, reading.history, reading.log.assets());
    }
    return script;
}

} // namespace

Trial::Trial(std::uint64_t seed, Evidence& evidence, const std::optional<SceneFiles>& scene_files)
    : Trial(TrialPlan::random(seed, scene_files), evidence) {}

Trial::Trial(TrialPlan plan, Evidence& evidence)
    : plan_(std::move(plan)), rng_(plan_.seed), evidence_(evidence), tick_rate_(plan_.tick_rate),
      last_(plan_.last), scene_(plan_.scene_files.files, plan_.script_text()), timeline_(source(), last_),
      oracle_(timeline_), workers_(plan_.threads) {
    for (const auto& [kind, count] : oracle_.coverage) {
        evidence_.coverage[kind] += count;
    }
}

void Trial::check() {
    std::uint64_t number = 0;
    for (const auto& [name, run_check] : {std::pair("identity", &Trial::check_identity),
                                          {"independence", &Trial::check_independence},
                                          {"server", &Trial::check_server},
                                          {"subset", &Trial::check_subset},
                                          {"link", &Trial::check_convergence_over_link},
                                          {"seeks", &Trial::check_convergence_of_seeks},
                                          {"presentation", &Trial::check_presentation},
                                          {"sight", &Trial::check_sight}}) {
        rng_ = SeededRandom(plan_.seed + (++number << 48));
        if (plan_.checks.contains(name)) {
            (this->*run_check)();
            require_budget_used(name);
        }
    }
}

std::string Trial::whole_log() {
    std::string log = scene_.folder().path("whole.swlog");
    if (!std::filesystem::exists(log)) {
        timeline_.record(log);
    }
    return log;
}

Jobs Trial::jobs() {
    return {plan_.threads, [this, lent = workers_.jobs()](std::size_t count, const Jobs::Job& job) {
                ++evidence_.shared_steps;
                lent.run(count, job);
            }};
}

SourceSettings Trial::source() const {
    SourceSettings settings = scene_.source();
    settings.effects.insert(settings.effects.begin(), plan_.scene_files.paths.begin(),
                            plan_.scene_files.paths.end());
    settings.tick_rate = tick_rate_;
    return settings;
}

void Trial::compare(const Playhead& viewer, const Viewpoint& viewpoint, std::string_view law) {
    const Tick tick = *viewer.tick();
    const std::vector<Particle> expected = oracle_.seen(tick, viewpoint);
    const std::vector<Particle> held = particles_of(viewer.simulation());
    const Caps caps = oracle_.caps(tick, viewpoint);
    const auto require = [&](bool holds, std::string_view fault) {
        if (!holds) {
            throw Error(fmt::format("{}, tick {}: {} ({} held, {} expected)", law, tick, fault, held.size(),
                                    expected.size()));
        }
    };
    auto twin = expected.begin();
    for (const Particle& particle : held) {
        twin = std::find(twin, expected.end(), particle);
        require(twin++ != expected.end(), "a particle has no twin");
    }
    require(held.size() == expected.size() || caps.limit_particles() || caps.byte_rate != no_cap,
            "particles are missing");
    const auto count_essential = [this](const std::vector<Particle>& particles) {
        return static_cast<std::size_t>(
            std::ranges::count_if(particles, [this](const Particle& p) { return oracle_.is_essential(p); }));
    };
    const std::size_t essential = count_essential(held);
    require(essential == count_essential(expected), "essential particles are missing");
    evidence_.spared += caps.limit_particles() || caps.off ? essential : 0;
    require(within_caps(viewer.simulation(), caps), "a cap is exceeded");
    const Counters& counters = viewer.simulation().counters();
    require(counters.spawned - counters.expired - counters.evicted - counters.removed == held.size(),
            "the counters do not add up");
    ++evidence_.ticks;
    evidence_.particles += held.size();
    evidence_.left_out += expected.size() - held.size();
    evidence_.far_particles += plan_.origin[0] != 0 ? held.size() : 0;
    // Only a birth can fill a budget, so only ticks with one count. The byte rate keeps back whole emitters
    // of any size, so nothing is due once it has withheld one.
    if ((caps.limit_particles() || caps.byte_rate != no_cap) && viewer.counters().withheld == 0) {
        if (const std::vector<Particle> newborn = oracle_.seen(tick, viewpoint, tick);
            newborn.size() != count_essential(newborn)) {
            budget_use_.add(held.size() - essential, expected.size() - essential, caps);
        }
    }
}

void Trial::require_budget_used(std::string_view law) {
    const BudgetUse use = std::exchange(budget_use_, {});
    evidence_.budget_use.add(use);
    if (!use.is_enough()) {
        throw Error(fmt::format("{}: the budget is not used ({} held of {} due, over {} ticks)", law,
                                use.held, use.due, use.ticks));
    }
}

Viewpoint Trial::wander(Viewpoint viewpoint) {
    if (rng_.chance(0.02)) {
        viewpoint.location = random_viewpoint(rng_, plan_.origin).location;
    } else if (rng_.chance(0.3)) {
        viewpoint.location->place =
            viewpoint.location->place + Place::nearest({rng_.between(-4, 4), 0, rng_.between(-4, 4)});
    }
    viewpoint.caps.off = rng_.chance(viewpoint.caps.off ? 0.8 : 0.003);
    return viewpoint;
}

void Trial::check_identity() {
    const Viewpoint viewpoint = random_viewpoint(rng_, plan_.origin);
    std::vector<Sound> heard;
    Playhead viewer(open_source(source()), {.viewpoint = viewpoint,
                                            .kernels = &scalar_kernels(),
                                            .on_sound = [&](const Sound& sound) { heard.push_back(sound); },
                                            .jobs = jobs()});
    while (viewer.tick() < last_ && viewer.step()) {
        compare(viewer, viewpoint, "identity");
        compare_sounds(heard, *viewer.tick(), viewpoint);
    }
}

// An emitter that has just come into view brings sounds of earlier ticks, and one that has just been
// addressed to the viewer lacks its older particles.
void Trial::compare_sounds(std::vector<Sound>& heard, Tick tick, const Viewpoint& viewpoint) {
    std::erase_if(heard, [=](const Sound& sound) { return sound.tick != tick; });
    const std::vector<Sound> expected = oracle_.heard(tick, viewpoint);
    const bool has_budget = oracle_.caps(tick, viewpoint).limit_particles();
    auto next = heard.begin();
    for (const Sound& sound : expected) {
        if (next != heard.end() && *next == sound) {
            ++next;
        } else if (!has_budget && !oracle_.is_readdressed(sound.emitter)) {
            throw Error(fmt::format("identity, tick {}: a sound is missing", tick));
        }
    }
    if (next != heard.end()) {
        throw Error(fmt::format("identity, tick {}: a sound has no twin", tick));
    }
    evidence_.sounds += heard.size();
}

// The oracle plays the same timeline as the viewers, so it cannot see a fault of the authority's.
void Trial::check_independence() {
    struct Stamper {
        explicit Stamper(const SourceSettings& settings)
            : catalogue(settings.effects, settings.tick_rate.value()) {}

        /// All that decides its particles, but for what the command itself gives.
        std::pair<ContentHash, std::vector<Argument>> stamp(const EmitCommand& emitter) {
            authority.apply(StartCommand{"alone", emitter});
            const Frame frame = authority.close_tick();
            for (const Entry& entry : frame.entries) {
                if (const auto* define = std::get_if<Define>(&entry)) {
                    effects[define->number] = define->effect;
                }
            }
            const auto& start = std::get<Start>(*std::ranges::find_if(
                frame.entries, [](const Entry& entry) { return std::holds_alternative<Start>(entry); }));
            return {effects.at(start.effect), start.arguments};
        }

        Catalogue catalogue;
        Assets assets;
        Authority authority{catalogue, assets, 0};
        std::map<EffectNumber, ContentHash> effects;
    };
    Stamper shared(source());
    std::vector<Command> definitions;
    for (const std::string& line : lines_of(scene_.folder().read("scene.jsonl"))) {
        const Json json = Json::parse(line, {});
        Fields fields(json, "a command");
        fields.find("tick");
        const Command command = read_script_command(fields);
        if (std::holds_alternative<DefineCommand>(command) || std::holds_alternative<BlockCommand>(command)) {
            shared.authority.apply(definitions.emplace_back(command));
        } else if (std::holds_alternative<EmitCommand>(command) ||
                   std::holds_alternative<StartCommand>(command)) {
            EmitCommand emitter = *emitter_in(command);
            emitter.anchor.reset();
            if (std::optional<GivenTarget>& target = emitter.options.edit().target) {
                target->anchor.reset();
            }
            const auto among_others = shared.stamp(emitter);
            if (rng_.chance(0.1)) {
                Stamper fresh(source());
                std::ranges::for_each(definitions,
                                      [&](const Command& given) { fresh.authority.apply(given); });
                if (fresh.stamp(emitter) != among_others) {
                    throw Error("identity: this command plays another effect in a fresh authority: " + line);
                }
                ++evidence_.played_alone;
            }
        }
    }
}

void Trial::check_server() {
    const std::string log = scene_.folder().path("server.swlog");
    SourceSettings scripted = source();
    scripted.seed = rng_.below(1U << 30);
    const ServerPlayback playback = play_through_server(
        {.effects = scripted.effects, .record = log, .tick_rate = tick_rate_, .seed = *scripted.seed},
        plan_.script, last_);
    scripted.source = scene_.folder().write("handles.jsonl", playback.script);
    for (const auto& [call, count] : playback.calls) {
        evidence_.calls[call] += count;
    }

    // A viewer of everything cannot tell who is addressed. No script gives "ana" a budget.
    const Viewpoint viewpoint =
        rng_.chance(0.5) ? Viewpoint{.location = std::nullopt, .access = Viewpoint::Access::everything}
                         : Viewpoint{.location = std::nullopt, .viewer = "ana"};
    Playhead recorded(open_source({.source = log}), {.viewpoint = viewpoint, .jobs = jobs()});
    Playhead expected(open_source(scripted), {viewpoint});
    for (Tick tick = 0; tick <= last_; ++tick) {
        if (!recorded.step() || !expected.step() ||
            digest(recorded.simulation()) != digest(expected.simulation())) {
            throw Error(fmt::format("server, tick {}: its particles are not the script's", tick));
        }
        evidence_.server_particles += recorded.simulation().particle_count();
    }
}

void Trial::check_subset() {
    Viewpoint viewpoint = random_viewpoint(rng_, plan_.origin);
    viewpoint.caps = random_caps(rng_);
    viewpoint.caps.film = rng_.chance(0.5);
    Playhead viewer(open_source(source()), {.viewpoint = viewpoint, .jobs = jobs()});
    while (viewer.tick() < last_ && viewer.step()) {
        compare(viewer, viewpoint, "subset");
        viewer.look(viewpoint = wander(viewpoint));
    }
}

void Trial::check_convergence_over_link() {
    Network network(timeline_, rng_.below(1U << 30));
    network.jobs = jobs();
    network.rebuild_steps /= plan_.seed % 2 == 0 ? 1 : 20; // so that small scenes too take several frames
    network.rewind_seconds = plan_.seed % 3 == 2 ? 0 : 4;
    // Each amount is drawn even if its fault is left out, so that the rest of the link stays as it was.
    const auto fault = [this](const char* name, double amount) {
        return plan_.link_faults.contains(name) ? amount : 0;
    };
    const Conditions link{.loss = fault("loss", rng_.one_of({0.05, 0.3})),
                          .duplication = fault("duplication", 0.05),
                          .burst = fault("bursts", 0.5),
                          .delay = Seconds(rng_.between(0.05, 0.15)),
                          .jitter = Seconds(fault("jitter", 0.05))};
    Viewpoint viewpoint = random_viewpoint(rng_, plan_.origin);
    viewpoint.caps = rng_.chance(0.3) ? random_caps(rng_) : Caps();
    viewpoint.caps.byte_rate = rng_.chance(0.15) ? 2000 : no_cap;
    if (rng_.chance(0.7)) {
        network.fast_forward(rng_.below(last_ / 2));
    }
    network.clock_rate = 1 + fault("drift", rng_.between(-0.03, 0.03));

    // The join falls anywhere in a tick, before or after the clock starts. A running scene could end while a
    // hello was being lost, so then the link turns bad only afterwards.
    const bool joins_running = rng_.chance(0.5);
    const Seconds phase(rng_.between(0, 1.0 / tick_rate_));
    if (joins_running) {
        network.start();
        network.wait(phase);
    }
    Network::Client& client = network.join(joins_running ? Conditions{.delay = link.delay} : link, viewpoint);
    client.conditions = link;
    Playhead& viewer = *client.viewer;
    if (!joins_running) {
        network.wait(phase);
        network.start();
    }

    enum Pace : std::uint8_t { by_step, by_link, by_host };
    const Pace pace = rng_.one_of({by_step, by_link, by_host});
    // Frames are uneven, or keep in step with the ticks, or slide slowly past them.
    const double steady_frame = rng_.one_of({0.0, 0.0, 1.0, 0.5, 1.1, 2.0}) / tick_rate_;
    try {
        for (int round = 0; round == 0 || !viewer.source().ended(); ++round) {
            if (rng_.chance(fault("outages", 0.004))) { // an outage, or a viewer that stalls
                client.conditions.down = rng_.chance(0.5);
                network.wait(Seconds(rng_.between(0.5, 6.5)));
                client.conditions.down = false;
            }
            if (pace == by_step) {
                viewer.step();
            } else {
                const Seconds elapsed(steady_frame != 0 ? steady_frame : rng_.between(0.01, 0.08));
                network.wait(elapsed);
                pace == by_link
                    ? viewer.play(elapsed)
                    : viewer.show(network.server().history().tick().value_or(0) + rng_.between(-9, 2));
            }
            if (viewer.settled()) {
                compare(viewer, viewpoint, "convergence over a link");
            }
            if (viewer.earliest() && round % 32 == 31) {
                check_killcam(viewer, viewpoint, network);
            }
            if (network.server().history().tick() < last_ - 3 * tick_rate_ && last_ > 3 * tick_rate_) {
                viewer.look(viewpoint = wander(viewpoint));
            }
        }
    } catch (const Error&) {
        // A viewer that is let go as the timeline ends has nothing to rejoin.
        if (!client.end.fault() || network.server().counters().gaps + client.end.link({}).rejoins == 0 ||
            !network.server().finished()) {
            throw;
        }
    }
    evidence_.late += viewer.counters().late;
    evidence_.gaps += viewer.counters().gaps;
    check_privacy(client.frames, viewpoint);
}

void Trial::check_killcam(Playhead& viewer, const Viewpoint& live, Network& network) {
    const auto kept_tick = [&] {
        const Tick earliest = viewer.earliest().value_or(0);
        return earliest + rng_.below(viewer.present().tick().value() + 1 - earliest);
    };
    if (const Tick first = kept_tick(); !viewer.rewind(first)) {
        if (viewer.counters().gaps == 0) {
            throw Error(fmt::format("a rewind to tick {} was refused", first));
        }
        return;
    }
    Viewpoint viewpoint = live;
    for (int frame = 0; frame < 8; ++frame) {
        const Seconds elapsed(rng_.between(0, 2.0 / tick_rate_));
        network.wait(elapsed / 2);
        rng_.chance(0.2) ? viewer.show(kept_tick()) : viewer.play(elapsed);
        if (viewer.settled()) {
            compare(viewer, viewpoint, "convergence of a rewind");
            ++evidence_.rewound_ticks;
        }
        viewpoint.location = wander(viewpoint).location;
        viewer.look(viewpoint);
    }
    viewer.look(live);
    viewer.return_to_present();
}

void Trial::check_privacy(const std::vector<Frame>& frames, const Viewpoint& viewpoint) const {
    for (const Frame& frame : frames) {
        const auto require = [&](bool holds) {
            if (!holds) {
                throw Error(fmt::format("privacy, tick {}: the viewer was sent what is not addressed to it",
                                        frame.tick));
            }
        };
        const auto on_start = [&](const Start& start, Tick since) {
            const std::optional<Tick> allowed = oracle_.addressed_since(start.id, frame.tick, viewpoint);
            require(allowed && since >= *allowed && start.audience.is_everyone());
            require(!start.prediction || (viewpoint.viewer == "ana" && start.prediction->viewer.empty()));
        };
        const Cases cases{
            [&](const Start& start) { on_start(start, frame.tick); },
            [&](const EmitterHistory& history) { on_start(history.start, history.since); },
            [&](const Move& move) { require(oracle_.shows_anchor(move.anchor, frame.tick, viewpoint)); },
            [&](const Terms& terms) { require(terms.viewer.empty() && !terms.groups); },
            [&](const Pin& pin) { require(pin.viewer.empty()); },
            [&](const Readdress& change) {
                require(change.audience.is_everyone() &&
                        oracle_.addressed_since(change.id, frame.tick, viewpoint));
            },
            [&](const SetParameters& change) {
                require(oracle_.addressed_since(change.id, frame.tick, viewpoint).has_value());
            },
            [&](const Attractor& attractor) { require(attractor.audience.is_everyone()); },
            [&](const Collider& collider) { require(collider.audience.is_everyone()); },
            [&](const ColliderHistory& history) {
                require(std::ranges::all_of(
                    history.states, [](const auto& state) { return state.change.audience.is_everyone(); }));
            },
            [&](const ViewerGrant&) { require(false); },
            [&](const Marker&) { require(false); },
            [](const auto& /*other*/) {}};
        for (const Entry& entry : frame.entries) {
            std::visit(cases, entry);
        }
    }
}

void Trial::check_presentation() {
    const std::string log = whole_log();
    const Viewpoint viewpoint{.location = WorldLocation{"", Place::nearest(plan_.origin)},
                              .viewer = "ana",
                              .caps = rng_.chance(0.3) ? random_caps(rng_) : Caps()};
    Playhead plain(open_source({.source = log}), {viewpoint});
    Viewer viewer(log, {.name = "ana",
                        .at = plan_.origin,
                        .caps = viewpoint.caps,
                        .effects = source().effects,
                        .jobs = jobs()});
    const Tick first = rng_.below(last_ - 20);
    for (Tick tick = first; tick < first + 20; ++tick) {
        for (std::uint64_t entity = 0; entity < 3; ++entity) {
            viewer.place(entity,
                         {.at = {plan_.origin[0] + rng_.between(-9, 9), plan_.origin[1], plan_.origin[2]},
                          .yaw = rng_.below(360)});
        }
        // Some of these are what the script will confirm, in two ticks' time.
        if (tick % 4 == 2) {
            viewer.emit("e" + std::to_string(rng_.below(4)), {.entity = rng_.below(3), .key = tick + 2});
        }
        const bool is_there = viewer.settle(tick) && plain.seek(tick);
        const std::size_t shown = viewer.draw_list({.eye = plan_.origin, .nearest = -1e6F, .height = 1e4F}, 1)
                                      .statistics()
                                      .submitted;
        compare(plain, viewpoint, "presentation");
        const std::size_t essential = std::ranges::count_if(
            particles_of(plain.simulation()), [this](const Particle& p) { return oracle_.is_essential(p); });
        if (!is_there || shown > essential + plain.caps().particles ||
            (!plain.caps().limit_particles() && viewer.digest() != digest(plain.simulation()))) {
            throw Error(
                fmt::format("presentation, tick {}: it changed the digest, or passed the budget", tick));
        }
    }
}

void Trial::check_sight() {
    const Tick first = rng_.chance(0.5) ? 0 : rng_.below(last_);
    const std::string cut = scene_.folder().path("sight.swlog");
    cut_log(whole_log(), {.first = first}, {cut});
    Reading served(cut);
    OcclusionSimulation server(served.history);
    OcclusionSnapshot snapshot;

    Viewpoint viewpoint = random_viewpoint(rng_, plan_.origin);
    viewpoint.access = viewpoint.viewer.empty() ? Viewpoint::Access::public_only : viewpoint.access;
    viewpoint.caps = {.particles = 0, .off = rng_.chance(0.8), .film = true};
    Playhead viewer(open_source({.source = whole_log()}), {viewpoint});
    while (served.advance() && viewer.seek(served.frame.tick)) {
        server.follow();
        server.take_snapshot(snapshot);
        const std::vector<Particle> balls = oracle_.occluding(served.frame.tick);
        for (int number = 0; number < 4 && !balls.empty(); ++number) {
            const Position& middle = balls[rng_.below(balls.size())].position;
            const auto near = [&] {
                return Position{middle[0] + rng_.between(-2, 2), middle[1] + rng_.between(-1, 1),
                                middle[2] + rng_.between(-1, 1)};
            };
            const SightLine line{near(), near()};
            const double seen = sight_through(viewer.simulation(), line);
            if (const double answer = snapshot.sight(line, viewer.world(), viewpoint.viewer);
                answer != seen) {
                throw Error(fmt::format("sight, tick {}: the server says {}, and the viewer {}",
                                        served.frame.tick, answer, seen));
            }
            evidence_.dimmed_lines += seen > 0 && seen < 1 ? 1 : 0;
        }
    }
}

void Trial::check_convergence_of_seeks() {
    const std::string log = whole_log();

    // A cut starts with emitter histories.
    const Tick first = rng_.below(last_);
    const std::string cut = scene_.folder().path("cut.swlog");
    cut_log(log, {.first = first}, {cut});
    const std::string dumped = scene_.folder().write("dump.jsonl", dump(cut));

    for (const SourceSettings& settings :
         {source(), {.source = log}, {.source = cut}, {.source = dumped, .tick_rate = tick_rate_}}) {
        const Tick earliest = settings.source == cut || settings.source == dumped ? first : 0;
        Viewpoint viewpoint = random_viewpoint(rng_, plan_.origin);
        viewpoint.caps = rng_.chance(0.2) ? random_caps(rng_) : Caps();
        Playhead viewer(open_source(settings), {.viewpoint = viewpoint, .jobs = jobs()});
        for (int seek = 0; seek < 4; ++seek) {
            const Tick target = earliest + rng_.below(last_ + 1 - earliest);
            if (!viewer.seek(target) || viewer.tick() != target || !viewer.settled()) {
                throw Error(
                    fmt::format("a seek to tick {} of {} did not get there", target, settings.source));
            }
            do {
                compare(viewer, viewpoint, "convergence of a seek in " + settings.source);
            } while (viewer.tick() < last_ && rng_.chance(0.8) && viewer.step());
            viewer.look(viewpoint = wander(viewpoint));
        }
        require_budget_used("seeks");
    }
}

std::optional<std::string> failure_of_trial(const TrialPlan& plan, Evidence& evidence) try {
    Trial(plan, evidence).check();
    return std::nullopt;
} catch (const std::exception& error) {
    return error.what();
}

} // namespace sparkwire::test
