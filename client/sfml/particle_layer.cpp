#include "sparkwire/sfml.hpp"

#include <SFML/Graphics/RenderTarget.hpp>
#include <SFML/Graphics/Texture.hpp>

#include <algorithm>
#include <map>

namespace sparkwire {
namespace {

/// Premultiplied, so that one blend mode serves every material.
sf::Color premultiplied(const Tint& color, const Tint& vertex_color, float light, Blend blend) {
    const auto product = [&](std::size_t i) { return static_cast<float>(color[i] * vertex_color[i]) / 255; };
    const float alpha = is_solid(blend) ? 255 : product(3);
    const auto byte = [](float value) {
        return static_cast<std::uint8_t>(std::lround(std::min(value, 255.0F)));
    };
    const auto lit = [&](std::size_t i) { return byte(product(i) * light * alpha / 255); };
    return {lit(0), lit(1), lit(2), byte(blend == Blend::additive || blend == Blend::subtract ? 0 : alpha)};
}

/// Makes each premultiplied texel wholly there or wholly absent.
void cut_out(Image& image) {
    for (auto texel = image.pixels.begin(); texel != image.pixels.end(); texel += 4) {
        const int alpha = texel[3];
        std::for_each_n(texel, 4,
                        [alpha](std::uint8_t& part) { part = alpha < 128 ? 0 : part * 255 / alpha; });
    }
}

/// Replaces each premultiplied texel with the ramp's colour for its brightness.
void apply_ramp(const Image& ramp, Image& image) {
    for (auto texel = image.pixels.begin(); texel != image.pixels.end(); texel += 4) {
        const std::size_t column = (*std::max_element(texel, texel + 3) * (ramp.width - 1) + 127) / 255;
        const std::uint8_t* color = &ramp.pixels[4 * (std::size_t{ramp.height / 2} * ramp.width + column)];
        std::transform(color, color + 4, texel, [alpha = texel[3]](std::uint8_t part) {
            return static_cast<std::uint8_t>(part * alpha / 255);
        });
    }
}

sf::BlendMode blend_mode(Blend blend) {
    using Mode = sf::BlendMode;
    if (blend_function(blend) == Blend::alpha) {
        return {Mode::One, Mode::OneMinusSrcAlpha};
    }
    const bool multiplies = blend == Blend::multiply;
    return {multiplies ? Mode::DstColor : Mode::One,
            Mode::OneMinusSrcAlpha,
            multiplies ? Mode::Add : Mode::ReverseSubtract,
            Mode::Zero,
            Mode::One,
            Mode::Add};
}

bool repeats_texture(const Material& material) {
    return material.has_uvs() || material.along == Along::tile || material.tiling != Material().tiling ||
           material.scroll != Material().scroll;
}

/// One sprite, with all that says how to draw it.
struct DrawnSprite {
    const Sprite& sprite;
    SpriteDetail detail;
    const Material& material;
    sf::Vector2f texels; ///< of its texture

    /// For a point of the sprite's own, from (0, 0) at its top left to (1, 1).
    [[nodiscard]] sf::Vector2f texture_at(float x, float y) const {
        const auto along = [&](std::size_t axis, float count, float share) {
            share = share * detail.tiling[axis] + detail.offset[axis];
            if (sprite.uv[axis + 2] == 1 && (repeats_texture(material) || detail.offset[axis] != 0)) {
                return share * count;
            }
            // SFML can repeat only a whole texture. Filtering must stay half a texel inside a cell, or its
            // neighbours would show.
            const float extent = sprite.uv[axis + 2] * count;
            const float kept =
                material.smooth ? std::copysign(std::max(std::abs(extent) - 1, 0.0F), extent) : extent;
            return sprite.uv[axis] * count + extent / 2 + kept * (std::clamp(share, 0.0F, 1.0F) - 0.5F);
        };
        return {along(0, texels.x, x), along(1, texels.y, y)};
    }

    [[nodiscard]] float light() const { return static_cast<float>(sprite.light) / Sprite::full; }
};

void add_quad(const DrawnSprite& drawn, std::vector<sf::Vertex>& vertices) {
    const auto corner = [&](float x, float y) {
        const Float3 point = drawn.sprite.on_quad(x, y);
        const Tint& color = x < 0 ? drawn.sprite.color : drawn.sprite.end_color;
        return sf::Vertex({point[0], -point[1]},
                          premultiplied(color, Vertex().color, drawn.light(), drawn.material.blend),
                          drawn.texture_at(0.5F + x, 0.5F - y));
    };
    const sf::Vertex low = corner(-0.5F, -0.5F);
    const sf::Vertex high = corner(0.5F, 0.5F);
    vertices.insert(vertices.end(), {low, corner(0.5F, -0.5F), high, low, high, corner(-0.5F, 0.5F)});
}

/// Its faces that turn to the eye if `side` is 1, and the others if it is -1.
void add_faces(const DrawnSprite& drawn, float side, std::vector<sf::Vertex>& vertices) {
    const auto& [sprite, detail, material, texels] = drawn;
    const Mesh& mesh = *material.model;
    for (std::size_t first = 0; first + 2 < mesh.size(); first += 3) {
        const std::array points{sprite.on_model(mesh[first].position),
                                sprite.on_model(mesh[first + 1].position),
                                sprite.on_model(mesh[first + 2].position)};
        Float3 normal{};
        for (std::size_t i = 0; i < 3; ++i) {
            normal[i] = (points[1][(i + 1) % 3] - points[0][(i + 1) % 3]) *
                            (points[2][(i + 2) % 3] - points[0][(i + 2) % 3]) -
                        (points[1][(i + 2) % 3] - points[0][(i + 2) % 3]) *
                            (points[2][(i + 1) % 3] - points[0][(i + 1) % 3]);
        }
        const float length = side * std::hypot(normal[0], normal[1], normal[2]);
        const float shade = material.shading == Shading::faces
                                ? face_shade({normal[0] / length, normal[1] / length, normal[2] / length})
                                : 1;
        for (std::size_t i = 0; normal[2] * side > 0 && std::isfinite(length) && i < 3; ++i) {
            const std::array uv =
                material.has_uvs() ? material.attributes->uvs[first + i] : std::array{0.5F, 0.5F};
            vertices.emplace_back(
                sf::Vector2f(points[i][0], -points[i][1]),
                premultiplied(sprite.color, mesh[first + i].color, shade * drawn.light(), material.blend),
                drawn.texture_at(uv[0], uv[1]));
        }
    }
}

} // namespace

/// What is kept from frame to frame.
class ParticleLayer::Brush {
public:
    /// `area` is what the target shows of the layer.
    void paint(Viewer& viewer, const sf::FloatRect& area, sf::RenderTarget& target, sf::RenderStates states) {
        const sf::Vector2f middle(area.left + area.width / 2, area.top + area.height / 2);
        const View view{.eye = {middle.x, -middle.y, 0},
                        .nearest = -std::numeric_limits<float>::infinity(),
                        .height = area.height};
        const DrawList& list = viewer.draw_list(
            view, area.width / area.height,
            {.features = DrawFeatures{.blends = true, .mapping = true},
             .pixels = static_cast<float>(std::max(target.getViewport(target.getView()).height, 1))});

        textures_in_use_.clear();
        for (const Material& material : list.materials()) {
            textures_in_use_.push_back(texture_for(material, viewer));
        }
        states.transform.translate(middle);
        for (const std::uint32_t index : list.order()) {
            const Sprite& sprite = list.sprites()[index];
            const Material& material = list.materials()[sprite.material];
            const sf::Texture* texture = textures_in_use_[sprite.material];
            if (states.texture != texture || states.blendMode != blend_mode(material.blend)) {
                flush(target, states);
                states.texture = texture;
                states.blendMode = blend_mode(material.blend);
            }
            const DrawnSprite drawn{sprite, material.has_details ? list.details()[index] : SpriteDetail(),
                                    material,
                                    sf::Vector2f(texture != nullptr ? texture->getSize() : sf::Vector2u())};
            if (material.model && material.two_sided) {
                add_faces(drawn, -1, vertices_);
            }
            material.model ? add_faces(drawn, 1, vertices_) : add_quad(drawn, vertices_);
        }
        flush(target, states);
    }

private:
    using TextureKey = std::tuple<std::optional<ContentHash>, std::optional<ContentHash>, Blend, bool, bool>;

    /// Null is white.
    const sf::Texture* texture_for(const Material& material, const Viewer& viewer) {
        if (!material.texture && !material.ramp) {
            return nullptr;
        }
        const TextureKey key(material.texture, material.ramp,
                             is_solid(material.blend) ? material.blend : Blend::alpha, material.smooth,
                             material.essential);
        if (const auto found = textures_.find(key); found != textures_.end()) {
            return &found->second;
        }
        std::optional<Image> image = viewer.texture(material);
        const std::optional<Image> ramp = viewer.texture(material.only(TextureMap::ramp));
        if (!image || !ramp) {
            return nullptr;
        }
        if (material.ramp) {
            apply_ramp(*ramp, *image);
        }
        if (material.blend == Blend::cutout) {
            cut_out(*image);
        }
        sf::Texture& texture = textures_[key];
        if (texture.create(image->width, image->height)) {
            texture.update(image->pixels.data());
            texture.setSmooth(material.smooth);
            texture.setRepeated(true);
        }
        return &texture;
    }

    void flush(sf::RenderTarget& target, const sf::RenderStates& states) {
        target.draw(vertices_.data(), vertices_.size(), sf::Triangles, states);
        vertices_.clear();
    }

    std::map<TextureKey, sf::Texture> textures_;
    std::vector<const sf::Texture*> textures_in_use_; ///< by material
    std::vector<sf::Vertex> vertices_;
};

ParticleLayer::ParticleLayer(Viewer& viewer) : viewer_(viewer), brush_(std::make_unique<Brush>()) {}

ParticleLayer::~ParticleLayer() = default;

void ParticleLayer::draw(sf::RenderTarget& target, sf::RenderStates states) const {
    states.transform *= getTransform();
    const sf::Transform from_clip = states.transform.getInverse() * target.getView().getInverseTransform();
    if (const sf::FloatRect area = from_clip.transformRect({-1, -1, 2, 2});
        area.width > 0 && area.height > 0) {
        brush_->paint(viewer_, area, target, states);
    }
}

} // namespace sparkwire
