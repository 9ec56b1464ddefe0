// What each key does. One table serves both the keyboard and the help, so that they cannot disagree.
#pragma once

#include "client/tools/input.hpp"
#include "client/tools/row.hpp"

namespace sparkwire {

class Desk;

/// Does what `key` means at this desk, if anything.
void press(Desk& desk, Key key, bool with_control);

struct HelpTopic {
    std::string title;
    std::vector<Row> rows; ///< a control, and what it does
};

/// The controls that work at this desk.
std::vector<HelpTopic> help_for(const Desk& desk);

} // namespace sparkwire
