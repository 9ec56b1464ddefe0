// The panels of `sparkwire view`. They show a desk and call its functions, and decide nothing themselves.
#pragma once

#include "client/draw/list_maker.hpp"
#include "client/tools/desk.hpp"

namespace sparkwire {

struct Area;

/// What panels keep between frames.
struct PanelMemory {
    std::string search;
    std::string copy_name;
    Specimen scrolled_to;
    int events_passed = 0;
};

/// Each of these two is for use between `Gui::begin` and `Gui::end`.
Sharing share_window(const Desk& desk);
void show_panels(Desk& desk, PanelMemory& memory, const DrawStatistics& drawn);

void show_showcase(Desk& desk, Browser& browser, PanelMemory& memory, const Area& area);
void show_tuning(Workshop& workshop, PanelMemory& memory, const Area& area);
void show_transport(Desk& desk, const Area& area);
void show_events(Desk& desk, Chronicle& chronicle, PanelMemory& memory, const Area& area);
void show_overlay(Desk& desk, const DrawStatistics& drawn, const Area& area);

} // namespace sparkwire
