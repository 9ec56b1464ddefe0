// sparkwire bench SOURCE: what each emitter costs.
#include "client/app/bench/cost_meter.hpp"
#include "client/app/bench/part_labels.hpp"
#include "client/app/commands.hpp"
#include "client/sources/file_kind.hpp"
#include "shared/platform/report.hpp"

#include <fmt/format.h>

namespace sparkwire {
namespace {

/// Seconds that are measured of a server, and after a script's last command.
constexpr Tick open_ended_seconds = 10;

/// A short source is played again, since its first play is slowed by cold caches.
constexpr int most_plays = 20;
constexpr std::chrono::milliseconds replaying_time{300};

SourceCost measure_play(Playhead& viewer, const BenchOptions& options) {
    const Source& source = viewer.source();
    // A server is measured from the tick after joining.
    if ((options.first != 0 || source.link()) && !go_to(viewer, std::max<Tick>(options.first, 1) - 1)) {
        throw Error("the timeline ends before the first tick asked for");
    }
    const std::optional<Tick> last_command = source.last_command();
    const bool is_open_ended = last_command || source.link() || options.viewer.source.follow;
    const Tick last = options.has_ticks ? options.last
                      : is_open_ended   ? last_command.value_or(viewer.tick().value_or(0)) +
                                            open_ended_seconds * viewer.tick_rate()
                                      : limits::last_tick;
    const auto has_died_out = [&] {
        return !options.has_ticks && last_command && viewer.tick() > last_command &&
               viewer.simulation().emitter_count() == 0 && viewer.simulation().counters().spawned != 0;
    };
    CostMeter meter(viewer);
    while (viewer.tick() < last && !has_died_out() && meter.step()) {
    }
    if (meter.measured().ticks == 0) {
        throw Error("the timeline has none of the ticks asked for");
    }
    return meter.measured();
}

SourceCost measure_best_play(Playhead& viewer, const BenchOptions& options, const Usage& use) {
    const auto deadline = std::chrono::steady_clock::now() + replaying_time;
    SourceCost best = measure_play(viewer, options);
    ViewerOptions again = options.viewer;
    again.record.reset();
    const bool can_repeat = !viewer.source().link() && !again.source.follow && !viewer.source().damaged();
    for (int play = 1; can_repeat && play < most_plays && std::chrono::steady_clock::now() < deadline;
         ++play) {
        const auto reread = [&](const SourceSettings& /*settings*/) { return viewer.source().reread(); };
        const SourceCost next = measure_play(*open_viewer(again, use, {}, reread), options);
        if (next.whole.ticking + next.whole.drawing < best.whole.ticking + best.whole.drawing) {
            best = next;
        }
    }
    return best;
}

/// What makes a part dear, in the words of an effect file.
std::string traits_of(const Part& part) {
    const Senses senses = part.senses();
    std::vector<std::string_view> traits;
    for (const auto& [holds, trait] : {std::pair(senses.collisions, "collision"),
                                       {senses.blocks && !senses.collisions, "reads blocks"},
                                       {senses.attractors, "attractors"},
                                       {part.tally && !part.tally->carries.empty(), "births one by one"},
                                       {part.material.ribbon, "ribbon"},
                                       {part.tail.has_value(), "tail"},
                                       {part.material.model != nullptr, "model"},
                                       {part.material.blend == Blend::alpha && !part.figure, "sorted"}}) {
        if (holds) {
            traits.emplace_back(trait);
        }
    }
    return fmt::format("{}", fmt::join(traits, ", "));
}

/// The first and the last two columns have words, and the others numbers.
using CostRow = std::vector<std::string>;

CostRow cost_row(const std::string& label, const PartCost& part, const SourceCost& source) {
    const double ticks = source.ticks;
    return {label,
            fmt::format("{:.0f}", part.particles / ticks),
            fmt::format("{}", part.most_particles),
            fmt::format("{:.1f}", part.emitters / ticks),
            part.particles == 0 ? "-" : fmt::format("{:.1f}", part.ticking / part.particles),
            fmt::format("{:.4f}", part.ticking / ticks / 1e6),
            fmt::format("{:.0f}%", 100 * part.ticking / std::max(source.whole.ticking, 1.0)),
            fmt::format("{:.4f}", part.drawing / ticks / 1e6),
            fmt::format("{:.1f}", part.area / ticks),
            fmt::format("{}", (part.most_bytes + 1023) / 1024)};
}

std::vector<CostRow> cost_rows(const SourceCost& source, Catalogue& catalogue) {
    std::vector<const EffectCost*> effects;
    effects.reserve(source.effects.size());
    for (const auto& entry : source.effects) {
        effects.push_back(&entry.second);
    }
    std::ranges::stable_sort(effects, std::greater(),
                             [](const EffectCost* effect) { return effect->whole.ticking; });
    std::vector<CostRow> rows{{"emitter", "particles", "peak", "emitters", "ns each", "tick ms", "share",
                               "draw ms", "area", "KiB", "place", "notes"}};
    for (const EffectCost* effect : effects) {
        const std::string& name = effect->definition->define.name;
        const std::vector<Part>& parts = effect->definition->effect.parts;
        const std::vector<PartLabel> labels = label_parts(name, effect->definition->effect, catalogue);
        rows.push_back(cost_row(printable(name), effect->whole, source));
        for (std::size_t part = 0; part < parts.size(); ++part) {
            if (parts.size() > 1) {
                rows.push_back(cost_row(labels[part].name, effect->parts[part], source));
            }
            rows.back().push_back(labels[part].place);
            rows.back().push_back(traits_of(parts[part]));
        }
    }
    CostRow& timeline =
        rows.emplace_back(cost_row("(the timeline)", {.ticking = source.outside_parts}, source));
    timeline = {timeline[0], "", "", "", "", timeline[5], timeline[6]};
    rows.push_back(cost_row("total", source.whole, source));
    return rows;
}

void print_cost_rows(const std::vector<CostRow>& rows) {
    std::vector<std::size_t> widths(rows.front().size());
    for (const CostRow& row : rows) {
        std::ranges::transform(row, widths, widths.begin(), [](const std::string& cell, std::size_t width) {
            return std::max(cell.size(), width);
        });
    }
    for (const CostRow& row : rows) {
        std::string line;
        for (std::size_t column = 0; column < row.size(); ++column) {
            const bool has_words = column == 0 || column + 2 >= widths.size();
            line += has_words ? fmt::format("{:<{}}  ", row[column], widths[column])
                              : fmt::format("{:>{}}  ", row[column], widths[column]);
        }
        fmt::print("{}\n", line.erase(line.find_last_not_of(' ') + 1));
    }
}

} // namespace

int report_costs(const BenchOptions& options) {
    const Usage use{.between_ticks = true, .clock = cpu_nanoseconds};
    const std::unique_ptr<Playhead> viewer = open_viewer(options.viewer, use);
    const SourceCost source = measure_best_play(*viewer, options, use);
    viewer->finish_recording();

    const SourceSettings& settings = options.viewer.source;
    const bool is_effect_file = kind_of_file(settings.source) == FileKind::effect;
    const std::shared_ptr<Catalogue> catalogue =
        catalogue_for(settings, is_effect_file ? std::optional(settings.source) : std::nullopt);
    fmt::print("Ticks {} to {}, at {} a second. The slowest is tick {}, which takes {:.3f} ms.\n"
               "Loading the effects takes {:.3f} ms more, once.\n\n",
               source.first, source.last, viewer->tick_rate(), source.slowest.second,
               source.slowest.first / 1e6, source.loading / 1e6);
    print_cost_rows(cost_rows(source, *catalogue));
    if (source.whole.emitters == 0) {
        messages().warn("no emitter was alive; --at, --world, --viewer and --everyone choose what is seen");
    }
    return viewer->source().damaged() ? 1 : 0;
}

} // namespace sparkwire
