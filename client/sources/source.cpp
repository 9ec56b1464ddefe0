#include "client/sources/source.hpp"

#include "client/sources/file_kind.hpp"
#include "client/sources/log_source.hpp"
#include "client/sources/network_source.hpp"
#include "client/sources/own_assets.hpp"
#include "shared/commands/command_json.hpp"
#include "shared/commands/command_validation.hpp"
#include "shared/commands/script/script.hpp"
#include "shared/effects/import/model_effect.hpp"
#include "shared/platform/report.hpp"
#include "shared/recording/log_file.hpp"
#include "shared/simulation/text/number.hpp"

namespace sparkwire {
namespace {

namespace fs = std::filesystem;

/// Plays a script through an authority of its own, as a server would.
class ScriptSource : public Source {
public:
    ScriptSource(Script script, std::shared_ptr<Catalogue> catalogue, std::uint64_t seed, bool lone)
        : seed_(seed), catalogue_(std::move(catalogue)), player_(*catalogue_, seed, std::move(script)),
          lone_(lone) {}

    [[nodiscard]] std::unique_ptr<Source> reread() const override {
        return std::make_unique<ScriptSource>(player_.script, std::make_shared<Catalogue>(*catalogue_), seed_,
                                              lone_);
    }
    [[nodiscard]] std::optional<Tick> last_command() const override { return player_.script.last_tick(); }
    [[nodiscard]] Opening opening() const override { return player_.opening(); }
    [[nodiscard]] const Assets& assets() const override { return player_.assets(); }
    [[nodiscard]] bool ended() const override { return false; }
    [[nodiscard]] bool is_lone_effect() const override { return lone_; }
    bool skip_to(Tick tick) override { return player_.rewind_for(tick); }

    std::optional<Frame> next(std::chrono::milliseconds /*patience*/) override {
        Frame frame = player_.close_tick(warn);
        report(player_.authority().take_failures());
        return frame;
    }

private:
    std::uint64_t seed_;
    std::shared_ptr<Catalogue> catalogue_;
    ScriptPlayer player_;
    bool lone_;
};

std::unique_ptr<Source> open_script(Script script, std::shared_ptr<Catalogue> catalogue,
                                    const SourceSettings& settings, bool lone) {
    report(catalogue->take_warnings());
    report(script.dry_run(*catalogue));
    report(catalogue->take_warnings());
    return std::make_unique<ScriptSource>(std::move(script), std::move(catalogue), settings.seed.value_or(0),
                                          lone);
}

bool is_address(const std::string& source) {
    return source.find("://") != std::string::npos;
}

/// As `open_lone`, for one that the user has named.
std::unique_ptr<Source> open_named(const std::string& name, bool is_model,
                                   const std::shared_ptr<Catalogue>& catalogue,
                                   const SourceSettings& settings) {
    if (is_model && !settings.animation && in_full(catalogue->model(name), {}).animation == "" &&
        !catalogue->animations(name).empty()) {
        messages().info(
            R"(the model has no "idle", so it stands at rest; choose with --animation, such as {})",
            quote(catalogue->animations(name).front()));
    }
    return open_lone(name, is_model, catalogue, settings);
}

void warn_of_unused(const SourceSettings& settings) {
    if (settings.seed || settings.tick_rate) {
        messages().warn(
            "a log or a server has its own seeds and tick rate, so --seed and --tick-rate change nothing");
    }
}

} // namespace

std::shared_ptr<Catalogue> catalogue_for(const SourceSettings& settings,
                                         const std::optional<fs::path>& path) {
    std::vector<fs::path> effects = settings.effects;
    if (path) {
        effects.push_back(*path);
    }
    return std::make_shared<Catalogue>(effects, settings.tick_rate.value_or(default_tick_rate),
                                       settings.archives);
}

std::unique_ptr<Source> open_lone(const std::string& name, bool is_model,
                                  std::shared_ptr<Catalogue> catalogue, const SourceSettings& settings) {
    const EmitCommand emitter{
        .effect = name,
        .seed = settings.seed.value_or(0),
        .world = settings.join.viewpoint.location.value_or(WorldLocation()).world,
        .params = lone_params(settings),
        .options =
            EmitOptions{.animation_choice =
                            is_model ? std::optional(AnimationChoice{settings.animation}) : std::nullopt}};
    validate(emitter);
    Script script;
    script.add(0, StartCommand{"effect", emitter});
    return open_script(std::move(script), std::move(catalogue), settings, true);
}

Parameters lone_params(const SourceSettings& settings) {
    return read_params(Json::parse(settings.params.value_or("{}"), Location::of_file("--params")));
}

bool is_stamped(const std::string& source) {
    return is_address(source) || kind_of_file(source) == FileKind::log;
}

std::unique_ptr<Source> open_source(const SourceSettings& settings) {
    const std::string& source = settings.source;
    const FileKind kind = kind_of_file(source);
    if (settings.animation &&
        (is_address(source) || (kind != FileKind::model && kind != FileKind::other &&
                                !(kind == FileKind::effect && EffectFile({source}).is_entity())))) {
        throw Error("--animation is for a model, and " + quote(source) + " is not one");
    }
    if (settings.params && (is_address(source) || kind == FileKind::log || kind == FileKind::script ||
                            Script::is_builtin(source))) {
        throw Error("--params is for an effect or a model, and " + quote(source) + " is not one");
    }
    if (is_address(source)) {
        warn_of_unused(settings);
        return connect_to_server(source, settings.join,
                                 own_assets(settings.effects, settings.archives, settings.meshes));
    }
    if (kind == FileKind::log) {
        warn_of_unused(settings);
        return play_log([source] { return read_log(source); }, settings.follow);
    }
    if (kind == FileKind::script || Script::is_builtin(source)) {
        return open_script(Script::load(source), catalogue_for(settings), settings, false);
    }
    if (kind == FileKind::effect || kind == FileKind::model) {
        const bool is_model = kind == FileKind::model || EffectFile({source}).is_entity();
        return open_named(is_model ? fs::path(source).stem().string() : EffectFile({source}).name(), is_model,
                          catalogue_for(settings, source), settings);
    }
    if (const std::size_t colon = source.rfind(':');
        colon != std::string::npos && parse_number<std::uint16_t>(source.substr(colon + 1))) {
        throw Error(quote(source) + " looks like a server's address; put udp:// in front of it");
    }
    const std::shared_ptr<Catalogue> catalogue = catalogue_for(settings);
    const bool is_effect = catalogue->has_effect(source);
    const bool is_model = catalogue->has_model(source);
    if (!is_effect && !is_model && source.find_first_of("/.") != std::string::npos &&
        source.find(':') == std::string::npos) {
        refuse_file(source);
    }
    return open_named(source, settings.animation || (is_model && !is_effect), catalogue, settings);
}

} // namespace sparkwire
