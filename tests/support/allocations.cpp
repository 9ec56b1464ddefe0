#include "tests/support/allocations.hpp"

#include <new>

namespace sparkwire::test {
namespace {

thread_local std::size_t allocated = 0;

} // namespace

std::size_t allocations() {
    return allocated;
}

// The linker sends our own code's calls of operator new here. SPARKWIRE_SIZE_T is that type's letter in a
// mangled name.
void* real_new(std::size_t size) __asm__("__real__Znw" SPARKWIRE_SIZE_T);
void* real_array_new(std::size_t size) __asm__("__real__Zna" SPARKWIRE_SIZE_T);
void* real_aligned_new(std::size_t size,
                       std::align_val_t alignment) __asm__("__real__Znw" SPARKWIRE_SIZE_T "St11align_val_t");
void* counted_new(std::size_t size) __asm__("__wrap__Znw" SPARKWIRE_SIZE_T);
void* counted_array_new(std::size_t size) __asm__("__wrap__Zna" SPARKWIRE_SIZE_T);
void* counted_aligned_new(std::size_t size, std::align_val_t alignment) __asm__("__wrap__Znw" SPARKWIRE_SIZE_T
                                                                                "St11align_val_t");

void* counted_new(std::size_t size) {
    ++allocated;
    return real_new(size);
}

void* counted_array_new(std::size_t size) {
    ++allocated;
    return real_array_new(size);
}

void* counted_aligned_new(std::size_t size, std::align_val_t alignment) {
    ++allocated;
    return real_aligned_new(size, alignment);
}

} // namespace sparkwire::test
