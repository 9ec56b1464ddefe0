// Reads a Wavefront file with tinyobjloader. That library reads "nan" or a missing number as 0, and reports
// no line numbers, so it is given one checked line at a time.
//
// Release 0.1 took some faulty files for particles, and those must still load: with a zero byte, a face of
// too few or too many corners, or a uv or a normal that is missing.
#include "shared/effects/meshes/mesh_files.hpp"
#include "shared/effects/meshes/polygon.hpp"
#include "shared/simulation/text/bytes.hpp"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/text/number.hpp"
#include "shared/simulation/text/wording.hpp"

#include <fmt/core.h>

// With no name, the library's namespace is private to this file, and cannot clash with a game's own copy.
#define tinyobj
#define TINYOBJLOADER_IMPLEMENTATION
#define TINYOBJLOADER_USE_DOUBLE
#include <tiny_obj_loader.h>

#include <istream>

namespace sparkwire {
namespace {

bool is_obj_space(char letter) {
    return letter == ' ' || letter == '\t';
}

std::string_view without_obj_spaces(std::string_view text) {
    while (!text.empty() && is_obj_space(text.front())) {
        text.remove_prefix(1);
    }
    while (!text.empty() && is_obj_space(text.back())) {
        text.remove_suffix(1);
    }
    return text;
}

/// Empty at the end of the line.
std::string_view take_obj_word(std::string_view& rest) {
    rest = without_obj_spaces(rest);
    const std::string_view word(rest.begin(), std::ranges::find_if(rest, is_obj_space));
    rest.remove_prefix(word.size());
    return word;
}

/// Checks its position, and returns the colour that may follow that.
Tint check_obj_vertex(std::string_view rest) {
    for (int axis = 0; axis < 3; ++axis) {
        if (const std::string_view word = take_obj_word(rest); !parse_number<double>(word)) {
            throw Error(word.empty() ? "a vertex needs three numbers"
                                     : quote(word) + " is not a finite number");
        }
    }
    Tint color = Vertex().color;
    for (std::size_t i = 0; i < 3; ++i) {
        const std::optional<float> share = parse_number<float>(take_obj_word(rest));
        if (!share) {
            return Vertex().color;
        }
        color[i] = color_byte(*share);
    }
    return color;
}

void check_obj_face(std::string_view rest, std::size_t vertices) {
    for (std::string_view word = take_obj_word(rest); !word.empty(); word = take_obj_word(rest)) {
        const std::int64_t number = parse_number<std::int32_t>(word.substr(0, word.find('/'))).value_or(0);
        if (number == 0 || static_cast<std::size_t>(std::abs(number)) > vertices) {
            throw Error(
                fmt::format("there is no vertex {} among the {} before this line", quote(word), vertices));
        }
    }
}

bool is_obj_geometry(std::string_view line) {
    const std::string_view kind = take_obj_word(line);
    return kind == "v" || kind == "f" || kind == "vt" || kind == "vn";
}

/// The lines of geometry and materials.
class ObjLines : public std::streambuf {
public:
    ObjLines(std::string_view text, const MeshCollector& mesh) : rest_(without_mark(text)), mesh_(mesh) {}

    /// Of the latest line.
    [[nodiscard]] unsigned number() const { return number_; }

    /// Of the latest vertex.
    [[nodiscard]] const Tint& color() const { return color_; }

private:
    int_type underflow() override {
        while (!rest_.empty()) {
            take_line();
            std::string_view words = std::string_view(line_).substr(0, line_.find('#'));
            const std::string_view kind = take_obj_word(words);
            if (kind == "v") {
                color_ = check_obj_vertex(words);
            } else if (kind == "f") {
                check_obj_face(words, mesh_.vertex_count());
            } else if (kind != "usemtl" && !(mesh_.is_for_particles() && is_obj_geometry(kind))) {
                continue;
            }
            if (kind != "usemtl") { // a material's name may have a # in it
                line_.resize(std::min(line_.size(), line_.find('#')));
            }
            line_ += " \n";
            setg(line_.data(), line_.data(), line_.data() + line_.size());
            return traits_type::to_int_type(line_[0]);
        }
        return traits_type::eof();
    }

    /// A line of geometry that ends in a backslash goes on in the next, unless it has a comment.
    void take_line() {
        line_.clear();
        for (bool goes_on = true; goes_on;) {
            const std::string_view part(rest_.begin(), std::ranges::find_if(rest_, [](char letter) {
                                            return letter == '\n' || letter == '\r';
                                        }));
            rest_.remove_prefix(part.size());
            rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : rest_.empty() ? 0 : 1);
            ++number_;
            goes_on = part.ends_with('\\') && part.find('#') == std::string_view::npos &&
                      (!line_.empty() || is_obj_geometry(part));
            line_.append(part.substr(0, part.size() - (goes_on ? 1 : 0))).append(goes_on ? " " : "");
        }
        if (!mesh_.is_for_particles() && line_.find('\0') != std::string::npos) {
            throw Error("this is not text in UTF-8");
        }
    }

    std::string_view rest_;
    const MeshCollector& mesh_;
    std::string line_;
    Tint color_{};
    unsigned number_ = 0;
};

/// An index counts from 1, or back from the latest item.
std::optional<std::uint32_t> obj_index(std::int64_t number, std::size_t items) {
    const auto index =
        static_cast<std::uint64_t>(number > 0 ? number - 1 : static_cast<std::int64_t>(items) + number);
    return index < items ? std::optional(static_cast<std::uint32_t>(index)) : std::nullopt;
}

struct ObjReading {
    MeshCollector& mesh;
    ObjLines lines;
    std::vector<std::array<float, 2>> uvs;
    std::vector<Double3> normals;

    static ObjReading& of(void* context) { return *static_cast<ObjReading*>(context); }

    void add_face(std::span<const tinyobj::index_t> indices) {
        const bool is_strict = !mesh.is_for_particles();
        std::vector<MeshCorner> corners;
        corners.reserve(indices.size());
        for (const tinyobj::index_t& index : indices) {
            const auto vertex = obj_index(index.vertex_index, mesh.vertex_count());
            const auto uv = obj_index(index.texcoord_index, uvs.size());
            const auto normal = obj_index(index.normal_index, normals.size());
            if (vertex) {
                corners.push_back({*vertex, uv ? std::optional(uvs[*uv]) : std::nullopt,
                                   normal ? std::optional(normals[*normal]) : std::nullopt});
            } else if (is_strict) {
                throw Error("a corner of a face must be v, v/t, v//n or v/t/n");
            }
        }
        if (is_strict && (corners.size() < 3 || corners.size() > limits::polygon_corners)) {
            throw Error(fmt::format("a face must have from 3 to {} corners, not {}", limits::polygon_corners,
                                    corners.size()));
        }
        add_polygon(std::move(corners), mesh);
    }
};

} // namespace

void read_obj_triangles(ByteSpan content, const Location& file, const ReadBeside& /*read_beside*/,
                        MeshCollector& mesh) {
    tinyobj::callback_t callbacks;
    callbacks.vertex_cb = [](void* context, double x, double y, double z, double /*weight*/) {
        ObjReading::of(context).mesh.add_vertex({x, y, z}, ObjReading::of(context).lines.color());
    };
    callbacks.texcoord_cb = [](void* context, double u, double v, double /*w*/) { // v counts from the bottom
        ObjReading::of(context).uvs.push_back({static_cast<float>(u), static_cast<float>(1 - v)});
    };
    callbacks.normal_cb = [](void* context, double x, double y, double z) {
        ObjReading::of(context).normals.push_back({x, y, z});
    };
    callbacks.index_cb = [](void* context, tinyobj::index_t* indices, int count) {
        ObjReading::of(context).add_face({indices, static_cast<std::size_t>(count)});
    };
    callbacks.usemtl_cb = [](void* context, const char* name, int /*number*/) {
        ObjReading::of(context).mesh.use_material(std::string(without_obj_spaces(name)));
    };
    ObjReading reading{mesh, {as_text(content), mesh}};
    std::istream stream(&reading.lines);
    stream.exceptions(std::ios::badbit); // lets an Error through
    try {
        tinyobj::LoadObjWithCallback(stream, callbacks, &reading);
    } catch (const Error& error) {
        throw Error({file.file, reading.lines.number()}, error.what());
    }
}

} // namespace sparkwire
