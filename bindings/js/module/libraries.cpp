// What other builds take from OpenSSL, zlib, zstd, libpng and spdlog, none of which Debian has for
// WebAssembly. src/module.js supplies the functions that this calls.
#include "bindings/js/module/values.hpp"
#include "client/sources/connected_source.hpp"
#include "shared/effects/assets/image.hpp"
#include "shared/platform/content.hpp"
#include "shared/platform/warn.hpp"
#include "shared/simulation/text/wording.hpp"

#include <fmt/core.h>
#include <zlib.h>
#include <zstd.h>

#define STB_IMAGE_IMPLEMENTATION
#define STBI_ONLY_PNG
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_MAX_DIMENSIONS static_cast<int>(sparkwire::limits::image_side)
#include <stb/stb_image.h>

namespace sparkwire {

Asset make_asset(Bytes bytes) {
    Asset asset;
    const val hash = val::module_property("sha256")(view_of(bytes));
    view_of(asset.hash).call<void>("set", hash);
    asset.bytes = std::make_shared<const Bytes>(std::move(bytes));
    return asset;
}

ConnectionId random_connection() {
    std::array<ConnectionId, 1> connection{};
    val::global("crypto").call<void>("getRandomValues", view_of(connection));
    return connection[0];
}

void warn(const std::string& warning) {
    val::module_property("warn")(printable(warning));
}

Image decode_png(ByteSpan png) {
    int width = 0;
    int height = 0;
    const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
        stbi_load_from_memory(png.data(), static_cast<int>(png.size()), &width, &height, nullptr, 4),
        stbi_image_free);
    if (!pixels) {
        throw Error(fmt::format("not a usable PNG image ({})", stbi_failure_reason()));
    }
    return {static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height),
            Bytes(pixels.get(), pixels.get() + std::ptrdiff_t{4} * width * height)};
}

} // namespace sparkwire

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
uLong crc32_z(uLong before, const Bytef* bytes, z_size_t count) {
    return emscripten::val::module_property("crc32")(sparkwire::view_of(std::span(bytes, count)), before)
        .as<uLong>();
}

std::size_t ZSTD_decompress(void* out, std::size_t room, const void* in, std::size_t count) {
    const auto view = [](const void* bytes, std::size_t size) {
        return sparkwire::view_of(std::span(static_cast<const std::uint8_t*>(bytes), size));
    };
    return emscripten::val::module_property("unzstd")(view(in, count), view(out, room)).as<bool>() ? room
                                                                                                   : SIZE_MAX;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
