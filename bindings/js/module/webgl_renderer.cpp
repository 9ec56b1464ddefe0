#include "bindings/js/module/webgl_renderer.hpp"

namespace sparkwire {
namespace {

HostFramebuffer* framebuffer_in_use = nullptr;

} // namespace

HostFramebuffer& host_framebuffer() {
    return *framebuffer_in_use;
}

std::size_t WebGlRenderer::draw(const val& picture, const val& target) {
    constexpr std::array hdr_names{"none", "bloom", "linear"};
    const JsValue shown(picture, "picture");
    const JsValue given(target, "target");
    const auto [x, y, width, height] = shown["viewport"].as<std::array<float, 4>>();
    const RenderTarget where{.viewport = {static_cast<int>(x), static_cast<int>(y), static_cast<int>(width),
                                          static_cast<int>(height)},
                             .framebuffer = given["framebuffer"].as<std::uint32_t>(),
                             .blocks_only_hide = shown["blocksOnlyHide"].as<bool>(),
                             .reversed_depth = shown["reversedDepth"].as<bool>(),
                             .hdr = static_cast<Hdr>(shown["hdr"].choice(hdr_names)),
                             .projection = shown["projection"].as<std::array<float, 16>>()};
    given["colorFormat"].update(framebuffer_.color_format);
    given["depthFormat"].update(framebuffer_.depth_format);
    given["multisampled"].update(framebuffer_.is_multisampled);
    framebuffer_.is_zero_to_one = where.reversed_depth;
    framebuffer_in_use = &framebuffer_;

    DrawSettings settings = read_draw_settings(shown);
    settings.features = DrawFeatures::all();
    return renderer_.draw(
        viewer_->viewer().draw_list(read_view(shown["view"]), shown["aspect"].as<float>(), settings), where);
}

} // namespace sparkwire
