// What view, trace and render do alike.
#include "client/cli/commands.hpp"
#include "shared/asset/file.hpp"

namespace sparkwire {

Viewpoint viewpoint_for(const ViewerOptions& options, const Usage& use) {
    Terms caps = options.caps;
    if (use.in_window) {
        caps.settings.insert({{Setting::budget, 16'384},
                              {Setting::collision_budget, 4096},
                              {Setting::attractor_budget, 32'768}});
    }
    return {Vantage{options.world, Place::nearest(options.at.value_or(Position()))}, options.viewer,
            options.everyone ? Viewpoint::Access::everything : Viewpoint::Access::addressed,
            Caps().within(caps)};
}

std::unique_ptr<Viewer> open_viewer(const ViewerOptions& options, const Usage& use,
                                    Listener::Callback on_sound) {
    ViewerSettings settings{.viewpoint = viewpoint_for(options, use),
                            .interpolate = use.between_ticks,
                            .on_sound = std::move(on_sound)};
    if (options.record) {
        refuse_same_file(options.source.source, *options.record);
        settings.record = {*options.record, options.overwrite};
    }
    SourceSettings source = options.source;
    source.join = {settings.viewpoint, use.draws || options.record, use.in_window};
    return std::make_unique<Viewer>(open_source(source), settings);
}

bool go_to(Viewer& viewer, Tick tick) {
    bool more = viewer.step();
    while (more && viewer.tick() < tick && viewer.caps().limit_particles()) {
        more = viewer.step();
    }
    return more && (viewer.tick() >= tick || viewer.seek(tick));
}

} // namespace sparkwire
