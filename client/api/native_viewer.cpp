// The parts of `Viewer` that read files, open sockets or compile effects.
#include "client/api/viewer_parts.hpp"
#include "client/sources/line_source.hpp"
#include "client/sources/log_recorder.hpp"
#include "client/sources/own_assets.hpp"
#include "client/sources/own_effects.hpp"
#include "client/sources/source.hpp"
#include "shared/commands/command_calls.hpp"
#include "shared/platform/report.hpp"

namespace sparkwire {

struct Viewer::NativeParts : Parts {
    using ConnectWithMeshes =
        std::function<std::unique_ptr<Source>(const JoinSettings&, const std::shared_ptr<OwnMeshes>&, Line&)>;

    NativeParts(const ViewerSettings& settings, const ConnectWithMeshes& connect)
        : NativeParts(settings, connect, TexturePack(settings.textures),
                      std::make_shared<OwnMeshes>(settings.shapes)) {}

    NativeParts(const ViewerSettings& settings, const ConnectWithMeshes& connect, TexturePack pack,
                const std::shared_ptr<OwnMeshes>& own_meshes)
        : Parts(
              settings, [&](const JoinSettings& join, Line& end) { return connect(join, own_meshes, end); },
              settings.record ? record_to({*settings.record}) : nullptr),
          meshes(own_meshes), effects(settings.effects, settings.archives, playhead.tick_rate(), assets,
                                      EffectTable::Narrowing::all_parameters) {
        textures = std::move(pack);
        report(effects.take_warnings());
    }

    std::shared_ptr<const Definition> resolve(const EmitCommand& command, Start& start) {
        effects.set_tick_rate(playhead.tick_rate());
        return effects.resolve(command, start);
    }

    void play_own(const std::string& effect, const Event& event, bool once) {
        if (event.target.anchor.number && !event.target.entity) {
            throw Error(
                R"(a viewer knows no anchors, so a target that has an "anchor" needs an "entity" too)");
        }
        EmitCommand command{effect};
        apply_event(event, once, command);
        const std::optional<GivenTarget>& target = command.options->target;
        if (command.anchor || (target && target->anchor) || command.options->delay != 0) {
            throw Error(
                R"(a viewer plays its own effects at once and on entities, with no "delay" or "anchor")");
        }
        play(command, once, [&](Start& start) { return resolve(command, start); });
    }

    std::shared_ptr<OwnMeshes> meshes;
    OwnEffects effects;
};

Viewer::Viewer(const std::string& source, const ViewerSettings& settings)
    : Viewer(std::make_unique<NativeParts>(settings,
                                           [&](const JoinSettings& join, const auto& meshes, Line& /*line*/) {
                                               return open_source({.source = source,
                                                                   .effects = settings.effects,
                                                                   .join = join,
                                                                   .archives = settings.archives,
                                                                   .meshes = meshes});
                                           })) {}

Viewer::Viewer(const LineSettings& line, const ViewerSettings& settings)
    : Viewer(std::make_unique<NativeParts>(settings, [&](const JoinSettings& join, const auto& meshes,
                                                         Line& end) {
          return connect_by_line(line, join, own_assets(settings.effects, settings.archives, meshes), end);
      })) {}

Viewer::Viewer(Line server_end, const ViewerSettings& settings)
    : Viewer(std::make_unique<NativeParts>(
          settings, [&](const JoinSettings& join, const auto& /*meshes*/, Line& /*line*/) {
              return connect_in_process(std::move(server_end), join);
          })) {}

Viewer::NativeParts& Viewer::native_parts() {
    return static_cast<NativeParts&>(*parts_);
}

void Viewer::define(const std::string& name, const EffectBuilder& effect) {
    define(name, effect.amount().json());
}

void Viewer::define(const std::string& name, std::string_view json) {
    native_parts().effects.define(define_command(name, json));
    preload(name);
}

void Viewer::add_shape(const ColliderGeometry& shape) {
    native_parts().meshes->add(shape);
}

void Viewer::preload(const std::string& effect) {
    Start unused;
    native_parts().resolve({effect}, unused);
    native_parts().resolve({.effect = effect, .options = EmitOptions{.target = GivenTarget()}}, unused);
}

void Viewer::emit(const std::string& effect, const Event& event) {
    native_parts().play_own(effect, event, true);
}

void Viewer::start(const std::string& effect, const Event& event) {
    native_parts().play_own(effect, event, false);
}

} // namespace sparkwire
