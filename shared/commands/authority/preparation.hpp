// Does the slow part of a command on another thread, so that no tick waits for it: compiling a model for its
// first play, or reading a collider's file.
//
// It works on a copy of the catalogue, and only fills the original's caches. So the timeline is the same
// whether or not it has run.
#pragma once

#include "shared/commands/command.hpp"
#include "shared/effects/catalogue/catalogue.hpp"

namespace sparkwire {

struct Preparation {
    /// For any thread. A fault is left for the command itself to report.
    void run();

    std::variant<EmitCommand, Json> subject; ///< a model's play, or the name of a mesh's file
    Catalogue catalogue;
    bool has_succeeded = false;
};

} // namespace sparkwire
