// Turns particles into sprites, a few vectors at a time: blending between ticks, culling, and facing.
#pragma once

#include "client/view/draw/frustum.hpp"
#include "shared/simulation/engine/table.hpp"
#include "shared/simulation/timeline/compiled_effect.hpp"
#include "sparkwire/particle.hpp"

#include <algorithm>
#include <span>

namespace sparkwire {

class Pool;
class Emitters;

/// `fraction` of the way from the previous tick to the last. One that has teleported is at its new place
/// throughout.
Position place_between_ticks(const Emitters& emitters, std::uint32_t row, float fraction);

/// Sprites that fill a core's own caches. More are written past the caches, which saves reading the memory
/// that they replace, and leaves the caches to the particles.
inline constexpr std::size_t most_cached_sprites = 16'384;

/// Some particles of one material, in columns that are short enough to stay in the first cache. Call `read`,
/// `cull` and `write` in turn.
struct alignas(64) SpriteRows {
    static constexpr std::size_t most = 256;
    template <class Value>
    using Column = std::array<Value, most>;

    /// Takes as many of a pool's particles as fit, `fraction` of the way from the previous tick to the last.
    /// A pool must be read from its start.
    void read(const Pool& pool, std::size_t first, float fraction, const Frustum& frustum);

    /// Takes as many as fit.
    void read(std::span<const Particle> particles, const Frustum& frustum);

    /// Finds the rows that can be seen. For a ribbon that is all of them, since its links are culled instead.
    void cull(const Material& look, const Frustum& frustum);

    /// Of a value for each row, those of the rows that can be seen. They may be put in `room`, which may be
    /// `values`.
    std::span<const std::uint32_t> of_seen(std::span<const std::uint32_t> values,
                                           Column<std::uint32_t>& room) const;

    /// Writes a sprite for each of those. If it `streams` them past the caches, call `finish_streaming`
    /// before another thread reads them.
    void write(const Material& look, const Frustum& frustum, Sprite* out, bool streams) const;

    /// A channel's column, to change.
    Column<float>& edit(std::size_t which) {
        constants[which].reset();
        return channels[which];
    }

    /// Whether any of so many channels may be other than 0.
    [[nodiscard]] bool uses(std::size_t first, std::size_t number = 1) const {
        return std::ranges::any_of(std::span(constants).subspan(first, number),
                                   [](std::optional<float> value) { return value != 0.0F; });
    }

    [[nodiscard]] Float3 position(std::size_t row) const {
        return {channels[channel::position][row], channels[channel::position + 1][row],
                channels[channel::position + 2][row]};
    }

    std::array<Column<float>, channel::count> channels{}; ///< with the position measured from the eye
    Column<float> world_light{};                          ///< for the caller to set before `write`

    Column<std::uint32_t> is_seen{};
    Column<std::uint32_t> depth_key{}; ///< as `farthest_first`

    /// What a channel's whole column holds, if that is one value. Such a column is not filled again.
    std::array<std::optional<float>, channel::count> constants{};
    std::vector<Float3> origins; ///< by emitter row, from the eye, if particles follow their emitters
    std::vector<const Lane*> columns_read; ///< the pool's, from the first of these rows
    std::size_t rows_left = 0;             ///< that the pool has after these
    std::size_t count = 0;
    std::size_t seen_count = 0;
    std::uint32_t material = 0; ///< for `Sprite::material`
    bool is_oriented = false;   ///< they have an `orientation`
};

void finish_streaming();

/// Fills `out` with the sprites that `order` lists.
void copy_sprites(const Sprite* sprites, std::span<const std::uint32_t> order, Sprite* out);

} // namespace sparkwire
