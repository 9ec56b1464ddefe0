#include "tests/laws/trial_plan.hpp"

#include "shared/effects/json/json.hpp"
#include "tests/support/process.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace sparkwire::test {
namespace {

/// A crowd costs as much as several scenes. Going by the seed gives every run of so many scenes one.
constexpr std::uint64_t scenes_to_a_crowd = 25;

/// Likewise for the server, which compiles every effect twice more.
constexpr std::uint64_t scenes_to_a_server = 2;

/// Up to 30 million blocks out, where a float cannot tell one block from the next.
Position far_origin(SeededRandom& rng) {
    const auto coordinate = [&] { return 16.0 * rng.one_of({-1, 1}) * (62'500 + rng.below(1'812'500)); };
    return {coordinate(), rng.chance(0.3) ? coordinate() : 0, coordinate()};
}

/// Threads share a pool from 16,384 particles, and the closing of its gaps from as many deaths in a tick.
void add_crowd(TrialPlan& plan, SeededRandom& rng, Tick first) {
    plan.threads = 2 + rng.below(3);
    plan.scene_files.files["crowd"] = random_crowd(rng, plan.tick_rate);
    plan.script.push_back(fmt::format(R"({{"tick":{},"op":"emit","effect":"crowd","at":[{}]}})",
                                      first + rng.below(3), fmt::join(plan.origin, ",")));
}

std::string json_strings(const auto& texts) {
    std::vector<std::string> quoted;
    std::ranges::transform(texts, std::back_inserter(quoted),
                           [](const std::filesystem::path& text) { return json_string(text.string()); });
    return fmt::format("[{}]", fmt::join(quoted, ","));
}

const Json& plan_field(const Json& line, std::string_view key) {
    const Json* field = line.find(key);
    if (field == nullptr) {
        line.fail(fmt::format(R"(a printed scene needs "{}" here)", key));
    }
    return *field;
}

} // namespace

TrialPlan TrialPlan::random(std::uint64_t seed, const std::optional<SceneFiles>& scene_files) {
    SeededRandom rng(seed);
    TrialPlan plan{.seed = seed,
                   .tick_rate = rng.one_of({8U, 13U, 20U, 20U, 20U, 30U}),
                   .origin = rng.chance(0.3) ? far_origin(rng) : Position(),
                   .threads = rng.one_of({1U, 1U, 1U, 3U}),
                   .checks = {"identity", "independence", "subset", "link", "seeks", "presentation", "sight"},
                   .scene_files = scene_files ? *scene_files : random_scene_files(rng)};
    if (seed % scenes_to_a_server == 0) {
        plan.checks.insert("server");
    }
    for (const auto& [fault, chance] : {std::pair("loss", 0.67),
                                        {"bursts", 0.5},
                                        {"duplication", 0.9},
                                        {"jitter", 0.5},
                                        {"drift", 0.9},
                                        {"outages", 0.9}}) {
        if (rng.chance(chance)) {
            plan.link_faults.insert(fault);
        }
    }
    // A log has a checkpoint every 5 seconds, so this puts the first of them anywhere in the scene.
    const Tick first = rng.chance(0.3) ? rng.below(5 * plan.tick_rate) : 0;
    plan.last = first + (rng.chance(0.1) ? 400 : 60 + rng.below(120));
    plan.script = lines_of(random_script(rng, plan.scene_files, plan.last, first, plan.origin));
    if (seed % scenes_to_a_crowd == 3) {
        add_crowd(plan, rng, first);
    }
    return plan;
}

std::string TrialPlan::script_text() const {
    return fmt::format("{}\n", fmt::join(script, "\n"));
}

std::string TrialPlan::text() const {
    std::string lines = fmt::format(
        R"({{"seed":{},"tick_rate":{},"last":{},"origin":[{}],"threads":{},"checks":{},"link_faults":{},"paths":{}}})"
        "\n",
        seed, tick_rate, last, fmt::join(origin, ","), threads, json_strings(checks),
        json_strings(link_faults), json_strings(scene_files.paths));
    for (const auto& [name, content] : scene_files.files) {
        lines += fmt::format("{{\"file\":{},\"text\":{}}}\n", json_string(name), json_string(content));
    }
    return lines + script_text();
}

TrialPlan TrialPlan::parse(const std::string& text) {
    TrialPlan plan;
    for (const std::string& line : lines_of(text)) {
        if (is_blank(line)) {
            continue;
        }
        const Json json = Json::parse(line, {});
        if (json.find("op") != nullptr) {
            plan.script.push_back(line);
        } else if (const Json* name = json.find("file")) {
            plan.scene_files.files[name->text()] = plan_field(json, "text").text();
        } else {
            const auto read_texts = [&](std::string_view key, auto& texts) {
                std::ranges::transform(plan_field(json, key).items(), std::inserter(texts, texts.end()),
                                       &Json::text);
            };
            plan.seed = plan_field(json, "seed").bits();
            plan.tick_rate = plan_field(json, "tick_rate").whole(1, limits::tick_rate);
            plan.last = plan_field(json, "last").whole(0, limits::last_tick);
            std::ranges::transform(plan_field(json, "origin").items(3, 3), plan.origin.begin(),
                                   &Json::number);
            plan.threads = plan_field(json, "threads").whole(1, 64);
            read_texts("checks", plan.checks);
            read_texts("link_faults", plan.link_faults);
            read_texts("paths", plan.scene_files.paths);
        }
    }
    if (plan.last < shortest) {
        throw Error(fmt::format(R"(a printed scene needs a line of settings, with a "last" of {} or more)",
                                shortest));
    }
    return plan;
}

} // namespace sparkwire::test
