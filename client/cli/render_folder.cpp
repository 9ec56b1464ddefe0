// A contact sheet: each effect or model of a folder at its best, under its name.
#include "client/cli/render.hpp"
#include "client/film/caption.hpp"
#include "client/film/progress.hpp"
#include "client/render/offscreen.hpp"
#include "client/render/painter.hpp"
#include "client/source/file_kind.hpp"
#include "shared/asset/file.hpp"
#include "shared/catalogue/effect_file.hpp"
#include "shared/messages/report.hpp"

#include <cmath>

namespace sparkwire {
namespace {

constexpr Tick audition_seconds = 5;
constexpr double room_for_caption = 1.15;

constexpr std::array<std::uint8_t, 3> shown_ink{235, 235, 235};
constexpr std::array<std::uint8_t, 3> empty_ink{240, 190, 70};
constexpr std::array<std::uint8_t, 3> faulty_ink{255, 90, 80};

struct Exhibit {
    std::filesystem::path file;
    std::string name;
};

std::vector<Exhibit> exhibits_in(const std::filesystem::path& folder) {
    std::vector<Exhibit> exhibits;
    for (const std::filesystem::path& file : files_in(folder)) {
        if (const FileKind kind = kind_of_file(file); kind == FileKind::model) {
            exhibits.push_back({file, stem(file)});
        } else if (kind == FileKind::effect) {
            try {
                if (const EffectFile effect({file, folder}); effect.is_effect()) {
                    exhibits.push_back({file, effect.name()});
                }
            } catch (const Error&) {
                exhibits.push_back({file, stem(file)}); // its cell will report the fault
            }
        }
    }
    if (exhibits.empty()) {
        throw Error(Location::of_file(folder.string()), "the folder holds no effect");
    }
    return exhibits;
}

/// Particles count by their width, since by area one flash would outweigh a shower of sparks.
double amount_on_show(const Simulation& simulation) {
    double amount = 0;
    for (const auto& pool : simulation.pools()) {
        for (std::size_t i = 0; i < pool->size(); ++i) {
            const Particle particle = pool->particle(i);
            amount += std::sqrt(double{particle.size[0]} * particle.size[1]) *
                      (is_solid(pool->part().material.blend) ? 1 : particle.color[3]);
        }
    }
    return amount;
}

/// The middle one of those that nearly match the most, by when a burst has spread and a flipbook is under
/// way.
Tick best_tick(Playhead& viewer) {
    constexpr double nearly = 0.8;
    std::vector<double> amounts;
    while (amounts.size() <= audition_seconds * viewer.source().opening().tick_rate && viewer.step()) {
        amounts.push_back(amount_on_show(viewer.simulation()));
    }
    const double most = std::ranges::max(amounts);
    std::vector<Tick> good;
    for (Tick tick = 0; tick < amounts.size(); ++tick) {
        if (amounts[tick] >= most * nearly) {
            good.push_back(tick);
        }
    }
    return good[good.size() / 2];
}

Image portrait(const RenderOptions& options, const Exhibit& exhibit, Painter& painter,
               const Offscreen& offscreen) {
    ViewerOptions alone = options.viewer;
    alone.source.effects.emplace_back(options.viewer.source.source);
    alone.source.source = exhibit.file.string();
    const std::unique_ptr<Playhead> viewer = open_viewer(alone, {.draws = true});
    const Tick tick = options.tick ? *options.tick : best_tick(*viewer);
    viewer->seek(tick);

    const std::optional<Box> bounds = particle_bounds(viewer->simulation());
    OrbitCamera camera = options.camera_for(bounds);
    camera.zoom(options.distance ? 1 : room_for_caption);
    camera.orbit(kind_of_file(exhibit.file) == FileKind::model ? 180 : 0, 0); // a model faces -z
    painter.draw(*viewer, camera.view(), offscreen.viewport());
    Image picture = offscreen.picture();
    add_caption(picture, exhibit.name + (bounds ? fmt::format(" @{}", tick) : " (empty)"),
                bounds ? shown_ink : empty_ink);
    return picture;
}

} // namespace

int render_contact_sheet(const RenderOptions& options) {
    const std::vector<Exhibit> exhibits = exhibits_in(options.viewer.source.source);
    const auto [width, height] = options.picture_size();
    const std::unique_ptr<Reel> reel =
        open_sheets({options.output, width, height, exhibits.size()},
                    options.grid.value_or(SheetGrid::holding(exhibits.size())), true);
    const Offscreen offscreen(width, height);
    Painter painter(options.paint_settings());
    Progress progress("effect", exhibits.size());
    int status = 0;
    for (const Exhibit& exhibit : exhibits) {
        Image picture{width, height, Bytes(std::size_t{4} * width * height)};
        try {
            picture = portrait(options, exhibit, painter, offscreen);
        } catch (const Error& error) {
            messages().error("{}", error.what());
            add_caption(picture, exhibit.name + " (faulty)", faulty_ink);
            status = 1;
        }
        reel->add(picture);
        progress.advance();
    }
    reel->finish();
    return status;
}

} // namespace sparkwire
