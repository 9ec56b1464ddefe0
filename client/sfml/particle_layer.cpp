#include "sparkwire/sfml.hpp"

#include <SFML/Graphics/RenderTarget.hpp>
#include <SFML/Graphics/Texture.hpp>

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
    return {lit(0), lit(1), lit(2), byte(blend == Blend::additive ? 0 : alpha)};
}

/// Makes each premultiplied texel wholly there or wholly absent.
void cut_out(Image& image) {
    for (auto texel = image.pixels.begin(); texel != image.pixels.end(); texel += 4) {
        const int alpha = texel[3];
        std::for_each_n(texel, 4,
                        [alpha](std::uint8_t& part) { part = alpha < 128 ? 0 : part * 255 / alpha; });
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
        const DrawList& list = viewer.draw_list(view, area.width / area.height);

        textures_in_use_.clear();
        for (const Material& material : list.materials()) {
            textures_in_use_.push_back(texture_for(material, viewer));
        }
        states.transform.translate(middle);
        states.blendMode = {sf::BlendMode::One, sf::BlendMode::OneMinusSrcAlpha};
        for (const std::uint32_t index : list.order()) {
            const Sprite& sprite = list.sprites()[index];
            if (states.texture != textures_in_use_[sprite.material]) {
                flush(target, states);
                states.texture = textures_in_use_[sprite.material];
            }
            const Material& material = list.materials()[sprite.material];
            material.model ? add_model(sprite, material) : add_quad(sprite, material, states.texture);
        }
        flush(target, states);
    }

private:
    /// Null is white.
    const sf::Texture* texture_for(const Material& material, const Viewer& viewer) {
        if (!material.texture) {
            return nullptr;
        }
        const std::tuple key(*material.texture, is_solid(material.blend) ? material.blend : Blend::alpha,
                             material.smooth, material.essential);
        if (const auto found = textures_.find(key); found != textures_.end()) {
            return &found->second;
        }
        std::optional<Image> image = viewer.texture(material);
        if (!image) {
            return nullptr;
        }
        if (material.blend == Blend::cutout) {
            cut_out(*image);
        }
        sf::Texture& texture = textures_[key];
        if (texture.create(image->width, image->height)) {
            texture.update(image->pixels.data());
            texture.setSmooth(material.smooth);
        }
        return &texture;
    }

    void add_quad(const Sprite& sprite, const Material& material, const sf::Texture* texture) {
        const sf::Vector2f size(texture != nullptr ? texture->getSize() : sf::Vector2u());
        // Filtering must stay half a texel inside a cell, or its neighbours would show.
        const auto texel = [&](std::size_t axis, float texels, float along) {
            const float extent = sprite.uv[axis + 2] * texels;
            const float kept =
                material.smooth ? std::copysign(std::max(std::abs(extent) - 1, 0.0F), extent) : extent;
            return sprite.uv[axis] * texels + extent / 2 + kept * along;
        };
        const auto corner = [&](float x, float y) {
            const Float3 point = sprite.on_quad(x, y);
            const float light = static_cast<float>(sprite.light) / Sprite::full;
            return sf::Vertex(
                {point[0], -point[1]},
                premultiplied(x < 0 ? sprite.color : sprite.end_color, Vertex().color, light, material.blend),
                {texel(0, size.x, x), texel(1, size.y, -y)});
        };
        const sf::Vertex low = corner(-0.5F, -0.5F);
        const sf::Vertex high = corner(0.5F, 0.5F);
        vertices_.insert(vertices_.end(), {low, corner(0.5F, -0.5F), high, low, high, corner(-0.5F, 0.5F)});
    }

    /// Its faces that turn to the eye.
    void add_model(const Sprite& sprite, const Material& material) {
        const Mesh& mesh = *material.model;
        for (std::size_t first = 0; first + 2 < mesh.size(); first += 3) {
            const std::array points{sprite.on_model(mesh[first].position),
                                    sprite.on_model(mesh[first + 1].position),
                                    sprite.on_model(mesh[first + 2].position)};
            Float3 normal{};
            for (std::size_t i = 0; i < 3; ++i) {
                const auto edge = [&](std::size_t to, std::size_t ahead) {
                    return points[to][(i + ahead) % 3] - points[0][(i + ahead) % 3];
                };
                normal[i] = edge(1, 1) * edge(2, 2) - edge(1, 2) * edge(2, 1);
            }
            const float length = std::hypot(normal[0], normal[1], normal[2]);
            const float shade = material.shading == Shading::faces
                                    ? face_shade({normal[0] / length, normal[1] / length, normal[2] / length})
                                    : 1;
            for (std::size_t i = 0; normal[2] > 0 && std::isfinite(length) && i < 3; ++i) {
                vertices_.emplace_back(sf::Vector2f(points[i][0], -points[i][1]),
                                       premultiplied(sprite.color, mesh[first + i].color,
                                                     shade * static_cast<float>(sprite.light) / Sprite::full,
                                                     material.blend));
            }
        }
    }

    void flush(sf::RenderTarget& target, const sf::RenderStates& states) {
        target.draw(vertices_.data(), vertices_.size(), sf::Triangles, states);
        vertices_.clear();
    }

    std::map<std::tuple<ContentHash, Blend, bool, bool>, sf::Texture> textures_;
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
