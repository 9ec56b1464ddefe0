// What an authority writes in its notebook, and how a successor takes that up. No command is followed a
// second time, so an effect's file may have changed meanwhile: what is running keeps the version that it has.
#include "shared/authority/authority.hpp"
#include "shared/engine/float_mode.hpp"
#include "shared/text/limits.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

Command command_in(const Json& memo) {
    const Json json = Json::parse(member_of(memo, "text").text(), memo.where());
    Fields fields(json, "this command");
    fields.find("tick");
    fields.find("request");
    return read_command(fields, {});
}

} // namespace

void Authority::serve_only(const std::string& world) {
    only_world_ = world;
    notebook_.open();
}

void Authority::note_counters() {
    notebook_.write("counters", "", [this] {
        return fmt::format(R"("emitter":{},"anchor":{},"attractor":{},"scheduled":{})", last_emitter_,
                           last_anchor_, landscape_->last_attractor(), last_scheduled_);
    });
}

void Authority::note_text(std::string_view kind, const std::string& name) {
    if (origin_.text.empty()) {
        notebook_.erase(kind, name); // the host's code will say it again
    } else {
        notebook_.write(kind, name, [this] { return R"("text":)" + json_string(origin_.text); });
    }
}

void Authority::note_anchor(const std::string& id) {
    const auto found = notebook_.is_open() ? anchors_.find(id) : anchors_.end();
    if (found == anchors_.end()) {
        notebook_.erase("anchor", id);
        return;
    }
    const Anchor& anchor = found->second;
    notebook_.write("anchor", id, [&] {
        const Start stance{.id = anchor.id,
                           .place = anchor.place,
                           .world = anchor.world,
                           .attitude = anchor.attitude,
                           .entity = anchor.entity};
        return fmt::format(R"({},"implied":{},"owner":{})", entry_member(stance), anchor.implied,
                           anchor.owner);
    });
}

void Authority::note_emitter(const std::string& id) {
    const auto found = notebook_.is_open() ? running_.find(id) : running_.end();
    if (found == running_.end()) {
        notebook_.erase("emitter", id);
        return;
    }
    const Running& running = found->second;
    notebook_.write("emitter", id, [&] {
        return fmt::format(R"({},"anchor":{},"owner":{},"text":{})", entry_member(running.start),
                           json_string(running.anchor), running.owner, json_string(running.text));
    });
}

Warnings Authority::resume(const Frame& snapshot, const Assets& assets, const Memos& memos) {
    const FloatMode mode;
    frame_ = {snapshot.tick + 1};
    Definitions definitions;
    for (const Entry& entry : snapshot.entries) {
        for (const ContentHash& hash : assets_named(entry)) {
            assets_.insert({hash, assets.find(hash)});
        }
        if (const auto* define = std::get_if<Define>(&entry)) {
            definitions.add(*define, assets_);
            repertoire_.resume(*define);
        } else if (const auto* terms = std::get_if<Terms>(&entry)) {
            viewers_with_terms_.insert(terms->viewer);
        }
    }
    Notebook::read(memos, "counters", [&](const std::string& /*name*/, const Json& memo) {
        last_emitter_ = member_of(memo, "emitter").bits();
        last_anchor_ = member_of(memo, "anchor").bits();
        last_scheduled_ = member_of(memo, "scheduled").bits();
        landscape_->resume(snapshot, memos, member_of(memo, "attractor").bits());
    });
    pins_.resume(memos);
    Warnings warnings;
    resume_names(memos, warnings);
    resume_handles(memos, definitions);
    Notebook::read(memos, "later", [this](const std::string& number, const Json& memo) {
        Command command = command_in(memo);
        if (auto* event = std::get_if<EmitCommand>(&command)) {
            event->delay = 0; // it is in the tick
        }
        keep_for_later(member_of(memo, "tick").whole(0, limits::last_tick),
                       {std::move(command), member_of(memo, "owner").bits(), member_of(memo, "text").text(),
                        std::stoull(number)});
    });
    begin_tick(snapshot.memory);
    dismiss(host_owner);
    return warnings;
}

// These can depend on files, which may no longer be there.
void Authority::resume_names(const Memos& memos, Warnings& warnings) {
    const auto each = [&](std::string_view kind,
                          const std::function<void(const std::string&, const Json&)>& take_up) {
        Notebook::read(memos, kind, [&](const std::string& name, const Json& memo) {
            try {
                take_up(name, memo);
            } catch (const Error& error) {
                warnings.emplace_back(error.what());
            }
        });
    };
    each("effect", [this](const std::string& /*name*/, const Json& memo) {
        repertoire_.define(std::get<DefineCommand>(command_in(memo)));
    });
    each("standing", [this](const std::string& name, const Json& memo) {
        Fields fields(memo, "a memo");
        DefineCommand change{name, StandingChange::read(fields)};
        fields.read("range", change.standing.range,
                    [](const Json& json) { return json.whole(0, limits::view_distance); });
        repertoire_.define(change);
    });
    each("block", [this](const std::string& /*name*/, const Json& memo) {
        blocks_.define(std::get<BlockCommand>(command_in(memo)));
    });
}

void Authority::resume_handles(const Memos& memos, const Definitions& definitions) {
    Notebook::read(memos, "anchor", [this](const std::string& id, const Json& memo) {
        const auto stance = std::get<Start>(entry_in(memo));
        anchors_[id] = {.id = stance.id,
                        .place = stance.place,
                        .world = stance.world,
                        .implied = member_of(memo, "implied").boolean(),
                        .attitude = stance.attitude,
                        .entity = stance.entity,
                        .owner = member_of(memo, "owner").bits()};
    });
    Notebook::read(memos, "emitter", [&](const std::string& id, const Json& memo) {
        Running running{.start = std::get<Start>(entry_in(memo)),
                        .anchor = member_of(memo, "anchor").text(),
                        .owner = member_of(memo, "owner").bits(),
                        .text = member_of(memo, "text").text()};
        const std::shared_ptr<const Definition>& definition = definitions.at(running.start.effect);
        running.effect = {definition, &definition->effect};
        if (!running.text.empty()) {
            running.command = std::get<StartCommand>(command_in(memo)).emitter;
            running.command.number.reset();
            running.command.past.reset();
        }
        anchors_.at(running.anchor).followers.insert(id);
        running_.emplace(id, std::move(running));
    });
    Notebook::read(memos, "lingering", [this](const std::string& /*key*/, const Json& memo) {
        keep_lingering(member_of(memo, "name").text(),
                       {member_of(memo, "id").bits(), member_of(memo, "anchor").bits(),
                        member_of(memo, "trails").boolean()},
                       static_cast<Tick>(member_of(memo, "until").bits()));
    });
}

} // namespace sparkwire
