// What the module gives JavaScript. src/core.d.ts has the types.
//
// An exception would reach JavaScript without its message, so every function returns an `Error` in its place.
#include "bindings/js/module/webgl_renderer.hpp"

#include <emscripten/bind.h>

namespace sparkwire {
namespace {

template <class Action>
val result_or_error(const Action& action) try {
    if constexpr (std::is_void_v<decltype(action())>) {
        action();
        return val::undefined();
    } else {
        return val(action());
    }
} catch (const std::exception& error) {
    return val::global("Error").new_(std::string(error.what()));
}

template <auto method>
struct Guarded;

template <class Object, class Result, class... Arguments, Result (Object::*method)(Arguments...)>
struct Guarded<method> {
    static val call(Object& object, Arguments... arguments) {
        return result_or_error([&] { return (object.*method)(arguments...); });
    }
};

val open_browser_viewer(const val& source, const val& settings, const val& sounds) {
    return result_or_error([&] {
        return std::make_shared<BrowserViewer>(JsValue(source, "source"),
                                               read_viewer_settings({settings, "settings"}, sounds));
    });
}

val make_webgl_renderer(BrowserViewer& viewer) {
    return result_or_error([&] { return std::make_shared<WebGlRenderer>(viewer); });
}

} // namespace

EMSCRIPTEN_BINDINGS(sparkwire) {
    emscripten::function("openViewer", open_browser_viewer);
    emscripten::class_<BrowserViewer>("CoreViewer")
        .smart_ptr<std::shared_ptr<BrowserViewer>>("SharedViewer")
        .function("receive", Guarded<&BrowserViewer::receive>::call)
        .function("take", Guarded<&BrowserViewer::take>::call)
        .function("advance", Guarded<&BrowserViewer::advance>::call)
        .function("seek", Guarded<&BrowserViewer::seek>::call)
        .function("settle", Guarded<&BrowserViewer::settle>::call)
        .function("rewind", Guarded<&BrowserViewer::rewind>::call)
        .function("returnToPresent", Guarded<&BrowserViewer::return_to_present>::call)
        .function("lookFrom", Guarded<&BrowserViewer::look_from>::call)
        .function("setCaps", Guarded<&BrowserViewer::set_caps>::call)
        .function("place", Guarded<&BrowserViewer::place>::call)
        .function("play", Guarded<&BrowserViewer::play>::call)
        .function("stop", Guarded<&BrowserViewer::stop>::call)
        .function("cancel", Guarded<&BrowserViewer::cancel>::call)
        .function("drawList", Guarded<&BrowserViewer::draw_list>::call)
        .function("texture", Guarded<&BrowserViewer::texture>::call)
        .function("status", Guarded<&BrowserViewer::status>::call)
        .function("link", Guarded<&BrowserViewer::link>::call)
        .function("digest", Guarded<&BrowserViewer::digest>::call)
        .function("sight", Guarded<&BrowserViewer::sight>::call)
        .function("makeRenderer", make_webgl_renderer);
    emscripten::class_<WebGlRenderer>("CoreRenderer")
        .smart_ptr<std::shared_ptr<WebGlRenderer>>("SharedRenderer")
        .function("draw", Guarded<&WebGlRenderer::draw>::call);
}

} // namespace sparkwire
