// Turns particles into sprites, a few vectors at a time: blending between ticks, facing, and culling.
#pragma once

#include "client/draw/frustum.hpp"
#include "shared/simulation/particle.hpp"
#include "shared/timeline/compiled_effect.hpp"

#include <bit>

namespace sparkwire {

class Pool;
struct Emitter;

/// `fraction` of the way from the previous tick to the last. One that has teleported is at its new place
/// throughout.
Position place_between_ticks(const Emitter& emitter, float fraction);

/// Some particles of one material, in columns that are short enough to stay in the first cache.
struct alignas(64) SpriteRows {
    static constexpr std::size_t most = 128;
    template <class Value>
    using Column = std::array<Value, most>;

    /// Takes as many of a pool's particles as fit, `fraction` of the way from the previous tick to the last.
    void read(const Pool& pool, std::size_t first, float fraction, const Frustum& frustum);

    /// Takes as many as fit.
    void read(std::span<const Particle> particles, const Frustum& frustum);

    /// Works out the columns below `world_light` from those above.
    void shape(const Material& look, const Frustum& frustum);

    [[nodiscard]] Float3 position(std::size_t row) const {
        return {channels[channel::position][row], channels[channel::position + 1][row],
                channels[channel::position + 2][row]};
    }

    void write(std::size_t row, Sprite& sprite) const {
        sprite.position = position(row);
        sprite.axes = {{{axes[0][row], axes[1][row], axes[2][row]},
                        {axes[3][row], axes[4][row], axes[5][row]},
                        {axes[6][row], axes[7][row], axes[8][row]}}};
        sprite.uv = {channels[channel::uv][row], channels[channel::uv + 1][row],
                     channels[channel::uv + 2][row], channels[channel::uv + 3][row]};
        static_assert(std::endian::native == std::endian::little);
        sprite.color = sprite.end_color = std::bit_cast<Tint>(color[row]);
        sprite.material = material;
        sprite.light = static_cast<std::uint16_t>(light_and_glow[row]);
        sprite.glow = static_cast<std::uint16_t>(light_and_glow[row] >> 16);
    }

    std::array<Column<float>, channel::count> channels{}; ///< with the position measured from the eye
    Column<float> world_light{};                          ///< for the caller to set

    std::array<Column<float>, 9> axes{};
    Column<float> depth{};
    Column<std::uint32_t> color{};
    Column<std::uint32_t> light_and_glow{};
    Column<std::uint32_t> is_seen{};

    std::size_t count = 0;
    std::uint32_t material = 0; ///< for `Sprite::material`
};

} // namespace sparkwire
