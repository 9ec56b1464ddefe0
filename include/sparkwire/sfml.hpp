// Particles for a 2D game, drawn by SFML itself under an ordinary sf::View.
#pragma once

#include "sparkwire/viewer.hpp"

#include <SFML/Graphics/Drawable.hpp>
#include <SFML/Graphics/Transformable.hpp>

namespace sparkwire {

/// The moment that a viewer has reached, seen along -z without perspective. The world's (x, y) is the layer's
/// (x, -y), so up is still up, and a block is one unit until the layer is scaled. It has no depth, lights or
/// shaders; docs/guides/draw-particles.md lists what that leaves out.
class ParticleLayer : public sf::Drawable, public sf::Transformable {
public:
    /// `viewer` must outlive it.
    explicit ParticleLayer(Viewer& viewer);
    ParticleLayer(const ParticleLayer&) = delete;
    ParticleLayer& operator=(const ParticleLayer&) = delete;
    ~ParticleLayer() override;

private:
    class Brush;

    void draw(sf::RenderTarget& target, sf::RenderStates states) const override;

    Viewer& viewer_;
    std::unique_ptr<Brush> brush_;
};

} // namespace sparkwire
