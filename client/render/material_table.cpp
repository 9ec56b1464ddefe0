#include "client/render/material_table.hpp"

#include <epoxy/gl.h>

namespace sparkwire {

static_assert(blend_count == 7, "the shaders name blends by number");

MaterialTable::Record MaterialTable::record_of(const Material& material, const Atlas& atlas) {
    const auto texel = [](auto... numbers) { return Texel{static_cast<float>(numbers)...}; };
    const auto region = [&](const Atlas::Region& of) { return texel(of.x, of.y, of.width, of.height); };
    // One that has yet to arrive has no size, and is done without.
    const auto map = [&](const std::optional<ContentHash>& hash, TextureMap which) {
        return hash ? region(atlas.find(material.only(which)).value_or(Atlas::Region())) : Texel();
    };
    const auto color = [&](const Tint& tint) {
        return texel(tint[0] / 255.0, tint[1] / 255.0, tint[2] / 255.0, tint[3] / 255.0);
    };
    const bool has_normals = material.attributes && !material.attributes->normals.empty();
    return {region(atlas.region(material)),
            texel(material.blend, material.smooth, material.shading == Shading::faces, material.shadows),
            texel(material.softness, material.has_details, material.distortion, material.decal_angle),
            map(material.mask, TextureMap::mask),
            map(material.ramp, TextureMap::ramp),
            map(material.normal_map, TextureMap::normals),
            color(material.edge.color),
            color(material.rim.color),
            texel(material.rim.alpha[0], material.rim.alpha[1], material.rim.power, material.edge.width),
            texel(material.edge.emissive, material.has_uvs(), has_normals, material.ribbon)};
}

void MaterialTable::bind(std::span<const Material> materials, const Atlas& atlas) {
    const std::size_t rows = materials.size() / records_in_row + 1;
    records_.resize(rows * records_in_row);
    std::ranges::transform(materials, records_.begin(),
                           [&](const Material& material) { return record_of(material, atlas); });
    glBindTexture(GL_TEXTURE_2D, texture_.name());
    gl::set_filters(GL_NEAREST, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA32F, records_in_row * Record().size(), static_cast<GLsizei>(rows),
                 0, GL_RGBA, GL_FLOAT, records_.data());
}

} // namespace sparkwire
