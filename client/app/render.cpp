#include "client/app/render.hpp"

#include "client/app/film/progress.hpp"
#include "client/editor/camera_path.hpp"
#include "client/render/offscreen.hpp"
#include "client/render/painter.hpp"
#include "shared/effects/catalogue/files.hpp"
#include "shared/effects/json/json.hpp"
#include "shared/platform/file.hpp"
#include "shared/platform/report.hpp"

#include <cmath>

namespace sparkwire {
namespace {

constexpr PictureSize cell_size{256, 256};

void step_to(Playhead& viewer, Tick tick) {
    if (viewer.tick() != tick && !go_to(viewer, tick)) {
        const std::optional<Tick> last = viewer.tick();
        throw Error(fmt::format("cannot draw tick {}: the timeline {}", tick,
                                last ? fmt::format("ends at tick {}", *last) : "is empty"));
    }
    if (viewer.tick() != tick) {
        throw Error(fmt::format("cannot draw tick {}: the next that is known is {}", tick, *viewer.tick()));
    }
}

/// Plays the ticks through in a viewer of its own, to find a box that holds their particles all the while.
std::optional<Box> bounds_over(ViewerOptions options, Tick first, Tick last) {
    options.record.reset();
    const std::unique_ptr<Playhead> scout = open_viewer(options, {});
    std::optional<Box> whole;
    Progress progress("framing: tick", last - first + 1);
    for (Tick tick = first; tick <= last; ++tick) {
        step_to(*scout, tick);
        if (const std::optional<Box> bounds = particle_bounds(scout->simulation())) {
            whole = whole.value_or(*bounds) | *bounds;
        }
        progress.advance();
    }
    return whole;
}

/// Where the camera stands, unless it follows a path. `viewer` is at `first`.
OrbitCamera standing_camera(const RenderOptions& options, const Playhead& viewer, Tick first, Tick last) {
    const bool is_given = options.camera_path || (options.distance && options.viewer.at);
    const bool can_look_ahead = first != last && !viewer.source().link();
    const std::optional<Box> bounds = can_look_ahead && !is_given ? bounds_over(options.viewer, first, last)
                                                                  : particle_bounds(viewer.simulation());
    const std::vector<PosedCollider> colliders = colliders_around(viewer);
    if (bounds) {
        const OrbitCamera camera = options.camera_for(bounds);
        return options.distance ? camera : unobstructed(camera, *bounds, colliders);
    }
    if (colliders.empty() && !is_given) {
        messages().warn("no particle is alive at tick {}{}", first,
                        can_look_ahead ? fmt::format(" or up to {}", last) : "");
    }
    return options.camera_for(collider_bounds(colliders));
}

std::optional<CameraPath> read_camera_path(const std::optional<std::filesystem::path>& file) {
    if (!file) {
        return std::nullopt;
    }
    const Bytes text = read_file(*file, limits::camera_file_bytes);
    return CameraPath(Json::parse(as_text(text), Location::of_file(file->string())));
}

std::size_t count_frames(double ticks, double ticks_per_frame) {
    constexpr double rounding = 1e-9; // must not cost a frame that falls on the last tick
    const double frames = std::floor(ticks / ticks_per_frame + rounding) + 1;
    if (frames > limits::film_frames) {
        throw Error(fmt::format("that would be {:.0f} frames; the limit is {}", frames, limits::film_frames));
    }
    return static_cast<std::size_t>(frames);
}

std::unique_ptr<PictureSink> open_sink(const RenderOptions& options, std::size_t frames, double frame_rate) {
    const PictureSize size = options.picture_size();
    const SinkSettings settings{options.output, size.width, size.height,
                                frames,         frame_rate, options.transparent};
    if (is_video(options.output)) {
        return open_video(settings);
    }
    return open_sheets(settings,
                       options.sheet ? options.grid.value_or(SheetGrid::holding(frames)) : SheetGrid(),
                       options.ticks.has_value());
}

} // namespace

bool RenderOptions::shows_folder() const {
    return holds_files(viewer.source.source);
}

PictureSize RenderOptions::picture_size() const {
    return size.value_or(sheet || shows_folder() ? cell_size : PictureSize());
}

PaintSettings RenderOptions::paint_settings() const {
    return {TexturePack(viewer.textures), transparent, shows_folder() ? Sky::dusk : Sky::night};
}

OrbitCamera RenderOptions::camera_for(const std::optional<Box>& bounds) const {
    OrbitCamera chosen = camera;
    chosen.target = viewer.at.value_or(Position());
    if (bounds) {
        chosen = framed(chosen, *bounds, static_cast<double>(picture_size().width) / picture_size().height,
                        viewer.at);
    }
    chosen.distance = distance.value_or(chosen.distance);
    return chosen;
}

int run_render(const RenderOptions& options) {
    if (options.shows_folder()) {
        return render_contact_sheet(options);
    }
    const auto [first, last] =
        options.ticks.value_or(std::pair(options.tick.value_or(0), options.tick.value_or(0)));
    const std::optional<CameraPath> path = read_camera_path(options.camera_path);
    const Offscreen offscreen(options.picture_size().width, options.picture_size().height);
    Painter painter(options.paint_settings());
    const std::unique_ptr<Playhead> viewer =
        open_viewer(options.viewer, {.draws = true, .between_ticks = first != last});

    const double tick_rate = viewer->source().opening().tick_rate;
    const double frame_rate = options.frame_rate.value_or(tick_rate);
    const double ticks_per_frame = options.speed * tick_rate / frame_rate;
    const std::size_t frames = count_frames(last - first, ticks_per_frame);
    step_to(*viewer, first);
    const std::unique_ptr<PictureSink> sink = open_sink(options, frames, frame_rate);
    OrbitCamera camera = standing_camera(options, *viewer, first, last);

    Progress progress("frame", frames);
    for (std::size_t frame = 0; frame < frames; ++frame) {
        const double moment = std::min<double>(first + static_cast<double>(frame) * ticks_per_frame, last);
        step_to(*viewer, static_cast<Tick>(std::ceil(moment)));
        if (first != last) {
            viewer->show(moment);
        }
        if (path) {
            camera = path->at(moment);
            camera.orthographic = options.camera.orthographic;
        }
        painter.draw(*viewer, camera.view(), offscreen.viewport());
        sink->add(offscreen.picture());
        camera.orbit(options.turn / frame_rate, 0);
        progress.advance();
    }
    sink->finish();
    viewer->finish_recording();
    return 0;
}

} // namespace sparkwire
