// What view, trace, diff, render and bench do alike.
#include "client/app/commands.hpp"
#include "client/sources/log_recorder.hpp"
#include "shared/cli/secret_option.hpp"
#include "shared/platform/dtls/secret.hpp"
#include "shared/platform/report.hpp"

namespace sparkwire {
namespace {

constexpr double window_rewind_seconds = 30;

/// A file is read at each joining, so that a game can renew it.
std::function<std::string()> token_for(const ViewerOptions& options) {
    if (options.token_file) {
        return [path = *options.token_file, token = read_secret(*options.token_file)]() mutable {
            try {
                token = is_regular_file(path) ? read_secret(path) : token;
            } catch (const std::runtime_error&) { // it is being rewritten, so the last one must do
            }
            return token;
        };
    }
    if (const std::string token = given_secret(std::nullopt, "SPARKWIRE_TOKEN").value_or("");
        !token.empty()) {
        return [token]() -> const std::string& { return token; };
    }
    return nullptr;
}

} // namespace

Viewpoint viewpoint_for(const ViewerOptions& options, const Usage& use) {
    Terms caps = options.caps;
    if (use.in_window) {
        caps.settings.insert({{Setting::budget, 16'384},
                              {Setting::collision_budget, 4096},
                              {Setting::attractor_budget, 32'768}});
    }
    return {WorldLocation{options.world, Place::nearest(options.at.value_or(Position()))}, options.viewer,
            options.everyone ? Viewpoint::Access::everything : Viewpoint::Access::addressed,
            Caps().within(caps)};
}

std::unique_ptr<Playhead> open_viewer(const ViewerOptions& options, const Usage& use,
                                      Listener::Callback on_sound, const SourceOpener& open) {
    PlayheadSettings settings{.viewpoint = viewpoint_for(options, use),
                              .interpolate = use.between_ticks,
                              .on_sound = std::move(on_sound),
                              .clock = use.clock,
                              .rewind_seconds = use.in_window ? window_rewind_seconds : 0};
    if (options.record) {
        settings.record = record_to({*options.record, options.overwrite});
    }
    SourceSettings source = options.source;
    source.join.viewpoint = settings.viewpoint;
    source.join.needs_textures = use.draws || options.record;
    source.join.persistent = use.in_window;
    source.join.token = token_for(options);
    settings.warn = warn;
    return std::make_unique<Playhead>(open(source), settings);
}

bool go_to(Playhead& viewer, Tick tick) {
    bool more = viewer.step();
    while (more && viewer.tick() < tick && viewer.caps().limit_particles()) {
        more = viewer.step();
    }
    return more && (viewer.tick() >= tick || viewer.seek(tick));
}

} // namespace sparkwire
