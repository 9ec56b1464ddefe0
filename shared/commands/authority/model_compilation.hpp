// Compiles what a model's first play needs on another thread, so that no tick waits for it.
//
// It works on a copy of the catalogue, and only fills the original's caches. So the timeline is the same
// whether or not it has run.
#pragma once

#include "shared/commands/command.hpp"
#include "shared/effects/catalogue/catalogue.hpp"

namespace sparkwire {

struct ModelCompilation {
    /// For any thread. A fault is left for the command itself to report.
    void run();

    EmitCommand command;
    Catalogue catalogue;
    bool has_succeeded = false;
};

} // namespace sparkwire
