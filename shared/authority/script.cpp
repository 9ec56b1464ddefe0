#include "shared/authority/script.hpp"

#include "shared/asset/file.hpp"
#include "shared/catalogue/builtin.hpp"
#include "shared/json/fields.hpp"
#include "shared/text/limits.hpp"

#include <algorithm>

namespace sparkwire {
namespace {

const BuiltinFile* builtin_scene(const std::string& name) {
    return find_builtin("scenes/" + name + ".jsonl");
}

Tick read_tick(const Json& command) {
    const Json& tick = Fields(command, "a script's command").need("tick");
    if (!tick.is(Json::Kind::number) || tick.number() < 0 || tick.number() > limits::last_tick ||
        static_cast<Tick>(tick.number()) != tick.number()) {
        tick.expected("a whole number from 0 to " + std::to_string(limits::last_tick));
    }
    return static_cast<Tick>(tick.number());
}

const std::string* effect_of(const Command& command) {
    const auto* start = std::get_if<StartCommand>(&command);
    const auto* emitter = start != nullptr ? &start->emitter : std::get_if<EmitCommand>(&command);
    return emitter != nullptr ? &emitter->effect : nullptr;
}

} // namespace

Script::Script(Command command) : lines_{{.command = std::move(command)}} {}

Script::Script(std::string_view text, std::string file) : file_(Location::of_file(std::move(file))) {
    for (unsigned number = 1; !text.empty(); ++number) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        if (!is_blank(line)) {
            const Json json = parse_command_line(line, {file_.file, number});
            lines_.push_back({read_tick(json), number, read_command(json)});
        }
    }
    std::ranges::stable_sort(lines_, {}, &Line::tick);
}

Script Script::load(const std::string& name) {
    if (std::error_code absent; !std::filesystem::is_regular_file(name, absent) && is_builtin(name)) {
        return {builtin_scene(name)->content, name};
    }
    return {as_text(read_file(name, limits::script_file_bytes)), name};
}

bool Script::is_builtin(const std::string& name) {
    return builtin_scene(name) != nullptr;
}

std::string Script::describe(const Line& line, std::string_view cause) const {
    return Location{file_.file, line.number}.describe(cause);
}

Warnings Script::rehearse(Catalogue& catalogue) const {
    Assets assets;
    Authority authority(catalogue, assets, 0);
    Warnings warnings;
    std::set<std::string> said;
    Tick tick = 0;
    for (const Line& line : lines_) {
        if (std::exchange(tick, line.tick) != line.tick) {
            authority.close_tick();
        }
        try {
            for (const std::string& warning : authority.apply(line.command)) {
                if (said.insert(warning).second) {
                    warnings.push_back(describe(line, warning));
                }
            }
        } catch (const Error& error) {
            throw Error(describe(line, error.what()));
        }
    }
    return warnings;
}

Warnings Script::play(Authority& authority) {
    for (auto line = lines_.begin(); authority.open_tick() == 0 && line != lines_.end(); ++line) {
        if (const std::string* effect = effect_of(line->command)) {
            authority.define(*effect);
        }
    }
    Warnings failures;
    for (; next_ < lines_.size() && lines_[next_].tick == authority.open_tick(); ++next_) {
        try {
            authority.apply(lines_[next_].command);
        } catch (const Error& error) {
            failures.push_back(describe(lines_[next_], error.what()));
        }
    }
    return failures;
}

} // namespace sparkwire
