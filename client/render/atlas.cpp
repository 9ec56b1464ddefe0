#include "client/render/atlas.hpp"

#include "shared/platform/warn.hpp"
#include "shared/simulation/text/limits.hpp"

#include <epoxy/gl.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <set>

namespace sparkwire {
namespace {

constexpr std::uint32_t first_side = 256;

/// From this side on, forgetting what is not in use comes before growing.
constexpr std::uint32_t roomy_side = 2048;

std::uint32_t rounded_up(std::uint32_t number, std::uint32_t step) {
    return (number + step - 1) / step * step;
}

/// Past its right and bottom edges an image repeats them.
const std::uint8_t* texel_at(const Image& image, std::size_t x, std::size_t y) {
    return &image.pixels[4 * (std::min<std::size_t>(y, image.height - 1) * image.width +
                              std::min<std::size_t>(x, image.width - 1))];
}

/// Calls `visit` with a material for each of this one's textures.
template <class Visit>
void each_map(const Material& material, Visit visit) {
    for (const TextureMap map : texture_maps) {
        if (const Material only = material.only(map); only.texture) {
            visit(only);
        }
    }
}

Image halved(const Image& image) {
    Image half{(image.width + 1) / 2, (image.height + 1) / 2};
    for (std::size_t y = 0; y < image.height; y += 2) {
        for (std::size_t x = 0; x < image.width; x += 2) {
            for (std::size_t i = 0; i < 4; ++i) {
                half.pixels.push_back((texel_at(image, x, y)[i] + texel_at(image, x + 1, y)[i] +
                                       texel_at(image, x, y + 1)[i] + texel_at(image, x + 1, y + 1)[i] + 2) /
                                      4);
            }
        }
    }
    return half;
}

} // namespace

Atlas::Atlas(TexturePack pack, std::uint32_t largest_side) : pack_(std::move(pack)) {
    GLint allowed = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &allowed);
    largest_side_ = std::bit_floor(std::min(largest_side, static_cast<std::uint32_t>(allowed)));
}

void Atlas::bind(std::span<const Material> materials, const Assets& assets) {
    glBindTexture(GL_TEXTURE_2D, texture_.name());
    moved_ = 0;
    bool has_changed = admit({}, materials, assets);
    for (const Material& material : materials) {
        each_map(material,
                 [&](const Material& map) { has_changed = admit(map, materials, assets) || has_changed; });
    }
    if (has_changed) {
        gl::set_filters(GL_LINEAR_MIPMAP_LINEAR, GL_LINEAR);
        glGenerateMipmap(GL_TEXTURE_2D);
    }
}

Atlas::Region Atlas::region(const Material& material) const {
    const std::optional<Region> found = find(material);
    return found ? *found : find({}).value_or(Region());
}

std::optional<Atlas::Region> Atlas::find(const Material& material) const {
    const auto found = entries_.find(pack_.key_for(material));
    if (found == entries_.end()) {
        return std::nullopt;
    }
    const Entry& entry = found->second;
    return Region{entry.x, entry.y, entry.texels.width, entry.texels.height};
}

bool Atlas::admit(const Material& material, std::span<const Material> wanted, const Assets& assets) {
    std::optional<Image> texels =
        entries_.contains(pack_.key_for(material)) || moved_ > limits::atlas_texels_per_frame
            ? std::nullopt
            : pack_.texels(material, assets);
    if (!texels) {
        return false;
    }
    moved_ += std::uint64_t{texels->width} * texels->height;
    if (Entry& entry = entries_[pack_.key_for(material)] = {std::move(*texels)}; place(entry)) {
        upload(entry);
        return true;
    }
    while (!place_all()) {
        make_room(wanted);
    }
    moved_ += std::uint64_t{side_} * side_;
    const auto side = static_cast<GLsizei>(side_);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, side, side, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    for (const auto& [key, entry] : entries_) {
        upload(entry);
    }
    return true;
}

bool Atlas::place(Entry& entry) {
    const std::uint32_t width = std::bit_ceil(entry.texels.width);
    const std::uint32_t height = std::bit_ceil(entry.texels.height);
    const auto next_on = [&](const Shelf& shelf) { return rounded_up(shelf.used, std::min(width, height)); };
    auto shelf = std::ranges::find_if(
        shelves_, [&](const Shelf& each) { return each.height == height && next_on(each) + width <= side_; });
    if (shelf == shelves_.end()) {
        const std::uint32_t y =
            shelves_.empty() ? 0 : rounded_up(shelves_.back().y + shelves_.back().height, height);
        if (y + height > side_ || width > side_) {
            return false;
        }
        shelf = shelves_.insert(shelf, {y, height});
    }
    entry.x = next_on(*shelf);
    entry.y = shelf->y;
    shelf->used = entry.x + width;
    return true;
}

bool Atlas::place_all() {
    std::vector<Entry*> tallest_first;
    for (auto& [key, entry] : entries_) {
        tallest_first.push_back(&entry);
    }
    std::ranges::sort(tallest_first, std::greater(), [](const Entry* entry) { return entry->texels.height; });
    shelves_.clear();
    return std::ranges::all_of(tallest_first, [this](Entry* entry) { return place(*entry); });
}

void Atlas::make_room(std::span<const Material> wanted) {
    std::set<Key> kept{Key()};
    for (const Material& material : wanted) {
        each_map(material, [&](const Material& map) { kept.insert(pack_.key_for(map)); });
    }
    if (side_ >= std::min(roomy_side, largest_side_) &&
        std::erase_if(entries_, [&](const auto& entry) { return !kept.contains(entry.first); }) != 0) {
        return;
    }
    if (side_ < largest_side_) {
        side_ = std::min(std::max(first_side, 2 * side_), largest_side_);
        return;
    }
    const auto longer_side = [](const auto& entry) {
        return std::max(entry.second.texels.width, entry.second.texels.height);
    };
    Image& largest = std::ranges::max_element(entries_, {}, longer_side)->second.texels;
    warn(fmt::format(
        "the textures in view do not fit in {0}x{0} texels, so one of {1}x{2} is drawn at half that size",
        side_, largest.width, largest.height));
    largest = halved(largest);
}

void Atlas::upload(const Entry& entry) {
    const std::size_t width = std::bit_ceil(entry.texels.width);
    const std::size_t height = std::bit_ceil(entry.texels.height);
    Bytes slot(4 * width * height);
    for (std::size_t y = 0; y < height; ++y) {
        for (std::size_t x = 0; x < width; ++x) {
            std::copy_n(texel_at(entry.texels, x, y), 4, &slot[4 * (y * width + x)]);
        }
    }
    glTexSubImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(entry.x), static_cast<GLint>(entry.y),
                    static_cast<GLsizei>(width), static_cast<GLsizei>(height), GL_RGBA, GL_UNSIGNED_BYTE,
                    slot.data());
}

} // namespace sparkwire
