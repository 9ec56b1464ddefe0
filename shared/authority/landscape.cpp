#include "shared/authority/landscape.hpp"

#include "shared/asset/content.hpp"
#include "shared/asset/image.hpp"
#include "shared/authority/command_fields.hpp"
#include "shared/text/limits.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

/// Ticks of the past in which a block's ambient events can still matter.
Tick ambient_memory(const CompiledEffect& effect) {
    return effect.span() + effect.horizon() + 1;
}

} // namespace

void Landscape::begin_tick(Tick memory) {
    environment_.memory = std::max(environment_.memory, memory);
    environment_.begin_tick(frame_.tick);
    runs_in_tick_ = 0;
}

void Landscape::resume(const Frame& snapshot, const Memos& memos, Id last_attractor) {
    for (const Entry& entry : snapshot.entries) {
        environment_.apply(entry, snapshot.tick);
    }
    last_attractor_ = last_attractor;
    Notebook::read(memos, "attractor", [this](const std::string& id, const Json& memo) {
        Open& open = attractors_[id] = {.attractor = std::get<Attractor>(entry_in(memo)),
                                        .offset = Place::nearest(read_position(member_of(memo, "offset"))),
                                        .owner = member_of(memo, "owner").bits()};
        if (const Json* anchor = memo.find("anchor")) {
            open.anchor = anchor->text();
            followers_.emplace(anchor->text(), id);
        }
    });
}

void Landscape::add(Entry entry) {
    if (const auto* edit = std::get_if<Edit>(&entry);
        edit != nullptr && (runs_in_tick_ += edit->runs.size()) > limits::block_runs) {
        throw Error(fmt::format("this tick's chunks have over {} runs of blocks; load the rest later",
                                limits::block_runs));
    }
    environment_.apply(entry, frame_.tick);
    frame_.entries.push_back(std::move(entry));
}

BlockNumber Landscape::number(const std::string& name, Warnings& warnings) {
    BlockBook::Page& page = book_.page(name);
    if (page.command.is_item) {
        throw Error(quote(name) + " is an item, and cannot be put in a world");
    }
    if (name == "air" || page.number) {
        return page.number.value_or(air);
    }
    if (environment_.terrain.types().size() == limits::block_types) {
        throw Error(fmt::format("a timeline can use {} types of block at most, counting every version",
                                limits::block_types));
    }
    BlockType type = page.command.type;
    type.number = static_cast<BlockNumber>(environment_.terrain.types().size());
    if (page.texture) {
        assets_.insert(*page.texture);
        type.texture = page.texture->hash;
    }
    if (const std::optional<EmitCommand>& event = page.command.ambient) {
        Casting casting = repertoire_.cast(*event, frame_, warnings);
        frame_.memory = std::max(frame_.memory, ambient_memory(*casting.effect));
        type.ambient = {casting.number,
                        page.command.ambient_rate / static_cast<float>(catalogue_.tick_rate()),
                        Place::nearest(event->at), std::move(casting.arguments)};
    }
    add(type);
    page.number = type.number;
    return type.number;
}

void Landscape::define(const BlockCommand& command, Warnings& warnings) {
    if (command.ambient) { // so that a fault in it shows now
        repertoire_.cast(*command.ambient, frame_, warnings);
    }
    book_.define(command);
    if (command.type.name == "air") {
        add(command.type);
    }
}

void Landscape::edit(const EditCommand& command, Warnings& warnings) {
    std::vector<BlockNumber> numbers;
    std::ranges::transform(command.palette, std::back_inserter(numbers),
                           [&](const std::string& name) { return number(name, warnings); });
    Edit edit = command.edit;
    edit.block = edit.runs.empty() ? numbers.front() : air;
    for (Run& run : edit.runs) {
        run.block = numbers[run.block];
    }
    add(std::move(edit));
}

void Landscape::place(const PlaceCommand& command, Warnings& warnings) {
    const Voxels voxels = catalogue_.voxels(command.model);
    std::array<std::optional<BlockNumber>, 256> numbers;
    std::map<Cell, std::vector<std::pair<std::size_t, BlockNumber>>> by_chunk;
    for (const auto& [within, color] : voxels.cells) {
        if (const auto& rgba = voxels.palette[color]; !numbers[color]) {
            numbers[color] = number(fmt::format("#{:02x}{:02x}{:02x}", rgba[0], rgba[1], rgba[2]), warnings);
        }
        const Cell cell{command.at[0] + within[0], command.at[1] + within[1], command.at[2] + within[2]};
        by_chunk[chunk_of(cell)].emplace_back(index_in_chunk(cell), *numbers[color]);
    }
    for (const auto& [chunk, cells] : by_chunk) {
        Blocks blocks;
        blocks.fill(unchanged);
        for (const auto& [index, block] : cells) {
            blocks[index] = block;
        }
        add(Edit{.world = command.world, .box = CellBox::of_chunk(chunk), .runs = runs_of(blocks)});
    }
}

void Landscape::restore(const RestoreCommand& command, Warnings& warnings) {
    frame_.memory = std::max(frame_.memory, command.frame.memory);
    for (Entry entry : command.frame.entries) {
        const auto on_type = [&](BlockType& type) {
            type.texture.reset();
            if (command.texture) {
                decode_png(*command.texture);
                const Asset texture = make_asset(*command.texture);
                assets_.insert(texture);
                type.texture = texture.hash;
            }
            if (type.ambient && command.ambient) {
                type.ambient->effect = repertoire_.cast({*command.ambient}, frame_, warnings).number;
            } else {
                type.ambient.reset();
            }
        };
        std::visit(
            Cases{on_type, [](Edit&) {}, [](ChunkStory&) {},
                  [this](Attractor& attractor) { last_attractor_ = std::max(last_attractor_, attractor.id); },
                  [this](AttractorStory& story) { last_attractor_ = std::max(last_attractor_, story.id); },
                  [](auto& /*other*/) { throw Error(R"("past" holds something that is not the world's)"); }},
            entry);
        add(std::move(entry));
    }
}

const BlockType& Landscape::block_at(const std::string& world, const Cell& cell) const {
    BlockReader blocks(environment_.terrain);
    blocks.go_to(frame_.tick);
    return blocks.at(key_of(world), cell);
}

std::size_t Landscape::surface_of(const std::string& world, const Ball& ball, bool removes) const {
    BlockReader blocks(environment_.terrain);
    removes ? blocks.go_to(frame_.tick) : blocks.go_before_carve(frame_.tick, ball);
    return blocks.surface(key_of(world), ball).size();
}

void Landscape::attract(const AttractorCommand& command, const std::optional<Place>& at,
                        const std::optional<Whereabouts>& anchor, Owner owner) {
    if (!attractors_.contains(command.id)) {
        if (!command.radius || !command.strength) {
            throw Error(R"(a new attractor needs a "radius" and a "strength")");
        }
        if (attractors_.size() == limits::attractors) {
            throw Error(fmt::format(R"({} attractors are open; "close" those that are done with)",
                                    limits::attractors));
        }
        attractors_[command.id].attractor.most = 1000;
        attractors_[command.id].owner = owner;
    }
    Open& open = attractors_.at(command.id);
    Attractor& attractor = open.attractor;
    attractor.radius = command.radius.value_or(attractor.radius);
    attractor.strength = command.strength.value_or(attractor.strength);
    attractor.most = command.most.value_or(attractor.most);
    attractor.falloff = command.falloff.value_or(attractor.falloff);
    attractor.channels = command.channels.value_or(attractor.channels);

    const Whereabouts base = anchor.value_or(Whereabouts{attractor.world, attractor.place - open.offset});
    if (command.anchor && command.anchor != open.anchor) {
        followers_.erase({open.anchor.value_or(""), command.id});
        followers_.emplace(*command.anchor, command.id);
        open.anchor = command.anchor;
        open.offset = {};
    }
    open.offset = at.value_or(open.offset);
    relocate(command.id, {command.world.value_or(base.world), base.place});
}

void Landscape::relocate(const std::string& id, const Whereabouts& whereabouts) {
    Open& open = attractors_.at(id);
    Attractor& attractor = open.attractor;
    if (attractor.id != 0 && whereabouts.world != attractor.world) {
        add(Attractor{std::exchange(attractor.id, 0), attractor.world, attractor.place});
    }
    attractor.id = attractor.id != 0 ? attractor.id : ++last_attractor_;
    attractor.world = whereabouts.world;
    attractor.place = whereabouts.place + open.offset;
    add(attractor);
    notebook_.write("attractor", id, [&] {
        const Position offset = open.offset.position();
        return fmt::format(R"({},"offset":[{},{},{}],"owner":{}{})", entry_member(attractor), offset[0],
                           offset[1], offset[2], open.owner,
                           open.anchor ? R"(,"anchor":)" + json_string(*open.anchor) : "");
    });
}

void Landscape::close(const std::string& id) {
    const auto found = attractors_.find(id);
    if (found == attractors_.end()) {
        throw Error("no attractor " + quote(id) + " is open");
    }
    const Attractor& attractor = found->second.attractor;
    add(Attractor{attractor.id, attractor.world, attractor.place});
    followers_.erase({found->second.anchor.value_or(""), id});
    notebook_.erase("attractor", id);
    attractors_.erase(found);
}

std::vector<std::string> Landscape::attractors_of(Owner owner) const {
    std::vector<std::string> ids;
    for (const auto& [id, open] : attractors_) {
        if (open.owner == owner) {
            ids.push_back(id);
        }
    }
    return ids;
}

void Landscape::follow(const std::string& anchor, const std::optional<Whereabouts>& whereabouts) {
    for (auto follower = followers_.lower_bound({anchor, ""});
         follower != followers_.end() && follower->first == anchor;) {
        const std::string id = (follower++)->second;
        whereabouts ? relocate(id, *whereabouts) : close(id);
    }
}

} // namespace sparkwire
