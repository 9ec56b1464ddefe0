#include "shared/commands/authority/world_editor.hpp"

#include "shared/effects/assets/image.hpp"
#include "shared/platform/content.hpp"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/timeline/stored_size.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

/// Types that no chunk has are freed each time that as many again have been asked for, and at least this
/// many.
constexpr std::size_t least_new_types = 1024;

} // namespace

void WorldEditor::begin_tick(Tick memory) {
    environment_.memory = std::max(environment_.memory, memory);
    environment_.begin_tick(frame_.tick);
    const std::size_t room = limits::block_types - std::min(used_types_, limits::block_types - 1);
    if (!is_restored_ && new_types_ >= std::min(std::max(used_types_, least_new_types), (room + 1) / 2)) {
        free_unused_types();
    }
}

// The last state before the remembered past is kept too, until the environment next forgets.
Tick WorldEditor::oldest_remembered() const {
    return frame_.tick - std::min(frame_.tick, environment_.memory + 2 * Environment::forgetting_interval);
}

void WorldEditor::free_unused_types() {
    const std::vector<bool> is_used = environment_.terrain.types_in_use();
    block_types_.forget_numbers(is_used);
    for (std::size_t number = 1; number < types_.size(); ++number) {
        if (!is_used[number] && free_types_.insert(static_cast<BlockNumber>(number)).second) {
            types_[number].ambient.reset();
        }
    }
    used_types_ = types_.size() - free_types_.size();
    new_types_ = 0;
}

void WorldEditor::resume(const Frame& snapshot,
                         const std::map<EffectNumber, std::shared_ptr<const EffectVersion>>& effects) {
    for (Entry entry : snapshot.entries) {
        hold_assets(entry, assets_);
        environment_.apply(entry, snapshot.tick, &assets_);
        if (const auto* type = std::get_if<BlockType>(&entry)) {
            const auto ambient = type->ambient ? effects.find(type->ambient->effect) : effects.end();
            keep_type(*type, ambient != effects.end() ? ambient->second : nullptr);
        }
    }
}

void WorldEditor::require_room(std::span<const Edit> edits) {
    Load load;
    for (const Edit& edit : edits) {
        load.bytes += environment_.terrain.growth(edit);
    }
    budget_.require(load, edits.size());
}

void WorldEditor::keep_type(const BlockType& type, std::shared_ptr<const EffectVersion> ambient) {
    types_.resize(std::max<std::size_t>(types_.size(), type.number + 1));
    types_[type.number] = {std::move(ambient), {budget_, {stored_size(type)}}};
    free_types_.erase(type.number);
    ++new_types_;
}

void WorldEditor::add(Entry entry) {
    environment_.apply(entry, frame_.tick, &assets_);
    frame_.entries.push_back(std::move(entry));
}

ResolvedEffect WorldEditor::resolve_ambient(const EmitCommand& event, Warnings& warnings) {
    if (effect_table_.culling(event).essential) {
        throw Error(quote(event.effect) +
                    " is essential, so it cannot be a block's ambient effect: any number of "
                    R"(blocks could play it; "start" it instead)");
    }
    return effect_table_.resolve(event, frame_, warnings);
}

BlockNumber WorldEditor::number(const std::string& name, Warnings& warnings) {
    BlockTypeTable::TypeInfo& type_info = block_types_.type_info(name);
    if (type_info.command.is_item) {
        throw Error(quote(name) + " is an item, and cannot be put in a world");
    }
    if (name == "air" || type_info.number) {
        return type_info.number.value_or(air);
    }
    const std::size_t number =
        free_types_.empty() ? environment_.terrain.types().size() : *free_types_.begin();
    if (number == limits::block_types) {
        ++new_types_;
        throw Overloaded(
            fmt::format("the worlds have {} types of block, which is the limit", limits::block_types));
    }
    budget_.require();
    BlockType type = type_info.command.type;
    type.number = static_cast<BlockNumber>(number);
    if (type_info.texture) {
        type.holds = assets_.insert(*type_info.texture, limits::timeline_asset_bytes);
        type.texture = type_info.texture->hash;
    }
    ResolvedEffect resolved_effect;
    if (const std::optional<EmitCommand>& event = type_info.command.ambient) {
        resolved_effect = resolve_ambient(*event, warnings);
        frame_.memory = std::max(frame_.memory, ambient_memory(*resolved_effect.version->effect));
        type.ambient = {resolved_effect.version->define.number,
                        type_info.command.ambient_rate / static_cast<float>(catalogue_.tick_rate()),
                        Place::nearest(event->at), std::move(resolved_effect.arguments)};
    }
    add(type);
    keep_type(type, std::move(resolved_effect.version));
    type_info.number = type.number;
    return type.number;
}

void WorldEditor::define(const BlockCommand& command, Warnings& warnings) {
    if (command.ambient) { // so that a fault in it shows now
        resolve_ambient(*command.ambient, warnings);
    }
    block_types_.define(command);
    if (command.type.name == "air") {
        add(command.type);
    }
}

void WorldEditor::edit(const EditCommand& command, Warnings& warnings) {
    std::vector<BlockNumber> numbers;
    std::ranges::transform(command.palette, std::back_inserter(numbers),
                           [&](const std::string& name) { return number(name, warnings); });
    Edit edit = command.edit;
    edit.block = edit.runs.empty() ? numbers.front() : air;
    for (Run& run : edit.runs) {
        run.block = numbers[run.block];
    }
    require_room({&edit, 1});
    add(std::move(edit));
}

void WorldEditor::place(const PlaceCommand& command, Warnings& warnings) {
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
    std::vector<Edit> edits;
    for (const auto& [chunk, cells] : by_chunk) {
        Blocks blocks;
        blocks.fill(unchanged);
        for (const auto& [index, block] : cells) {
            blocks[index] = block;
        }
        edits.push_back({.world = command.world, .box = CellBox::of_chunk(chunk), .runs = runs_of(blocks)});
    }
    require_room(edits);
    for (Edit& edit : edits) {
        add(std::move(edit));
    }
}

void WorldEditor::restore(Entry entry, const RestoreCommand& command, Warnings& warnings) {
    budget_.require({stored_size(entry)}, 1);
    const auto on_type = [&](BlockType& type) {
        type.texture.reset();
        if (command.texture) {
            decode_png(*command.texture);
            const Asset texture = make_asset(*command.texture);
            type.holds = assets_.insert(texture, limits::timeline_asset_bytes);
            type.texture = texture.hash;
        }
        std::shared_ptr<const EffectVersion> ambient;
        if (type.ambient && command.ambient) {
            ambient = effect_table_.resolve({*command.ambient}, frame_, warnings).version;
            type.ambient->effect = ambient->define.number;
        } else {
            type.ambient.reset();
        }
        keep_type(type, std::move(ambient));
        is_restored_ = true;
    };
    const auto on_piece = [&](MeshPiece& piece) {
        if (command.piece) {
            const Asset asset = make_asset(*command.piece);
            piece = {.hash = asset.hash, .holds = assets_.insert(asset, limits::timeline_asset_bytes)};
        }
        hold_assets(entry, assets_);
        environment_.colliders.load_arrivals(assets_);
    };
    std::visit(
        Cases{on_type, on_piece,
              [this](Edit& edit) {
                  require_room({&edit, 1});
              },
              [](ChunkHistory&) {}, [](Attractor&) {}, [](AttractorHistory&) {}, [](Collider&) {},
              [](ColliderMove&) {}, [](ColliderHistory&) {},
              [](auto& /*other*/) { throw Error(R"("past" holds something that is not the world's)"); }},
        entry);
    add(std::move(entry));
}

const BlockType& WorldEditor::block_at(const std::string& world, const Cell& cell) const {
    BlockReader blocks(environment_.terrain);
    blocks.go_to(frame_.tick);
    return blocks.at(key_of(world), cell);
}

std::size_t WorldEditor::surface_of(const std::string& world, const Ball& ball, bool removes) const {
    BlockReader blocks(environment_.terrain);
    removes ? blocks.go_to(frame_.tick) : blocks.go_before_carve(frame_.tick, ball);
    return blocks.surface(key_of(world), ball).size();
}

} // namespace sparkwire
