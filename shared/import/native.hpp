// Our own format. docs/effects.md describes it.
#pragma once

#include "shared/import/imported.hpp"

namespace sparkwire {

/// Whether a file among others was meant as an effect, even if it is a faulty one.
bool is_native_effect(const Json& json);

/// Throws an Error that names the place and the cause.
Imported import_native(const Json& json, Library& library);

} // namespace sparkwire
