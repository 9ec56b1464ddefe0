#include "sparkwire/opengl.hpp"

#include "client/api/viewer_parts.hpp"
#include "client/render/renderer.hpp"

namespace sparkwire {

OpenGlRenderer::OpenGlRenderer(const Viewer& viewer)
    : viewer_(viewer), renderer_(std::make_unique<Renderer>(viewer.parts_->textures)) {
    ++viewer.parts_->renderers;
}

OpenGlRenderer::~OpenGlRenderer() {
    --viewer_.parts_->renderers;
}

std::size_t OpenGlRenderer::draw(const DrawList& list, const RenderTarget& target) {
    return renderer_->draw(list, viewer_.parts_->assets, target);
}

} // namespace sparkwire
