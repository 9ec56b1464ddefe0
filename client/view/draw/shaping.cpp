// Drawing is outside the laws, so unlike the engine's kernels these need not give the same bits everywhere.
#include "client/view/draw/shaping.hpp"

#include "shared/simulation/particles/pool.hpp"

#include <bit>
#include <cstring>

// A structure cannot hold vectors of unknown length, and the others would only lengthen the build.
#define HWY_DISABLED_TARGETS                                                                                 \
    (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV | HWY_SSSE3 | HWY_AVX3_DL)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "client/view/draw/shaping.cpp"
#include <hwy/foreach_target.h>

#include <hwy/cache_control.h>

#include "client/view/draw/facing-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace sparkwire::HWY_NAMESPACE {
namespace {

using FloatColumn = SpriteRows::Column<float>;

constexpr std::size_t lanes = hn::MaxLanes(FloatTag());

HWY_INLINE Floats load(const FloatColumn& column, std::size_t row) {
    return hn::Load(FloatTag(), &column[row]);
}

HWY_INLINE Triple load_triple(const FloatColumn* columns, std::size_t row) {
    return {load(columns[0], row), load(columns[1], row), load(columns[2], row)};
}

HWY_INLINE void store(Floats values, FloatColumn& column, std::size_t row) {
    hn::Store(values, FloatTag(), &column[row]);
}

static_assert(std::endian::native == std::endian::little && offsetof(Sprite, axes) == 12 &&
                  offsetof(Sprite, uv) == 48 && offsetof(Sprite, color) == 64 &&
                  offsetof(Sprite, material) == 72 && offsetof(Sprite, glow) == 78,
              "slices follow a sprite's layout");

/// Four words of a sprite. Vectors are turned into these, so that a sprite is written in five moves, not
/// twenty.
using Slice = std::array<std::uint32_t, 4>;
using Slices = std::array<Slice, lanes>;
constexpr std::size_t slices_in_sprite = sizeof(Sprite) / sizeof(Slice);

HWY_INLINE void store_slices(Floats a, Floats b, Floats c, Floats d, Slices& slices) {
    hn::StoreInterleaved4(bits_of(a), bits_of(b), bits_of(c), bits_of(d), BitsTag(), slices[0].data());
}

HWY_INLINE bool can_stream_to(const Sprite* sprites) {
    return lanes >= 4 && reinterpret_cast<std::uintptr_t>(sprites) % sizeof(Slice) == 0;
}

/// Makes a sprite of the slices at `from`, which are `stride` bytes apart.
HWY_INLINE void put_sprite(const void* from, std::size_t stride, Sprite& sprite, bool streams) {
    const hn::CappedTag<std::uint32_t, 4> tag;
#pragma GCC unroll 5
    for (std::size_t i = 0; i < slices_in_sprite; ++i) {
        const auto* source =
            reinterpret_cast<const std::uint32_t*>(static_cast<const char*>(from) + i * stride);
        auto* target = reinterpret_cast<std::uint32_t*>(&sprite) + 4 * i;
        if (streams) {
            hn::Stream(hn::LoadU(tag, source), tag, target);
        } else {
            std::memcpy(target, source, sizeof(Slice));
        }
    }
}

HWY_INLINE Bits keys_of(Floats depth) {
    const Floats plain = depth + splat(0);
    return bits_of(hn::IfThenElse(plain < splat(0), plain,
                                  floats_of(hn::Xor(bits_of(plain), splat_bits(0x7fff'ffffU)))));
}

/// From 0 to `whole` as `share` goes from 0 to 1.
HWY_INLINE Bits rounded(Floats share, float whole) {
    return whole_bits(clamp(share, 0, 1) * splat(whole) + splat(0.5F));
}

void read_channel(const Pool& pool, std::size_t which, std::size_t first, float fraction, SpriteRows& rows) {
    if (const std::optional<float> value = pool.part().constant_channel(which)) {
        if (rows.constants[which] != value) {
            rows.channels[which].fill(*value);
            rows.constants[which] = value;
        }
        return;
    }
    FloatColumn& column = rows.edit(which);
    const Lane* after = pool.channel_lanes(which, false) + first;
    const Lane* before = pool.channel_lanes(which, fraction < 1) + first;
    rows.columns_read.push_back(after);
    if (before == after) {
        for (std::size_t row = 0, count = rows.count; row < count; row += lanes) {
            store(finite_or_zero(floats_at(after + row)), column, row);
        }
        return;
    }
    rows.columns_read.push_back(before);
    for (std::size_t row = 0, count = rows.count; row < count; row += lanes) {
        const Floats last = floats_at(after + row);
        store(finite_or_zero(last + (floats_at(before + row) - last) * splat(1 - fraction)), column, row);
    }
}

void read_pool(const Pool& pool, std::size_t first, float fraction, const Frustum& frustum,
               SpriteRows& rows) {
    for (std::size_t which = 0; which < channel::count; ++which) {
        if (pool.part().channels[which] || rows.constants[which] != channel::defaults[which]) {
            read_channel(pool, which, first, fraction, rows);
        }
    }
    CellRoom room;
    const Origins origins = pool.cells(first, rows.count, room);
    for (std::size_t axis = 0; !pool.part().follows_emitter && axis < 3; ++axis) {
        FloatColumn& column = rows.edit(channel::position + axis);
        const Lane* cells = origins[axis];
        if (cells != room[axis].data()) {
            rows.columns_read.push_back(cells);
        }
        const Bits eye = splat_bits(static_cast<Lane>(frustum.eye_cell[axis]));
        const Floats eye_within_cell = splat(frustum.eye_within_cell[axis]);
        for (std::size_t row = 0, count = rows.count; row < count; row += lanes) {
            const Floats cell = int_to_float(bits_at(cells + row) - eye);
            store(cell + (load(column, row) - eye_within_cell), column, row);
        }
    }
}

/// As `Frustum::touches`. What casts a shadow may do so from outside the picture.
HWY_INLINE auto is_in_view(const Frustum& frustum, const Triple& middle, Floats depth, Floats radius,
                           bool casts) {
    const Floats limit = splat(frustum.distance) + radius;
    auto seen = hn::And(limit >= splat(0), dot(middle, middle) <= limit * limit);
    if (casts) {
        return seen;
    }
    for (std::size_t i = 0; i < 2; ++i) {
        const Frustum::Sides& sides = frustum.sides[i];
        const Floats aside = hn::Abs(dot(middle, triple(i == 0 ? frustum.view.right : frustum.view.up)));
        seen = hn::And(seen, aside <= splat(sides.half) + splat(sides.slope) * depth +
                                          splat(sides.secant) * radius);
    }
    return hn::And(seen, hn::And(depth + radius >= splat(frustum.view.nearest),
                                 depth - radius <= splat(frustum.view.farthest)));
}

HWY_INLINE Floats depth_of_rows(const SpriteRows& rows, std::size_t row) {
    const Floats depth = load(rows.channels[channel::depth], row);
    return hn::IfThenElse(depth > splat(0), depth, load(rows.channels[channel::size], row));
}

void cull_rows(const Material& material, const Frustum& frustum, SpriteRows& rows) {
    const FloatColumn* in = rows.channels.data();
    std::size_t seen_count = 0;
    for (std::size_t row = 0, count = rows.count; row < count; row += lanes) {
        const Triple position = load_triple(in + channel::position, row);
        const Floats width = load(in[channel::size], row);
        const Floats height = load(in[channel::size + 1], row);
        const Floats depth = hn::Neg(dot(position, triple(frustum.view.back)));
        const Floats third = material.model || material.is_decal() ? depth_of_rows(rows, row) : splat(0);
        const Floats radius = splat(0.5F) * hn::Sqrt(width * width + third * third + height * height);
        const Floats alpha = is_solid(material.blend)
                                 ? splat(1)
                                 : int_to_float(rounded(load(in[channel::color + 3], row), 255));
        auto seen = hn::FirstN(FloatTag(), count - row);
        if (!material.ribbon) {
            seen = hn::And(hn::And(seen, hn::Min(hn::Min(width, height), alpha) > splat(0)),
                           is_in_view(frustum, position, depth, radius, material.shadows));
        }
        hn::Store(keys_of(depth), BitsTag(), &rows.depth_key[row]);
        hn::Store(bits_of(hn::VecFromMask(FloatTag(), seen)), BitsTag(), &rows.is_seen[row]);
        seen_count += hn::CountTrue(FloatTag(), seen);
    }
    rows.seen_count = seen_count;
}

/// At their full length.
HWY_INLINE std::array<Triple, 3> axes_of_rows(const Material& material, const View& view,
                                              const SpriteRows& rows, std::size_t row) {
    const FloatColumn* in = rows.channels.data();
    const Triple direction = load_triple(in + channel::direction, row);
    const Floats rotation = load(in[channel::rotation], row);
    const bool tumbles = material.model && !rows.is_oriented;
    Axes axes = tumbles
                    ? tumbled(direction, rotation)
                    : facing_axes(material.facing, view, load_triple(in + channel::position, row), direction);
    if (rows.is_oriented) {
        axes = oriented(axes, load_triple(in + channel::orientation, row),
                        load(in[channel::orientation + 3], row));
    }
    if (!tumbles && rows.constants[channel::rotation] != 0.0F) {
        axes = turned(axes, rotation);
    }
    const Floats width = load(in[channel::size], row);
    if (!material.model && !material.is_decal()) {
        return {axes.x * width, axes.y * load(in[channel::size + 1], row), triple({0, 0, 0})};
    }
    return {axes.x * width, axes.y * load(in[channel::size + 1], row),
            cross(axes.x, axes.y) * depth_of_rows(rows, row)};
}

/// The last slice: the colours, the material and the light.
HWY_INLINE void store_shading(const Material& material, const SpriteRows& rows, std::size_t row,
                              Slices& slices) {
    const FloatColumn* in = rows.channels.data();
    const auto byte = [&](std::size_t i) HWY_ATTR { return rounded(load(in[channel::color + i], row), 255); };
    const Bits color = hn::Or(hn::Or(byte(0), hn::ShiftLeft<8>(byte(1))),
                              hn::Or(hn::ShiftLeft<16>(byte(2)), hn::ShiftLeft<24>(byte(3))));
    const Floats glow =
        material.shading == Shading::none ? splat(1) : clamp(load(in[channel::glow], row), 0, 1);
    const Floats light = load(rows.world_light, row) * (splat(1) - glow) + glow;
    const Bits lighting =
        hn::Or(rounded(light, Sprite::full), hn::ShiftLeft<16>(rounded(glow, Sprite::full)));
    hn::StoreInterleaved4(color, color, splat_bits(rows.material), lighting, BitsTag(), slices[0].data());
}

/// There are more columns than a CPU can follow by itself. Asking for a line of each between vectors of other
/// work lets that work hide the wait.
HWY_INLINE void prefetch_next_rows(const SpriteRows& rows, std::size_t row) {
    if (row < rows.rows_left && row % widest_vector == 0) {
        for (const Lane* column : rows.columns_read) {
            hwy::Prefetch(column + SpriteRows::most + row);
        }
    }
}

/// A bit for each.
HWY_INLINE unsigned seen_lanes(const SpriteRows& rows, std::size_t row) {
    std::array<std::uint8_t, 8> bytes{};
    hn::StoreMaskBits(BitsTag(), hn::MaskFromVec(hn::Load(BitsTag(), &rows.is_seen[row])), bytes.data());
    return bytes[0] | bytes[1] << 8;
}

void write_rows(const Material& material, const View& view, const SpriteRows& rows, Sprite* out,
                bool streams) {
    const FloatColumn* in = rows.channels.data();
    streams = streams && can_stream_to(out);
    HWY_ALIGN std::array<Slices, slices_in_sprite> slices;
    for (std::size_t row = 0; row < rows.count; row += lanes) {
        prefetch_next_rows(rows, row);
        unsigned seen = seen_lanes(rows, row);
        if (seen == 0) {
            continue;
        }
        const Triple position = load_triple(in + channel::position, row);
        const auto [x, y, z] = axes_of_rows(material, view, rows, row);
        const auto uv = [&](std::size_t i) HWY_ATTR { return load(in[channel::uv + i], row); };
        store_slices(position.x, position.y, position.z, x.x, slices[0]);
        store_slices(x.y, x.z, y.x, y.y, slices[1]);
        store_slices(y.z, z.x, z.y, z.z, slices[2]);
        store_slices(uv(0), uv(1), uv(2), uv(3), slices[3]);
        store_shading(material, rows, row, slices[4]);
        for (; seen != 0; seen &= seen - 1) {
            put_sprite(&slices[0][std::countr_zero(seen)], sizeof(Slices), *out++, streams);
        }
    }
}

void copy_listed(const Sprite* sprites, std::span<const std::uint32_t> order, Sprite* out) {
    constexpr std::size_t lookahead = 96; // sprites
    const bool streams = order.size() > most_cached_sprites && can_stream_to(out);
    for (std::size_t i = 0; i < order.size(); ++i) {
        const Sprite& coming = sprites[order[std::min(i + lookahead, order.size() - 1)]];
        hwy::Prefetch(&coming);
        hwy::Prefetch(&coming.glow);
        put_sprite(&sprites[order[i]], sizeof(Slice), out[i], streams);
    }
}

} // namespace
} // namespace sparkwire::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace sparkwire {

HWY_EXPORT(read_pool);
HWY_EXPORT(cull_rows);
HWY_EXPORT(write_rows);
HWY_EXPORT(copy_listed);

Position place_between_ticks(const Emitters& emitters, std::uint32_t row, float fraction) {
    Position place = emitters[row].place.position();
    for (std::size_t axis = 0; axis < 3; ++axis) {
        place[axis] += (emitters.previous_place(row).coordinate(axis) - place[axis]) * (1 - fraction);
    }
    return place;
}

void SpriteRows::read(const Pool& pool, std::size_t first, float fraction, const Frustum& frustum) {
    count = std::min(most, pool.size() - first);
    rows_left = pool.size() - first - count;
    columns_read.clear();
    HWY_DYNAMIC_DISPATCH(read_pool)(pool, first, fraction, frustum, *this);
    is_oriented = uses(channel::orientation, 4);
    if (!pool.part().follows_emitter) {
        return;
    }
    origins.resize(pool.emitters().rows());
    for (std::uint32_t row = 0; first == 0 && row < origins.size(); ++row) {
        origins[row] = frustum.from_eye(place_between_ticks(pool.emitters(), row, fraction));
    }
    const std::span<const std::uint32_t> emitter_rows = pool.emitter_rows().subspan(first, count);
    for (std::size_t axis = 0; axis < 3; ++axis) {
        Column<float>& column = edit(channel::position + axis);
        for (std::size_t row = 0; row < emitter_rows.size(); ++row) {
            column[row] += origins[emitter_rows[row]][axis];
        }
    }
}

void SpriteRows::read(std::span<const Particle> particles, const Frustum& frustum) {
    count = std::min(most, particles.size());
    rows_left = 0;
    for (std::size_t row = 0; row < count; ++row) {
        const auto set = [&](std::size_t which, std::span<const float> values) {
            for (const float value : values) {
                edit(which++)[row] = value;
            }
        };
        const Particle& particle = particles[row];
        set(channel::position, frustum.from_eye(particle.position));
        set(channel::size, particle.size);
        set(channel::color, particle.color);
        set(channel::rotation, {&particle.rotation, 1});
        set(channel::direction, particle.direction);
        set(channel::uv, particle.uv);
        set(channel::glow, {&particle.glow, 1});
        set(channel::light, {&particle.light, 1});
        channel::each_optional(particle, [&](const char* /*name*/, std::size_t which,
                                             std::span<const float> values) { set(which, values); });
    }
    is_oriented = std::ranges::any_of(particles.first(count), [](const Particle& particle) {
        return particle.orientation != Particle().orientation;
    });
}

void SpriteRows::cull(const Material& look, const Frustum& frustum) {
    HWY_DYNAMIC_DISPATCH(cull_rows)(look, frustum, *this);
}

std::span<const std::uint32_t> SpriteRows::of_seen(std::span<const std::uint32_t> values,
                                                   Column<std::uint32_t>& room) const {
    if (seen_count == count) {
        return values.first(count);
    }
    for (std::size_t row = 0, next = 0, end = count; row < end; ++row) {
        room[next] = values[row];
        next += is_seen[row] & 1;
    }
    return std::span(room).first(seen_count);
}

void SpriteRows::write(const Material& look, const Frustum& frustum, Sprite* out, bool streams) const {
    HWY_DYNAMIC_DISPATCH(write_rows)(look, frustum.view, *this, out, streams);
}

void finish_streaming() {
    hwy::FlushStream();
}

void copy_sprites(const Sprite* sprites, std::span<const std::uint32_t> order, Sprite* out) {
    HWY_DYNAMIC_DISPATCH(copy_listed)(sprites, order, out);
    finish_streaming();
}

} // namespace sparkwire
#endif
