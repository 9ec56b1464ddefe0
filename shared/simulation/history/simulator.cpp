#include "sparkwire/simulation.hpp"

#include "shared/simulation/engine/float_mode.hpp"
#include "shared/simulation/history/frame_queue.hpp"
#include "shared/simulation/history/viewer_simulation.hpp"
#include "shared/simulation/particles/digest.hpp"
#include "shared/simulation/timeline/record.hpp"
#include "shared/simulation/world/block_boxes.hpp"

namespace sparkwire {

struct Simulator::Parts {
    explicit Parts(const SimulatorSettings& settings)
        : viewer_simulation(
              assets,
              {.caps = settings.caps, .interpolate = settings.interpolate, .fixed_pool = settings.fixed_pool},
              settings.on_sound) {}

    Assets assets{limits::held_asset_bytes}; ///< the host may not add them again
    ViewerSimulation viewer_simulation;
    FrameQueue frames;
    std::uint32_t tick_rate = default_tick_rate;
    std::vector<ParticleGroup> groups;
};

Simulator::Simulator(const SimulatorSettings& settings) {
    const FloatMode mode;
    if (settings.fixed_pool && settings.caps.particles > limits::particles) {
        throw Error("a fixed pool needs `caps.particles`, of at most " + std::to_string(limits::particles));
    }
    parts_ = std::make_unique<Parts>(settings);
    parts_->viewer_simulation.look({.viewer = settings.name, .caps = settings.caps});
    look_from(settings.at, settings.world);
}

Simulator::~Simulator() = default;

std::vector<Bytes> Simulator::feed(ByteSpan records, std::optional<Tick> last) {
    const FloatMode mode;
    std::vector<Frame> frames;
    std::vector<Bytes> assets;
    std::uint32_t rate = parts_->tick_rate;
    const Cases cases{[&](Opening& opening) { rate = opening.tick_rate; },
                      [&](Frame& frame) { frames.push_back(std::move(frame)); },
                      [&](AssetContent& asset) { assets.push_back(std::move(asset.bytes)); },
                      [](auto& /*other*/) {}};
    if (!visit_records(records, cases)) {
        throw Error("the last record is cut short");
    }
    for (Frame& frame : frames) {
        std::ranges::for_each(frame.entries, [this](Entry& entry) { hold_assets(entry, parts_->assets); });
    }
    parts_->frames.push(std::move(frames), last);
    parts_->tick_rate = rate;
    return assets;
}

void Simulator::add_asset(const ContentHash& hash, Bytes bytes) {
    parts_->assets.insert({hash, std::make_shared<const Bytes>(std::move(bytes))});
}

bool Simulator::step() try {
    const std::optional<Frame> frame = parts_->frames.pop();
    if (frame) {
        parts_->viewer_simulation.play(*frame);
    }
    return frame.has_value();
} catch (const Error&) {
    restart();
    throw;
}

bool Simulator::skip_to(Tick tick) try {
    const std::optional<Tick> before = this->tick();
    std::optional<Frame> frame;
    while (this->tick() < tick && (frame = parts_->frames.pop())) {
        parts_->viewer_simulation.record(*frame);
    }
    if (this->tick() != before) {
        parts_->viewer_simulation.start_over(*this->tick());
        parts_->viewer_simulation.rebuild_all();
    }
    return this->tick() >= tick;
} catch (const Error&) {
    restart();
    throw;
}

void Simulator::restart() {
    const FloatMode mode;
    parts_->frames = {};
    parts_->viewer_simulation.clear();
}

void Simulator::look_from(const Position& at, const std::optional<std::string>& world) {
    const FloatMode mode;
    if (!Place::can_be_at(at)) {
        throw Error("a viewer must be within " + std::to_string(static_cast<int>(limits::coordinate)) +
                    " blocks of the origin");
    }
    Viewpoint viewpoint = parts_->viewer_simulation.interest().viewpoint();
    viewpoint.location = {world.value_or(viewpoint.location->world), Place::nearest(at)};
    parts_->viewer_simulation.look(viewpoint);
    if (tick()) {
        parts_->viewer_simulation.refresh();
        parts_->viewer_simulation.rebuild_all();
    }
}

std::optional<Tick> Simulator::tick() const {
    return parts_->frames.popped();
}

std::uint32_t Simulator::tick_rate() const {
    return parts_->tick_rate;
}

std::size_t Simulator::particle_count() const {
    return parts_->viewer_simulation.simulation().particle_count();
}

std::uint64_t Simulator::digest() const {
    return sparkwire::digest(parts_->viewer_simulation.simulation());
}

std::span<const ParticleGroup> Simulator::particles() {
    const FloatMode mode;
    const Simulation& simulation = parts_->viewer_simulation.simulation();
    std::vector<ParticleGroup>& groups = parts_->groups; // never shortened, so that each keeps its memory
    std::size_t count = 0;
    for (const auto& pool : simulation.pools()) {
        if (pool->size() == 0) {
            continue;
        }
        groups.resize(std::max(groups.size(), count + 1));
        ParticleGroup& group = groups[count++];
        group.effect = pool->name();
        group.material = pool->part().material;
        group.particles.clear();
        group.previous.clear();
        for (std::size_t i = 0; i < pool->size(); ++i) {
            group.particles.push_back(pool->particle(i));
            if (simulation.settings().interpolate) {
                group.previous.push_back(pool->previous(i));
            }
        }
    }
    return {groups.data(), count};
}

ByteSpan Simulator::texture(const ContentHash& hash) const {
    const SharedBytes png = parts_->assets.find(hash);
    return png ? ByteSpan(png->data(), png->size()) : ByteSpan();
}

std::vector<BlockBox> Simulator::blocks(std::uint16_t distance) const {
    if (!tick()) {
        return {};
    }
    const FloatMode mode;
    const WorldLocation& location = *parts_->viewer_simulation.interest().location();
    BlockReader reader(parts_->viewer_simulation.history().environment().terrain);
    reader.go_to(*tick());
    return unburied_boxes(reader, key_of(location.world), CellBox::around(location.place, distance).chunks());
}

std::uint64_t Simulator::blocks_revision() const {
    return tick() ? parts_->viewer_simulation.history().environment().terrain.revision() : 0;
}

} // namespace sparkwire
