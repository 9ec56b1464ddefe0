// WebGL maps no buffers, so what is written goes through memory of our own. It is always a whole buffer.
#include "sparkwire/basics.hpp"

#include <epoxy/gl.h>

namespace {

sparkwire::Bytes mapped_bytes; ///< it only grows
GLsizeiptr mapped_length = 0;

} // namespace

void* glMapBufferRange(GLenum /*target*/, GLintptr /*offset*/, GLsizeiptr length, GLbitfield /*access*/) {
    mapped_length = length;
    if (length > std::ssize(mapped_bytes)) {
        mapped_bytes = sparkwire::Bytes(static_cast<std::size_t>(length + length / 2));
    }
    return mapped_bytes.data();
}

GLboolean glUnmapBuffer(GLenum target) {
    glBufferSubData(target, 0, mapped_length, mapped_bytes.data());
    return GL_TRUE;
}
