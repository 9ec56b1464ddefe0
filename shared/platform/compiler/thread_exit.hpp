// Makes `thread_local` objects with destructors safe under MinGW's GCC. One source file must include it.
//
// When a thread ends, one callback frees those objects' memory, and another runs their destructors. The two
// run in the order in which the program first needed them, which is normally the wrong one (GCC's bug 83562).
// So this needs the second before anything can need the first.
#pragma once

#if defined(__MINGW32__) && !defined(__clang__)

#include <cxxabi.h>

namespace sparkwire {

[[gnu::constructor(101)]] static void destroy_thread_locals_first() {
    static char in_this_module;
    abi::__cxa_thread_atexit([](void* /*nothing*/) {}, nullptr, &in_this_module);
}

} // namespace sparkwire

#endif
