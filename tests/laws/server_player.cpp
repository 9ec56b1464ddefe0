#include "tests/laws/server_player.hpp"

#include "shared/effects/json/dump.hpp"
#include "sparkwire/server.hpp"
#include "tests/support/folder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <variant>

namespace sparkwire::test {
namespace {

Amount::Members amounts_in(const Json& object);

Amount amount_from(const Json& json) {
    if (json.is(Json::Kind::object)) {
        return Amount::object(amounts_in(json));
    }
    if (json.is(Json::Kind::list)) {
        std::vector<Amount> items;
        std::ranges::transform(json.items(), std::back_inserter(items), amount_from);
        return Amount::list(items);
    }
    return json.is(Json::Kind::text) ? Amount(json.text()) : Amount(json.number());
}

Amount::Members amounts_in(const Json& object) {
    Amount::Members members;
    for (const Json& member : object.members()) {
        members.emplace_back(member.key(), amount_from(member));
    }
    return members;
}

template <class Triple>
Triple triple_from(const Json& json) {
    Triple triple;
    std::ranges::transform(json.items(3, 3), triple.begin(), [](const Json& part) {
        return static_cast<typename Triple::value_type>(part.number());
    });
    return triple;
}

std::uint32_t count_from(const Json& json) {
    return json.whole(0, no_cap);
}

Audience audience_from(const Json& json) {
    const auto names = [&](std::string_view key) {
        Names list;
        if (const Json* given = json.find(key)) {
            std::ranges::transform(given->is(Json::Kind::list) ? given->items() : std::span(given, 1),
                                   std::back_inserter(list), &Json::text);
        }
        return list;
    };
    return {json.find("viewers") != nullptr || json.find("groups") != nullptr, names("viewers"),
            names("groups"), names("except")};
}

/// A line of the script, from which fields are taken until only those are left that a call has no place for.
class PendingFields {
public:
    explicit PendingFields(const Json& line) {
        for (const Json& field : line.members()) {
            fields_[field.key()] = &field;
        }
    }

    [[nodiscard]] bool has(const std::string& key) const { return fields_.contains(key); }
    [[nodiscard]] std::size_t size() const { return fields_.size(); }

    template <class Read>
    auto take(const std::string& key, Read read) {
        const auto field = fields_.extract(key);
        return field ? std::optional(std::invoke(read, *field.mapped())) : std::nullopt;
    }

    std::optional<std::string> text(const std::string& key) { return take(key, &Json::text); }
    std::optional<float> real(const std::string& key) { return take(key, &Json::real); }

    /// As an object, or empty if there are none.
    [[nodiscard]] std::string rest() const {
        std::vector<std::string> members;
        for (const auto& [key, value] : fields_) {
            members.push_back(json_string(key) + ":" + json_text(*value));
        }
        return members.empty() ? "" : fmt::format("{{{}}}", fmt::join(members, ","));
    }

private:
    std::map<std::string, const Json*> fields_;
};

class ServerPlayer {
public:
    explicit ServerPlayer(const ServerSettings& settings) : server_(settings) {}

    void play(const Json& line) {
        PendingFields fields(line);
        tick_ = fields.take("tick", count_from).value();
        const std::string op = fields.text("op").value();
        const std::string name = fields.text("id").value_or("");
        std::string replaced;
        if ((op == "start" || op == "play") && placed(name) != nullptr) {
            replaced = ids_.at(name);
        }
        const std::string_view called = call(op, name, fields);
        const std::string renamed = with_handle_ids(line);
        if (called.empty()) {
            results_.push_back(server_.submit(renamed));
        }
        ++playback_.calls[called.empty() ? "submit" : std::string(called)];
        playback_.script += renamed + "\n";
        if (!replaced.empty()) {
            write("stop", replaced, "");
        }
    }

    void advance() { server_.advance(); }

    ServerPlayback finish() {
        server_.stop();
        server_.wait();
        for (std::future<Tick>& result : results_) {
            result.get();
        }
        return playback_;
    }

private:
    using AnyHandle = std::variant<AnchorHandle, EmitterHandle, ModelHandle, AttractorHandle>;

    /// Returns the name of the call, or nothing if there is none for this line.
    std::string_view call(const std::string& op, const std::string& name, PendingFields& fields) {
        if (op == "emit" || op == "start" || op == "play") {
            return begin(op, name, fields);
        }
        if (op == "move") {
            return move(name, fields);
        }
        if (op == "attractor") {
            return attract(name, fields);
        }
        if (op == "clear") {
            server_.clear(fields.text("world").value_or(""),
                          {fields.take("keep_level", &Json::boolean).value_or(false)});
            return "clear";
        }
        if (op == "define" && fields.has("as") && fields.size() == 2) {
            const std::string effect = fields.text("effect").value();
            server_.define(effect, fields.take("as", json_text).value());
            return "define";
        }
        if (auto* emitter = live<EmitterHandle>(name); emitter != nullptr && op == "burst") {
            require_room(emitter->burst(fields.take("count", count_from)));
            return "burst";
        }
        if (auto* emitter = live<EmitterHandle>(name); emitter != nullptr && op == "remove") {
            emitter->remove();
            return "remove";
        }
        if (PlayingHandle* handle = playing(name); handle != nullptr && op == "set") {
            require_room(handle->set(fields.take("params", amounts_in).value()));
            return "set";
        }
        if (PlacedHandle* handle = placed(name); handle != nullptr && op == "audience") {
            handle->address(fields.take("to", audience_from).value());
            return "address";
        }
        if (auto* anchor = live<AnchorHandle>(name); anchor != nullptr && op == "release") {
            anchor->release();
            return "release";
        }
        if ((op == "stop" || op == "close") && handles_.erase(name) != 0) {
            return "destructor";
        }
        if (op == "remove") { // a model's handle has no such call, and is left with nothing to stop
            if (auto model = handles_.extract(name)) {
                removed_.push_back(std::move(model.mapped()));
            }
        }
        return {};
    }

    std::string_view begin(const std::string& op, const std::string& name, PendingFields& fields) {
        const std::string subject = fields.text(op == "play" ? "model" : "effect").value();
        const std::optional<std::string> animation = fields.text("animation");
        const std::optional<std::string> anchor_name = fields.text("anchor");
        const std::optional<EventTarget> target =
            fields.take("target", [this](const Json& json) { return target_from(json); });
        const Event event{.at = fields.take("at", triple_from<Position>).value_or(Position()),
                          .anchor = anchor_named(anchor_name),
                          .world = fields.text("world"),
                          .seed = fields.take("seed", &Json::bits),
                          .normal = fields.take("normal", triple_from<Float3>),
                          .velocity = fields.take("velocity", triple_from<Float3>),
                          .count = fields.take("count", count_from),
                          .params = fields.take("params", amounts_in).value_or(Amount::Members()),
                          .pattern = fields.take("pattern", amount_from),
                          .to = fields.take("to", audience_from).value_or(Audience()),
                          .key = fields.take("key", &Json::bits),
                          .predicted_by = fields.text("predicted_by").value_or(""),
                          .json = fields.rest(),
                          .target = target.value_or(EventTarget())};
        if (op == "emit") {
            require_room(server_.emit(subject, event));
            return event.params.empty() ? "emit" : "emit with parameters";
        }
        if (op == "play" && animation) {
            keep(name, server_.play(subject, *animation, event));
            return "play";
        }
        if (op == "play") {
            // Only a command can ask for the default animation. It replaces this, under the handle's id.
            keep(name, server_.play(subject, "", {.anchor = event.anchor}));
            const std::string anchor =
                anchor_name ? R"(,"anchor":)" + json_string(ids_.at(*anchor_name)) : "";
            write("play", ids_.at(name), R"(,"animation":"","model":)" + json_string(subject) + anchor);
            return {};
        }
        keep(name, server_.start(server_.effect(subject), event));
        return "start";
    }

    std::string_view move(const std::string& name, PendingFields& fields) {
        const Position at = fields.take("at", triple_from<Position>).value();
        const std::optional<std::string> world = fields.text("world");
        const std::optional<std::uint64_t> entity = fields.take("entity", &Json::bits);
        PlacedHandle* handle = placed(name);
        if (handle == nullptr) {
            if (fields.size() == 0) {
                keep(name, server_.anchor({at, world.value_or(""), entity}));
                return "anchor";
            }
            // A new anchor has no pose, so that takes a second command.
            keep(name, server_.anchor({at}));
            write("move", ids_.at(name), fmt::format(R"(,"at":[{}])", fmt::join(at, ",")));
            return {};
        }
        const Pose pose{at,
                        fields.real("yaw"),
                        fields.real("pitch"),
                        fields.real("roll"),
                        fields.real("scale"),
                        fields.take("sneaking", &Json::boolean)};
        const bool teleports = fields.take("teleport", &Json::boolean).value_or(false);
        if (entity || (world && !teleports)) {
            return {};
        }
        require_room(teleports ? handle->teleport(pose, world) : handle->move(pose));
        return teleports ? "teleport" : "move";
    }

    std::string_view attract(const std::string& name, PendingFields& fields) {
        const AttractorSettings settings{.at = fields.take("at", triple_from<Position>),
                                         .anchor = anchor_named(fields.text("anchor")),
                                         .world = fields.text("world"),
                                         .radius = fields.real("radius"),
                                         .strength = fields.real("strength"),
                                         .falloff = fields.text("falloff"),
                                         .max_acceleration = fields.real("max_acceleration"),
                                         .channels = fields.take("channels", count_from),
                                         .to = fields.take("to", audience_from)};
        if (auto* attractor = live<AttractorHandle>(name)) {
            attractor->change(settings);
            return "change";
        }
        keep(name, server_.attractor(settings));
        return "attractor";
    }

    AnchorRef anchor_named(const std::optional<std::string>& name) {
        return name ? AnchorRef(std::get<AnchorHandle>(handles_.at(*name))) : AnchorRef();
    }

    EventTarget target_from(const Json& json) {
        if (json.is(Json::Kind::list)) {
            return {.at = triple_from<Position>(json)};
        }
        if (json.is(Json::Kind::text)) {
            return {.anchor = anchor_named(json.text())};
        }
        PendingFields fields(json);
        return {.at = fields.take("at", triple_from<Position>),
                .anchor = anchor_named(fields.text("anchor"))};
    }

    /// Whatever had the name before is ended by its handle's destructor.
    template <class Kind>
    void keep(const std::string& name, Kind handle) {
        ids_[name] = handle.id();
        handles_[name] = std::move(handle);
    }

    template <class Kind>
    Kind* live(const std::string& name) {
        Kind* handle = handles_.contains(name) ? std::get_if<Kind>(&handles_.at(name)) : nullptr;
        return handle != nullptr && *handle ? handle : nullptr;
    }

    PlacedHandle* placed(const std::string& name) {
        if (auto* anchor = live<AnchorHandle>(name)) {
            return anchor;
        }
        return playing(name);
    }

    PlayingHandle* playing(const std::string& name) {
        if (auto* emitter = live<EmitterHandle>(name)) {
            return emitter;
        }
        return live<ModelHandle>(name);
    }

    [[nodiscard]] std::string with_handle_ids(const Json& line) const {
        std::vector<std::string> members;
        for (const Json& field : line.members()) {
            const bool is_target = field.key() == "target";
            if (is_target && field.is(Json::Kind::object)) {
                members.push_back(R"("target":)" + with_handle_ids(field));
                continue;
            }
            const bool is_name =
                field.key() == "id" || field.key() == "anchor" || (is_target && field.is(Json::Kind::text));
            const bool is_handle = is_name && ids_.contains(field.text());
            members.push_back(json_string(field.key()) + ":" +
                              (is_handle ? json_string(ids_.at(field.text())) : json_text(field)));
        }
        return fmt::format("{{{}}}", fmt::join(members, ","));
    }

    /// For a call that is not itself a line of the script.
    void write(std::string_view op, const std::string& id, const std::string& fields) {
        playback_.script +=
            fmt::format("{{\"tick\":{},\"op\":\"{}\",\"id\":\"{}\"{}}}\n", tick_, op, id, fields);
    }

    static void require_room(bool was_taken) {
        if (!was_taken) {
            throw Error("the server had no room for a command");
        }
    }

    Server server_;
    Tick tick_ = 0;
    std::map<std::string, AnyHandle> handles_; ///< by the script's names
    std::map<std::string, std::string> ids_;   ///< of the last handle that had each name
    std::vector<AnyHandle> removed_;
    std::vector<std::future<Tick>> results_;
    ServerPlayback playback_;
};

} // namespace

ServerPlayback play_through_server(ServerSettings settings, const std::vector<std::string>& script,
                                   Tick last) {
    // Only a script may restore. The server plays its own after the game's commands of each tick.
    std::string restorations;
    std::multimap<Tick, Json> commands;
    for (const std::string& line : script) {
        Json command = Json::parse(line, {});
        if (command.find("op")->text() == "restore") {
            restorations += line + "\n";
        } else {
            const Tick tick = count_from(*command.find("tick"));
            commands.emplace(tick, std::move(command));
        }
    }
    const Folder folder;
    std::string failure;
    settings.script = folder.write("restorations.jsonl", restorations);
    settings.driven = true;
    settings.on_failure = [&](const std::string& cause) { failure = failure.empty() ? cause : failure; };

    ServerPlayer player(settings);
    auto next = commands.begin();
    for (Tick tick = 0; tick <= last; ++tick) {
        for (; next != commands.end() && next->first == tick; ++next) {
            player.play(next->second);
        }
        player.advance();
    }
    ServerPlayback playback = player.finish();
    if (!failure.empty()) {
        throw Error("the server refused a command: " + failure);
    }
    playback.script += restorations;
    return playback;
}

} // namespace sparkwire::test
