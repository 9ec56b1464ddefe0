// A Simulator for JavaScript, which gives what is to be drawn as arrays of floats. page/simulation.d.ts has
// its types.
#include <sparkwire/simulation.hpp>

#include <emscripten/bind.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <map>

using emscripten::val;
using namespace sparkwire;

namespace {

constexpr std::uint16_t block_distance = 64;

/// One quad or mesh, as page/shaders.js reads it.
struct Instance {
    Float3 position{}; ///< from the viewer's place, so that floats suffice anywhere in the world
    float rotation = 0;
    Float3 size{};
    float glow = 0;
    std::array<float, 4> color{};
    std::array<float, 4> uv{0, 0, 1, 1};
    std::array<float, 4> direction{};
};

/// Embind gives a Uint8Array as a string.
ByteSpan bytes_of(const std::string& array) {
    return {reinterpret_cast<const std::uint8_t*>(array.data()), array.size()};
}

/// A typed array that JavaScript owns.
template <class Number, class Item>
val copy_of(const std::vector<Item>& items) {
    const auto* numbers = reinterpret_cast<const Number*>(items.data());
    return val(emscripten::typed_memory_view(items.size() * sizeof(Item) / sizeof(Number), numbers))
        .template call<val>("slice");
}

std::string hex(std::uint64_t number, int digits) {
    std::array<char, 17> text{};
    std::snprintf(text.data(), text.size(), "%0*llx", digits, static_cast<unsigned long long>(number));
    return text.data();
}

std::array<float, 4> fractions_of(const std::array<std::uint8_t, 4>& color) {
    std::array<float, 4> fractions{};
    std::transform(color.begin(), color.end(), fractions.begin(), [](float byte) { return byte / 255; });
    return fractions;
}

Float3 offset(const Position& from, const Position& to) {
    return {static_cast<float>(to[0] - from[0]), static_cast<float>(to[1] - from[1]),
            static_cast<float>(to[2] - from[2])};
}

Instance instance_of(const Particle& particle, const Position& origin) {
    const auto [width, height] = particle.size;
    const auto [x, y, z] = particle.direction;
    return {offset(origin, particle.position),
            particle.rotation,
            {width, height, width},
            particle.glow,
            particle.color,
            particle.uv,
            {x, y, z}};
}

/// A streak between two particles of a ribbon, with the middle of the sprite drawn out along it.
Instance link_of(const Particle& older, const Particle& younger, const Position& origin) {
    Instance link = instance_of(younger, origin);
    const Float3 span = offset(older.position, younger.position);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        link.position[axis] -= span[axis] / 2;
        link.direction[axis] = span[axis];
    }
    link.rotation = 0;
    link.size = {std::hypot(span[0], span[1], span[2]), (older.size[0] + younger.size[0]) / 2};
    link.uv = {link.uv[0] + link.uv[2] / 2, link.uv[1], 0, link.uv[3]};
    return link;
}

val instances_of(std::vector<Particle> particles, bool ribbon, const Position& origin) {
    std::vector<Instance> instances;
    if (ribbon) {
        std::sort(particles.begin(), particles.end(), [](const Particle& a, const Particle& b) {
            return a.emitter != b.emitter ? a.emitter < b.emitter : a.ordinal < b.ordinal;
        });
    }
    for (std::size_t i = 0; i < particles.size(); ++i) {
        if (!ribbon) {
            instances.push_back(instance_of(particles[i], origin));
        } else if (i != 0 && particles[i - 1].emitter == particles[i].emitter) {
            instances.push_back(link_of(particles[i - 1], particles[i], origin));
        }
    }
    return copy_of<float>(instances);
}

val group_of(const Material& material, const val& before, const val& now) {
    std::string texture;
    for (std::size_t i = 0; material.texture && i < material.texture->size(); ++i) {
        texture += hex((*material.texture)[i], 2);
    }
    val group = val::object();
    group.set("texture", texture);
    group.set("blend", static_cast<int>(material.blend));
    group.set("facing", static_cast<int>(material.ribbon ? Facing::streak : material.facing));
    group.set("smooth", material.smooth);
    group.set("shading", static_cast<int>(material.shading));
    group.set("mesh", material.model ? copy_of<std::uint8_t>(*material.model) : val::null());
    group.set("before", before);
    group.set("now", now);
    return group;
}

/// A C++ exception would reach JavaScript without its message.
template <class Action>
auto with_errors(Action action) {
    std::string message;
    try {
        return action();
    } catch (const std::exception& error) {
        message = error.what();
    }
    val::global("Error").new_(message).throw_();
}

class Simulation {
public:
    Simulation(const std::string& name, const std::string& world)
        : simulator_({.name = name, .world = world, .interpolate = true}) {}

    void look_from(double x, double y, double z) {
        with_errors([&] { simulator_.look_from({x, y, z}); });
        origin_ = {x, y, z};
    }

    val feed(const std::string& records, Tick last) {
        val assets = val::array();
        for (const Bytes& asset : with_errors([&] { return simulator_.feed(bytes_of(records), last); })) {
            assets.call<void>("push", copy_of<std::uint8_t>(asset));
        }
        return assets;
    }

    void add_asset(const std::string& hash, const std::string& bytes) {
        ContentHash name{};
        std::copy_n(hash.begin(), std::min(hash.size(), name.size()), name.begin());
        with_errors([&] { simulator_.add_asset(name, Bytes(bytes.begin(), bytes.end())); });
    }

    bool step() {
        return with_errors([&] { return simulator_.step(); });
    }

    bool skip_to(Tick tick) {
        return with_errors([&] { return simulator_.skip_to(tick); });
    }

    void restart() { simulator_.restart(); }

    [[nodiscard]] val tick() const { return simulator_.tick() ? val(*simulator_.tick()) : val::null(); }
    [[nodiscard]] std::uint32_t tick_rate() const { return simulator_.tick_rate(); }
    [[nodiscard]] std::size_t particle_count() const { return simulator_.particle_count(); }
    [[nodiscard]] std::string digest() const { return hex(simulator_.digest(), 16); }
    [[nodiscard]] std::string blocks_revision() const { return hex(simulator_.blocks_revision(), 1); }

    val particles() {
        val groups = val::array();
        for (const ParticleGroup& group : simulator_.particles()) {
            const Material& material = group.material;
            groups.call<void>("push",
                              group_of(material, instances_of(group.previous, material.ribbon, origin_),
                                       instances_of(group.particles, material.ribbon, origin_)));
        }
        return groups;
    }

    [[nodiscard]] val blocks() const {
        std::map<std::pair<Blend, std::optional<ContentHash>>, std::vector<Instance>> by_look;
        for (const BlockBox& box : simulator_.blocks(block_distance)) {
            Instance instance{.position = offset(origin_, box.low),
                              .size = offset(box.low, box.high),
                              .color = fractions_of(box.color)};
            for (std::size_t axis = 0; axis < 3; ++axis) {
                instance.position[axis] += instance.size[axis] / 2;
                instance.color[axis] = box.texture ? 1 : instance.color[axis];
            }
            by_look[{box.color[3] == 255 ? Blend::opaque : Blend::alpha, box.texture}].push_back(instance);
        }
        val groups = val::array();
        for (const auto& [look, boxes] : by_look) {
            const val instances = copy_of<float>(boxes);
            groups.call<void>("push",
                              group_of({.texture = look.second, .blend = look.first}, instances, instances));
        }
        return groups;
    }

private:
    Simulator simulator_;
    Position origin_{};
};

} // namespace

EMSCRIPTEN_BINDINGS(sparkwire) {
    emscripten::class_<Simulation>("Simulation")
        .constructor<std::string, std::string>()
        .function("lookFrom", &Simulation::look_from)
        .function("feed", &Simulation::feed)
        .function("addAsset", &Simulation::add_asset)
        .function("step", &Simulation::step)
        .function("skipTo", &Simulation::skip_to)
        .function("restart", &Simulation::restart)
        .function("tick", &Simulation::tick)
        .function("tickRate", &Simulation::tick_rate)
        .function("particleCount", &Simulation::particle_count)
        .function("digest", &Simulation::digest)
        .function("particles", &Simulation::particles)
        .function("blocks", &Simulation::blocks)
        .function("blocksRevision", &Simulation::blocks_revision);
}
