#include "shared/commands/authority/block_type_table.hpp"

#include "shared/commands/command_fields.hpp"
#include "shared/effects/assets/image.hpp"
#include "shared/effects/catalogue/builtin.hpp"
#include "shared/simulation/text/limits.hpp"
#include "sparkwire/amount.hpp"

namespace sparkwire {

void BlockTypeTable::define(const BlockCommand& command) {
    if (types_.size() >= limits::block_types) {
        std::erase_if(types_, [](const auto& type_info) {
            return type_info.second.is_color && !type_info.second.number;
        });
    }
    if (types_.size() >= limits::block_types && !types_.contains(command.type.name)) {
        throw Error("a timeline can have " + std::to_string(limits::block_types) +
                    " types of block and item at most");
    }
    TypeInfo type_info{command};
    if (command.texture) {
        type_info.texture = catalogue_.texture(*command.texture);
    }
    if (command.type.name != "air" && !command.has_color) {
        type_info.command.type.color =
            type_info.texture ? average_color(decode_png(*type_info.texture->bytes)) : Vertex().color;
        type_info.command.type.color[3] = 255;
    }
    types_.insert_or_assign(command.type.name, std::move(type_info));
}

BlockTypeTable::TypeInfo& BlockTypeTable::type_info(const std::string& name) {
    if (const auto found = types_.find(name); found != types_.end()) {
        return found->second;
    }
    const Json& builtin = builtin_json("blocks.json")->json();
    const bool is_color = name.starts_with('#');
    if (name != "air" && !is_color && builtin.find(name) == nullptr) {
        std::vector<std::string_view> known{"air"};
        std::ranges::transform(builtin.members(), std::back_inserter(known), &Json::key);
        for (auto type_info = types_.begin(); type_info != types_.end() && types_.size() <= 256;
             ++type_info) {
            known.emplace_back(type_info->first);
        }
        const std::string meant = suggestion(name, known);
        throw Error("there is no block or item named " + quote(name) +
                    (meant.empty() ? R"(; "block" defines one)" : meant));
    }
    const Json made = Json::of(is_color ? Amount::object({{"color", name}}) : Amount::object({}));
    const Json& json = builtin.find(name) != nullptr ? *builtin.find(name) : made;
    Fields fields(json, "a block");
    const Json* item = fields.find("item");
    const BlockCommand command = read_block_type(name, fields, item != nullptr && item->boolean());
    fields.refuse_unknown();
    define(command);
    types_.at(name).is_color = is_color;
    return types_.at(name);
}

void BlockTypeTable::forget_numbers(const std::vector<bool>& is_used) {
    for (auto& [name, type_info] : types_) {
        if (type_info.number >= is_used.size() || (type_info.number && !is_used[*type_info.number])) {
            type_info.number.reset();
        }
    }
}

} // namespace sparkwire
