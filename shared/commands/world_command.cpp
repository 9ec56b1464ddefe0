// Reads the commands that change blocks and attractors.
#include "shared/commands/command_fields.hpp"
#include "shared/effects/import/native_values.hpp"
#include "shared/simulation/text/limits.hpp"

#include <fmt/core.h>

#include <cmath>

namespace sparkwire {
namespace {

Cell read_cell(const Json& json, double limit = limits::coordinate) {
    Cell cell;
    std::ranges::transform(json.items(3, 3), cell.begin(), [=](const Json& part) {
        if (std::abs(part.number()) > limit) {
            part.expected(fmt::format("within {:.0f} of 0", limit));
        }
        return static_cast<std::int32_t>(std::floor(part.number()));
    });
    return cell;
}

Solid read_solid(const Json& json) {
    const std::span<const Json> numbers = json.items(6, 6);
    const auto steps = [&](std::size_t i) {
        return static_cast<std::uint16_t>(std::lround(read_real(numbers[i], 0, 1) * Place::steps_per_block));
    };
    const Solid solid{{steps(0), steps(1), steps(2)}, {steps(3), steps(4), steps(5)}};
    if (solid.low[0] >= solid.high[0] || solid.low[1] >= solid.high[1] || solid.low[2] >= solid.high[2]) {
        json.fail("a box is its low corner and then its high one, at least 1/256 apart on each axis");
    }
    return solid;
}

void read_ambient(const Json& json, BlockCommand& command) {
    Fields fields(json, "an ambient effect");
    EmitCommand& event =
        command.ambient.emplace(EmitCommand{read_name(fields.need("effect")), {0.5, 0.5, 0.5}});
    fields.read("at", event.at, read_position);
    if (std::ranges::any_of(event.at, [](double x) { return x < -1 || x > 2; })) {
        fields.need("at").fail(R"("at" is from the block's lowest corner, and must be from -1 to 2)");
    }
    fields.read("rate", command.ambient_rate,
                [](const Json& rate) { return read_real(rate, 0, limits::tick_rate); });
    read_play_options(fields, event);
    if (event.seed || !event.options->audience.is_everyone()) {
        json.fail(
            R"(an ambient effect is for everyone and has a seed for each event, so it takes no "to" or "seed")");
    }
    fields.refuse_unknown();
}

Edit edit_of_chunk(Fields& fields) {
    Edit edit{.box = CellBox::of_chunk(read_cell(fields.need("chunk"), limits::coordinate / chunk_side))};
    fields.read("world", edit.world, read_name);
    return edit;
}

EmitCommand event_at(Fields& fields, std::string effect) {
    EmitCommand event{std::move(effect), read_position(fields.need("at"))};
    fields.read("world", event.world, read_name);
    read_play_options(fields, event);
    return event;
}

} // namespace

BlockCommand read_block_type(const std::string& name, Fields& fields, bool is_item) {
    BlockCommand command{{.name = name}, false, is_item};
    BlockType& type = command.type;
    if (!is_item) {
        fields.read("light", type.light, [](const Json& json) { return read_real(json, 0, 1); });
    }
    if (name == "air") {
        return command;
    }
    if (const Json* color = fields.find("color")) {
        std::ranges::transform(read_hex_color(*color, AlphaDigits::last), type.color.begin(),
                               [](const Expression& part) {
                                   return static_cast<std::uint8_t>(std::lround(part->number * 255));
                               });
        command.has_color = true;
    }
    fields.read("texture", command.texture, std::identity());
    if (is_item) {
        return command;
    }
    type.solids = {Solid()};
    if (const Json* boxes = fields.find("boxes")) {
        type.solids.clear();
        std::ranges::transform(boxes->items(0, limits::solids), std::back_inserter(type.solids), read_solid);
    }
    fields.read("medium", type.medium, read_name);
    if (const Json* ambient = fields.find("ambient")) {
        read_ambient(*ambient, command);
    }
    return command;
}

Command read_block(Fields& fields) {
    return read_block_type(read_name(fields.need("name")), fields, false);
}

Command read_item(Fields& fields) {
    const Json& name = fields.need("name");
    if (read_name(name) == "air") {
        name.fail("air cannot be an item");
    }
    return read_block_type(read_name(name), fields, true);
}

Command read_blocks(Fields& fields) {
    const Json* one = fields.find("at");
    const Cell from = read_cell(one != nullptr ? *one : fields.need("from"));
    const Cell to = one != nullptr ? from : read_cell(fields.need("to"));
    EditCommand command{{.box = CellBox{from, from} | CellBox{to, to}}, {read_name(fields.need("block"))}};
    fields.read("world", command.edit.world, read_name);
    return command;
}

Command read_chunk(Fields& fields) {
    EditCommand command{edit_of_chunk(fields)};
    std::ranges::transform(fields.need("palette").items(1, chunk_cells), std::back_inserter(command.palette),
                           read_name);
    std::vector<Run>& runs = command.edit.runs;
    std::size_t cells = 0;
    const auto add = [&](std::uint32_t length, const Json& index) {
        const auto block =
            static_cast<BlockNumber>(index.whole(0, static_cast<std::uint32_t>(command.palette.size() - 1)));
        if (runs.empty() || runs.back().block != block) {
            runs.push_back({0, block});
        }
        runs.back().length += length;
        cells += length;
    };
    if (const Json* given = fields.find("runs")) {
        for (const Json& run : given->items(1, chunk_cells)) {
            add(run.items(2, 2)[0].whole(1, chunk_cells), run.items()[1]);
        }
        if (cells != chunk_cells) {
            given->fail(fmt::format("the runs must come to {} blocks, not {}", chunk_cells, cells));
        }
    } else {
        std::ranges::for_each(fields.need("blocks").items(chunk_cells, chunk_cells),
                              [&](const Json& index) { add(1, index); });
    }
    return command;
}

Command read_unload(Fields& fields) {
    return EditCommand{edit_of_chunk(fields), {"air"}};
}

Command read_place(Fields& fields) {
    PlaceCommand command{.model = fields.need("model")};
    fields.read("at", command.at, [](const Json& json) { return read_cell(json); });
    fields.read("world", command.world, read_name);
    return command;
}

Command read_carve(Fields& fields) {
    CarveCommand command{event_at(fields, "debris"),
                         read_real(fields.need("radius"), 0, frozen::carve_radius)};
    fields.read("effect", command.debris.effect, read_name);
    fields.read("debris", command.most,
                [](const Json& json) { return json.whole(0, frozen::births_per_tick); });
    Warnings unused;
    fields.read("speed", command.speed,
                [&](const Json& json) { return NativeValues(When::once, unused).value(json); });
    fields.read("remove", command.removes, &Json::boolean);
    return command;
}

Command read_break(Fields& fields) {
    BreakCommand command{event_at(fields, "classic:tilecrack")};
    fields.read("effect", command.shards.effect, read_name);
    fields.read("remove", command.removes, &Json::boolean);
    return command;
}

Falloff read_falloff(const Json& json) {
    return choose<Falloff>(json, {{"constant", Falloff::constant},
                                  {"linear", Falloff::linear},
                                  {"inverse_square", Falloff::inverse_square}});
}

Command read_attractor(Fields& fields) {
    AttractorCommand command{read_name(fields.need("id"))};
    fields.read("at", command.at, read_position);
    fields.read("anchor", command.anchor, read_name);
    fields.read("world", command.world, read_name);
    fields.read("radius", command.radius, &Json::real);
    fields.read("strength", command.strength, &Json::real);
    fields.read("max_acceleration", command.most, &Json::real);
    fields.read("falloff", command.falloff, read_falloff);
    fields.read("channels", command.channels, [](const Json& json) { return json.whole(0, UINT32_MAX); });
    if (const Json* audience = fields.find_even_null("to")) {
        command.audience = read_audience(*audience);
    }
    return command;
}

Command read_close(Fields& fields) {
    return CloseCommand{read_name(fields.need("id"))};
}

Command read_restore(Fields& fields) {
    RestoreCommand command{read_dumped(fields.need("past"))};
    fields.read("ambient", command.ambient, read_name);
    fields.read("texture", command.texture, read_base64);
    fields.read("piece", command.piece, read_base64);
    return command;
}

} // namespace sparkwire
