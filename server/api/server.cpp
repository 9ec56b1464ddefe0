#include "sparkwire/server.hpp"

#include "server/api/loop.hpp"
#include "server/api/server_line.hpp"
#include "server/logging/logging.hpp"
#include "shared/commands/command_json.hpp"

namespace sparkwire {
namespace {

/// Completes a command from an event, and returns the anchor that it follows.
AnchorRef complete(EmitCommand& command, const Event& event, bool once, Registry& registry) {
    if (event.key.has_value() == event.predicted_by.empty()) {
        throw Error(R"(a "key" and "predicted_by", the name of the viewer that has played it, go together)");
    }
    const AnchorRef anchor = registry.anchor_of(event.anchor, event.entity);
    command.anchor = id_of_anchor(anchor);
    apply_event(event, once, command);
    if (event.target.anchor.number || event.target.entity) {
        command.options.edit().target.value().anchor = registry.id_of_target(event.target);
    }
    return anchor;
}

template <class Made>
Made start_for(Registry& registry, EmitCommand command, const Event& event,
               std::optional<unsigned> priority) {
    const AnchorRef anchor = complete(command, event, false, registry);
    Made handle;
    registry.make(handle, StartCommand{"", std::move(command)}, anchor, priority);
    return handle;
}

/// One of a batch.
struct Submission {
    Command command;
    Tick tick = 0;
    std::string text;
    std::shared_ptr<std::promise<Tick>> result = std::make_shared<std::promise<Tick>>();

    void follow(Service& service, Registry& registry, Instant batch_began) const try {
        const Accepted accepted = service.submit(command, tick, {no_owner, text}, batch_began);
        log_command_warnings(accepted.warnings);
        if (const auto* define = std::get_if<DefineCommand>(&command);
            define != nullptr && tick <= service.open_tick()) {
            registry.note_effect(service, define->effect);
        }
        service.when_settled([answer = result, at = accepted.tick](const std::optional<std::string>& doubt) {
            doubt ? answer->set_exception(std::make_exception_ptr(
                        Unavailable(*doubt + ", so the command may or may not be followed")))
                  : answer->set_value(at);
        });
    } catch (const Overloaded&) {
        result->set_exception(std::current_exception());
    } catch (const Error& error) {
        service.report_failure(error.what()); // for a caller that does not look at the result
        result->set_exception(std::current_exception());
    }
};

} // namespace

Server::Server(const ServerSettings& settings) : loop_(std::make_unique<ServerLoop>(settings)) {}

Server::~Server() {
    stop();
}

EffectHandle Server::effect(std::string_view name) {
    return loop_->registry().effect_named(name);
}

EffectHandle Server::resolve(const EffectRef& effect) {
    return effect.name_ ? this->effect(*effect.name_) : effect.handle_;
}

EffectHandle Server::define(const std::string& name, const EffectBuilder& effect) {
    return define(name, effect.amount().json());
}

EffectHandle Server::define(const std::string& name, std::string_view json) {
    Registry& registry = loop_->registry();
    const DefineCommand command = define_command(name, json);
    return registry.inbox.ask([&](Service& service) {
        log_command_warnings(service.submit(command, 0, no_owner).warnings);
        return registry.note_effect(service, command.effect);
    });
}

bool Server::emit(const EffectRef& effect, const Event& event) {
    Registry& registry = loop_->registry();
    const KnownEffect& known = registry.effect(resolve(effect));
    EmitCommand command; // with braces, GCC would first fill all of it with zeros
    command.effect = known.name;
    const AnchorRef anchor = complete(command, event, true, registry);
    return registry.emit(std::move(command), anchor, known.priority);
}

EmitterHandle Server::start(const EffectRef& effect, const Event& event) {
    const KnownEffect& known = loop_->registry().effect(resolve(effect));
    return start_for<EmitterHandle>(loop_->registry(), {known.name}, event, known.priority.load());
}

EmitterHandle Server::trail(const EffectRef& effect, double spacing, const Event& event) {
    const KnownEffect& known = loop_->registry().effect(resolve(effect));
    EmitCommand command{known.name};
    command.options.edit().overrides.trail = trail_of_spacing(spacing);
    return start_for<EmitterHandle>(loop_->registry(), std::move(command), event, known.priority.load());
}

ModelHandle Server::play(const std::string& model, const std::string& animation, const Event& event) {
    return start_for<ModelHandle>(
        loop_->registry(),
        {.effect = model, .options = EmitOptions{.animation_choice = AnimationChoice{animation}}}, event,
        std::nullopt);
}

AnchorHandle Server::anchor(const AnchorSettings& settings) {
    AnchorHandle handle;
    loop_->registry().make(
        handle,
        MoveCommand{.at = checked_position(settings.at), .world = settings.world, .entity = settings.entity});
    return handle;
}

AttractorHandle Server::attractor(const AttractorSettings& settings) {
    if (!settings.radius || !settings.strength) {
        throw Error(R"(a new attractor needs "radius" and "strength")");
    }
    AttractorCommand command = attractor_command(settings);
    command.anchor = id_of_anchor(settings.anchor);
    AttractorHandle handle;
    loop_->registry().make(handle, command, settings.anchor);
    return handle;
}

ColliderHandle Server::collider(const ColliderSettings& settings) {
    if (!settings.shape) {
        throw Error(R"(a new collider needs a "shape")");
    }
    ColliderCommand command = collider_command(settings);
    command.anchor = id_of_anchor(settings.anchor);
    ColliderHandle handle;
    loop_->registry().make(handle, loop_->registry().with_mesh_read(command), settings.anchor);
    return handle;
}

// Only the authority knows all that is in a world, so it says which handles are stale.
void Server::clear(const std::string& world, const ClearSettings& settings) {
    const ClearCommand command{checked_name("world", world), settings.keep_level};
    loop_->registry().inbox.ask([&](Service& service) { service.submit(command, 0, host_owner); });
}

std::size_t Server::close_world(const std::string& world) {
    return loop_->registry().end_world(world);
}

std::future<Tick> Server::submit(std::string_view command) {
    return std::move(submit_batch({std::string(command)}).front());
}

std::vector<std::future<Tick>> Server::submit_batch(const std::vector<std::string>& commands) {
    const auto batch = std::make_shared<std::vector<Submission>>();
    std::vector<std::future<Tick>> results;
    Inbox::Claim claim{std::max<std::size_t>(commands.size(), 1)};
    for (const std::string& text : commands) {
        const Json json = parse_command_line(text, limits::script_line_bytes, {});
        const Json* tick = json.find("tick");
        batch->push_back({read_command(json), tick != nullptr ? tick->whole(0, limits::last_tick) : 0, text});
        claim.ends_something = claim.ends_something || ends_something(batch->back().command);
        results.push_back(batch->back().result->get_future());
    }
    Registry& registry = loop_->registry();
    for (const Submission& each : *batch) {
        if (mesh_file_in(each.command) != nullptr) {
            registry.prepare(each.command);
        }
    }
    const auto work = [batch, &registry](Service& service) {
        const Instant began = service.now();
        std::ranges::for_each(*batch, [&](const Submission& each) { each.follow(service, registry, began); });
    };
    registry.inbox.push_or_throw(registry.inbox.lock(), work, claim);
    registry.inbox.wake();
    return results;
}

double Server::sight(const Position& from, const Position& to, const SightSettings& settings) const {
    return loop_->service().sight(from, to, settings).visibility;
}

Tick Server::advance() {
    return loop_->registry().inbox.ask([](Service& service) { return service.advance(); });
}

Line Server::admit(const std::string& viewer, const LineSettings& line, const Grant& grant) {
    if (viewer.empty()) {
        throw Error("a viewer is admitted by its name, which cannot be empty");
    }
    Grant sorted = grant;
    std::ranges::sort(sorted.groups);
    return open_server_line(
        loop_->registry().shared_from_this(), loop_->service().assets(),
        loop_->service().admission().rights_for(checked_name("viewer", viewer), sorted, unix_time_now()),
        line);
}

std::string Server::mint(const std::string& viewer, const Grant& grant, std::chrono::seconds lifetime) const {
    const Service& service = loop_->service();
    return service.mint({viewer, service.settings().admission.audience, grant}, lifetime);
}

bool Server::kick(const std::string& viewer, const std::string& reason) {
    return loop_->registry().inbox.ask([&](Service& service) { return service.kick(viewer, reason); });
}

ServerStats Server::stats() {
    return loop_->registry().inbox.ask([](Service& service) { return service.stats(); });
}

std::vector<ViewerReport> Server::viewers() {
    return loop_->registry().inbox.ask([](Service& service) { return service.distributor().viewers(); });
}

const ServerAddresses& Server::addresses() const {
    return loop_->addresses();
}

void Server::stop() {
    loop_->registry().inbox.finish();
}

void Server::wait() {
    loop_->wait();
}

} // namespace sparkwire
