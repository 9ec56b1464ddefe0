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

} // namespace

Script::Script(Command command) : lines_{{.command = std::move(command)}} {}

Script::Script(std::string_view text, std::string file) : file_(Location::of_file(std::move(file))) {
    for (unsigned number = 1; !text.empty(); ++number) {
        const std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        if (!is_blank(line)) {
            const Json json = parse_command_line(line, limits::script_line_bytes, {file_.file, number});
            const Tick tick = Fields(json, "a script's command").need("tick").whole(0, limits::last_tick);
            lines_.push_back({tick, number, read_command(json)});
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
    for (const Line& line : lines_) {
        authority.skip_to(line.tick);
        try {
            for (const std::string& warning : authority.apply(line.command)) {
                if (said.insert(warning).second) {
                    warnings.push_back(describe(line, warning));
                }
            }
        } catch (const Error& error) {
            throw Error(error.where().file == file_.file ? error.what() : describe(line, error.what()));
        }
    }
    return warnings;
}

Warnings Script::play(Authority& authority) {
    next_ = authority.open_tick() == 0 ? 0 : next_;
    Warnings failures;
    for (; next_ < lines_.size() && lines_[next_].tick <= authority.open_tick(); ++next_) {
        try {
            authority.apply(lines_[next_].command);
        } catch (const Error& error) {
            failures.push_back(describe(lines_[next_], error.what()));
        }
    }
    return failures;
}

} // namespace sparkwire
