#include "shared/conformance/suite.hpp"

#include "shared/simulation/particles/digest.hpp"
#include "shared/simulation/sight/occluders.hpp"
#include "shared/simulation/text/builtin_file.hpp"
#include "shared/simulation/timeline/record.hpp"
#include "sparkwire/error.hpp"

#include <hwy/targets.h>

#include <cinttypes>
#include <cstdio>

namespace sparkwire {

std::span<const BuiltinFile> conformance_builtin_files();

namespace {

std::uint64_t digest_of(const Sound& sound) {
    std::uint64_t hash = derived_id(derived_id(sound.id, sound.tick), key_of(sound.name));
    for (const double coordinate : sound.position) {
        hash = derived_id(hash, std::bit_cast<std::uint64_t>(coordinate));
    }
    // Stored digests are older than these, so each counts only if it is there.
    for (const float value : {sound.normal[0], sound.normal[1], sound.normal[2], sound.speed}) {
        hash = sound.speed != 0 || value != 0 ? derived_id(hash, to_lane(value)) : hash;
    }
    return sound.surface.empty() ? hash : derived_id(hash, key_of(sound.surface));
}

/// Of a line past the origin. It is 0 if nothing is in the way.
std::uint64_t digest_of_sight(const Simulation& simulation) {
    const double visibility = sight_through(simulation, {{-7, 0.1, 0.2}, {9, 0.7, -0.3}});
    return std::bit_cast<std::uint64_t>(visibility) ^ std::bit_cast<std::uint64_t>(1.0);
}

std::string line_around(std::string_view text, std::size_t index) {
    const std::size_t begin = text.substr(0, index).rfind('\n') + 1;
    return std::string(text.substr(begin, text.find('\n', begin) - begin));
}

} // namespace

std::vector<RecordedTimeline> conformance_suite() {
    std::map<std::string_view, RecordedTimeline> by_name;
    for (const auto& [path, content] : conformance_builtin_files()) {
        const std::string_view name = path.substr(0, path.rfind('.'));
        RecordedTimeline& recording = by_name.try_emplace(name, RecordedTimeline{name}).first->second;
        if (path.ends_with(".digests")) {
            recording.digests = content;
        } else {
            recording.records = {reinterpret_cast<const std::uint8_t*>(content.data()), content.size()};
        }
    }
    std::vector<RecordedTimeline> suite;
    suite.reserve(by_name.size());
    for (const auto& [name, recording] : by_name) {
        suite.push_back(recording);
    }
    return suite;
}

void play_records(ByteSpan records, const Kernels& kernels,
                  const std::function<void(const Frame&, const ViewerSimulation&)>& visit,
                  Listener::Callback on_sound) {
    Assets assets;
    ViewerSimulation viewer_simulation(assets, {.kernels = &kernels}, std::move(on_sound));
    viewer_simulation.look({.viewer = conformance_viewer});
    ContentHash hash{};
    const Cases cases{[&](Pointer& pointer) { hash = pointer.hash; },
                      [&](AssetContent& effect) {
                          assets.insert({hash, std::make_shared<const Bytes>(std::move(effect.bytes))});
                      },
                      [&](Frame& frame) {
                          viewer_simulation.play(frame);
                          visit(frame, viewer_simulation);
                      },
                      [](auto& /*other*/) {}};
    visit_records(records, cases);
}

std::string digests_of(ByteSpan records, const Kernels& kernels) {
    std::string lines;
    std::uint64_t sounds = 0;
    const auto add_line = [&](const Frame& frame, const ViewerSimulation& viewer_simulation) {
        std::array<char, 64> line{};
        std::snprintf(line.data(), line.size(), "%" PRIu32 " %" PRIu64 " %016" PRIx64 "\n", frame.tick,
                      std::uint64_t{viewer_simulation.simulation().particle_count()},
                      digest(viewer_simulation.simulation()) +
                          digest_of_sight(viewer_simulation.simulation()) + sounds);
        lines += line.data();
    };
    play_records(records, kernels, add_line, [&](const Sound& sound) { sounds += digest_of(sound); });
    return lines;
}

std::optional<std::string> first_difference(const RecordedTimeline& recording, const Kernels& kernels) try {
    const std::string played = digests_of(recording.records, kernels);
    if (played == recording.digests) {
        return std::nullopt;
    }
    const auto index =
        static_cast<std::size_t>(std::ranges::mismatch(played, recording.digests).in1 - played.begin());
    return std::string(recording.name) + ": tick, particles and digest are \"" + line_around(played, index) +
           "\", but were \"" + line_around(recording.digests, index) + '"';
} catch (const Error& error) {
    return std::string(recording.name) + ": " + error.what();
}

std::vector<const Kernels*> every_target() {
    std::vector<const Kernels*> targets{&vector_kernels()};
#ifndef HWY_COMPILE_ONLY_STATIC
    for (std::int64_t left = hwy::SupportedTargets(); left != 0; left &= left - 1) {
        hwy::SetSupportedTargetsForTest(left);
        targets.push_back(&vector_kernels());
    }
    hwy::SetSupportedTargetsForTest(0);
#endif
    targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
    return targets;
}

int run_selftest() {
    const std::vector<RecordedTimeline> suite = conformance_suite();
    int ticks = 0;
    for (const RecordedTimeline& recording : suite) {
        ticks += static_cast<int>(std::ranges::count(recording.digests, '\n'));
    }
    std::printf("Simulation version %" PRIu32 ": %d recordings, %d ticks\n", simulation_version,
                static_cast<int>(suite.size()), ticks);
    int status = 0;
    for (const Kernels* kernels : every_target()) {
        std::string differences;
        for (const RecordedTimeline& recording : suite) {
            if (const std::optional<std::string> difference = first_difference(recording, *kernels)) {
                differences += "  " + *difference + "\n";
                status = 1;
            }
        }
        std::printf("%s: %s\n%s", kernels->target, differences.empty() ? "identical" : "DIFFERENT",
                    differences.c_str());
    }
    return status;
}

} // namespace sparkwire
