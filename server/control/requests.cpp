#include "server/control/requests.hpp"

#include "server/viewers/token.hpp"
#include "shared/commands/command_fields.hpp"
#include "shared/effects/json/dump.hpp"
#include "shared/simulation/text/limits.hpp"
#include "sparkwire/error.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace sparkwire {
namespace {

/// A line, and whom it is from and for.
struct ControlRequest {
    Fields& fields;
    Service& service;
    Game* game;
    const std::function<void(const Reply&)>& on_closing;
};

std::string json_strings(std::vector<std::string> texts) {
    std::ranges::transform(texts, texts.begin(), json_string);
    return fmt::format("[{}]", fmt::join(texts, ", "));
}

Tick read_wanted_tick(Fields& fields) {
    const Json* tick = fields.find("tick");
    return tick != nullptr ? tick->whole(0, limits::last_tick) : 0;
}

Reply submit_command(const ControlRequest& request, Command command, const Json& json, Tick tick,
                     std::optional<Instant> batch_began = std::nullopt) try {
    const std::string text = request.service.settles_late() ? json_text(json) : "";
    const Accepted accepted =
        request.service.submit(std::move(command), tick,
                               {request.game != nullptr ? request.game->owner : no_owner, text}, batch_began);
    if (request.game != nullptr) {
        request.game->last_tick = std::max(request.game->last_tick, accepted.tick);
    }
    Reply reply;
    reply.add("tick", accepted.tick);
    if (!accepted.warnings.empty()) {
        reply.add("warnings", json_strings(accepted.warnings));
    }
    return reply;
} catch (const Error& error) {
    return Reply::refusal(error);
}

Reply follow_batch(const ControlRequest& request) {
    const Tick tick = read_wanted_tick(request.fields);
    const std::span<const Json> items = request.fields.need("commands").items();
    std::vector<Command> commands;
    for (const Json& json : items) {
        if (const Json* own = json.find("tick")) {
            own->fail(R"(the commands of a batch share a tick, so give "tick" to the batch)");
        }
        commands.push_back(read_command(json));
    }
    request.fields.refuse_unknown();

    std::vector<std::string> results;
    std::size_t refused = 0;
    const Instant began = request.service.now();
    for (Command& command : commands) {
        const Reply result = submit_command(request, std::move(command), items[results.size()], tick, began);
        refused += result.code ? 1 : 0;
        results.push_back(result.json());
    }
    Reply reply = refused == 0 ? Reply()
                               : Reply::refusal(Refusal::batch,
                                                fmt::format("{} of the batch's {} commands were refused",
                                                            refused, commands.size()));
    return reply.add("tick", std::max(tick, request.service.open_tick()))
        .add("results", fmt::format("[{}]", fmt::join(results, ", ")));
}

Reply follow_tick(const ControlRequest& request) {
    request.fields.refuse_unknown();
    Reply reply;
    request.service.advance([&](Tick tick) {
        reply.add("tick", tick);
        if (request.on_closing) {
            request.on_closing(reply);
        }
    });
    return reply;
}

Reply follow_kick(const ControlRequest& request) {
    const std::string viewer = read_name(request.fields.need("id"));
    std::string reason;
    request.fields.read("reason", reason, read_name);
    request.fields.refuse_unknown();
    return Reply().add("connected", request.service.kick(viewer, reason) ? "true" : "false");
}

Reply follow_token(const ControlRequest& request) {
    Claims claims = read_claims(request.fields);
    claims.viewer = read_name(request.fields.need("id"));
    claims.audience = request.service.settings().admission.audience;
    request.fields.read("audience", claims.audience, read_name);
    std::uint32_t lifetime = default_token_seconds;
    request.fields.read("lifetime", lifetime,
                        [](const Json& json) { return json.whole(1, longest_token_seconds); });
    request.fields.refuse_unknown();
    return Reply{.has_secret = true}.add(
        "token", json_string(request.service.mint(claims, std::chrono::seconds(lifetime))));
}

Reply follow_handles(const ControlRequest& request) {
    request.fields.refuse_unknown();
    Handles handles = request.service.handles(request.game != nullptr ? request.game->owner : no_owner);
    return Reply()
        .add("emitters", json_strings(std::move(handles.emitters)))
        .add("models", json_strings(std::move(handles.models)))
        .add("anchors", json_strings(std::move(handles.anchors)))
        .add("attractors", json_strings(std::move(handles.attractors)))
        .add("colliders", json_strings(std::move(handles.colliders)));
}

Reply follow_sight(const ControlRequest& request) {
    Fields& fields = request.fields;
    const auto read_end = [](const Json& json) {
        const Position end = read_position(json);
        if (!Place::can_be_at(end)) {
            json.expected(fmt::format("within {:.0f} blocks of the origin", limits::coordinate));
        }
        return end;
    };
    const Position from = read_end(fields.need("from"));
    const Position to = read_end(fields.need("to"));
    SightSettings asked;
    fields.read("world", asked.world, read_name);
    fields.read("viewer", asked.viewer, read_name);
    fields.read("tick", asked.tick, [](const Json& json) { return json.whole(0, limits::last_tick); });
    fields.refuse_unknown();
    const SightAnswer answer = request.service.sight(from, to, asked);
    Reply reply;
    reply.add("visibility", fmt::format("{}", answer.visibility));
    return answer.tick ? reply.add("tick", *answer.tick) : reply;
}

Reply follow_stats(const ControlRequest& request) {
    request.fields.refuse_unknown();
    return {.members = json_members(request.service.stats(), request.service.distributor().viewers())};
}

Reply follow_shutdown(const ControlRequest& request) {
    request.fields.refuse_unknown();
    request.service.stop();
    return {};
}

} // namespace

Reply follow_request(const Json& line, Fields& fields, Service& service, Game* game,
                     const std::function<void(const Reply&)>& on_closing) try {
    static constexpr std::array<std::string_view, 8> names{"batch",   "tick",  "kick",  "token",
                                                           "handles", "sight", "stats", "shutdown"};
    static constexpr std::array<Reply (*)(const ControlRequest&), names.size()> followers{
        follow_batch,   follow_tick,  follow_kick,  follow_token,
        follow_handles, follow_sight, follow_stats, follow_shutdown};
    const ControlRequest request{fields, service, game, on_closing};
    if (const auto found = std::ranges::find(names, fields.need("op").text()); found != names.end()) {
        return followers[static_cast<std::size_t>(found - names.begin())](request);
    }
    const Tick tick = read_wanted_tick(fields);
    return submit_command(request, read_command(fields, names), line, tick);
} catch (const Error& error) {
    return Reply::refusal(error);
}

} // namespace sparkwire
