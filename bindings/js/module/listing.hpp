#pragma once

#include "bindings/js/module/values.hpp"

namespace sparkwire {

/// As `DrawList` in src/types.d.ts. Its typed arrays are views of the list's own.
val list_object(const DrawList& list);

} // namespace sparkwire
