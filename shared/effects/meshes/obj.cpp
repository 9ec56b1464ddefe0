// Reads a Wavefront file with tinyobjloader. That library reads "nan" or a missing number as 0, and reports
// no line numbers, so it is given one checked line at a time.
#include "shared/effects/meshes/mesh_files.hpp"
#include "shared/effects/meshes/polygon.hpp"
#include "shared/simulation/text/bytes.hpp"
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

void check_obj_vertex(std::string_view rest) {
    for (int axis = 0; axis < 3; ++axis) {
        if (const std::string_view word = take_obj_word(rest); !parse_number<double>(word)) {
            throw Error(word.empty() ? "a vertex needs three numbers"
                                     : quote(word) + " is not a finite number");
        }
    }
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

/// The lines of vertices, faces and materials.
class ObjLines : public std::streambuf {
public:
    ObjLines(std::string_view text, const MeshBuilder& builder)
        : rest_(without_mark(text)), builder_(builder) {}

    /// Of the latest line.
    [[nodiscard]] unsigned number() const { return number_; }

private:
    int_type underflow() override {
        while (!rest_.empty()) {
            take_line();
            std::string_view words = std::string_view(line_).substr(0, line_.find('#'));
            const std::string_view kind = take_obj_word(words);
            if (kind == "v") {
                check_obj_vertex(words);
            } else if (kind == "f") {
                check_obj_face(words, builder_.vertex_count());
            } else if (kind != "usemtl") {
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

    /// One that ends in a backslash goes on in the next, unless it is a comment.
    void take_line() {
        line_.clear();
        for (bool goes_on = true; goes_on;) {
            const std::string_view part(rest_.begin(), std::ranges::find_if(rest_, [](char letter) {
                                            return letter == '\n' || letter == '\r';
                                        }));
            rest_.remove_prefix(part.size());
            rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : rest_.empty() ? 0 : 1);
            ++number_;
            goes_on = part.ends_with('\\') && part.find('#') == std::string_view::npos;
            line_.append(part.substr(0, part.size() - (goes_on ? 1 : 0))).append(goes_on ? " " : "");
        }
        if (line_.find('\0') != std::string::npos) {
            throw Error("this is not text in UTF-8");
        }
    }

    std::string_view rest_;
    const MeshBuilder& builder_;
    std::string line_;
    unsigned number_ = 0;
};

void add_obj_face(void* context, tinyobj::index_t* indices, int count) {
    MeshBuilder& builder = *static_cast<MeshBuilder*>(context);
    std::vector<std::uint32_t> corners(static_cast<std::size_t>(count));
    for (std::size_t i = 0; i < corners.size(); ++i) {
        const int number = indices[i].vertex_index; // from 1, or back from the latest vertex
        corners[i] = static_cast<std::uint32_t>(
            number > 0 ? number - 1 : static_cast<int>(builder.vertex_count()) + number);
        if (corners[i] >= builder.vertex_count()) {
            throw Error("a corner of a face must be v, v/t, v//n or v/t/n");
        }
    }
    add_polygon(std::move(corners), builder);
}

} // namespace

TriangleMesh read_obj_triangles(ByteSpan content, const Location& file, const ReadBeside& /*read_beside*/) {
    tinyobj::callback_t callbacks;
    callbacks.vertex_cb = [](void* builder, double x, double y, double z, double /*weight*/) {
        static_cast<MeshBuilder*>(builder)->add_vertex({x, y, z});
    };
    callbacks.index_cb = add_obj_face;
    callbacks.usemtl_cb = [](void* builder, const char* name, int /*number*/) {
        static_cast<MeshBuilder*>(builder)->use_material(std::string(without_obj_spaces(name)));
    };
    MeshBuilder builder;
    ObjLines lines(as_text(content), builder);
    std::istream stream(&lines);
    stream.exceptions(std::ios::badbit); // lets an Error through
    try {
        tinyobj::LoadObjWithCallback(stream, callbacks, &builder);
    } catch (const Error& error) {
        throw Error({file.file, lines.number()}, error.what());
    }
    return builder.take();
}

} // namespace sparkwire
