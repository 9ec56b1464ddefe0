#include "client/tools/bindings.hpp"

#include "client/tools/desk.hpp"

namespace sparkwire {
namespace {

struct Binding {
    const char* name;
    const char* meaning;
    std::vector<Key> keys; ///< none for what the mouse does, or keys that are held
    /// `which` is the key's place in `keys`.
    void (*action)(Desk& desk, std::size_t which) = nullptr;
    bool with_control = false;
};

struct Topic {
    const char* title;
    bool (*applies)(const Desk& desk);
    std::vector<Binding> bindings;
};

void toggle_pause(Desk& desk, std::size_t /*which*/) {
    desk.player.set_paused(!desk.player.paused());
}

void step_tick(Desk& desk, std::size_t forward) {
    desk.player.step(forward != 0 ? 1 : -1);
}

/// Puts away whatever is on top, or else closes the window.
void dismiss(Desk& desk, std::size_t /*which*/) {
    if (desk.shows_help) {
        desk.shows_help = false;
    } else if (desk.pick) {
        desk.pick.reset();
    } else {
        desk.close();
    }
}

const Topic browsing{
    "Effects",
    [](const Desk& desk) { return desk.browser.has_value(); },
    {{"Left, Right",
      "the effect before, or the next",
      {Key::left, Key::right},
      [](Desk& desk, std::size_t next) {
          desk.choose(desk.browser->workshop.showcase().neighbour(next != 0));
      }},
     {"Space", "fire a burst", {Key::space}, [](Desk& desk, std::size_t) { desk.browser->fire({}); }},
     {"Enter",
      "emit continuously, or stop",
      {Key::enter},
      [](Desk& desk, std::size_t) { desk.browser->set_continuous(!desk.browser->continuous()); }},
     {"Up, Down",
      "double or halve the burst",
      {Key::down, Key::up},
      [](Desk& desk, std::size_t larger) { desk.browser->resize_burst(larger != 0); }},
     {"G",
      "lay the ground, or take it away",
      {letter_key('G')},
      [](Desk& desk, std::size_t) { desk.browser->set_ground(!desk.browser->has_ground()); }},
     {"N",
      "a model's next animation",
      {letter_key('N')},
      [](Desk& desk, std::size_t) { desk.browser->workshop.animate_next(); }},
     {"Ctrl+S",
      "save the effect's file",
      {letter_key('S')},
      [](Desk& desk, std::size_t) { desk.browser->workshop.save(); },
      true},
     {"click", "fire there, or use the chosen tool"},
     {"right click", "dig a crater"},
     {"middle click", "inspect a particle"}}};

const Topic replaying{"Replay",
                      [](const Desk& desk) { return desk.chronicle.has_value(); },
                      {{"Space", "pause, or play on", {Key::space}, toggle_pause},
                       {"Left, Right", "a tick back, or on", {Key::left, Key::right}, step_tick},
                       {"Page Up, Down",
                        "the marker before, or the next",
                        {Key::page_up, Key::page_down},
                        [](Desk& desk, std::size_t next) { desk.go_to_marker(next != 0); }}}};

const Topic winding{
    "Time",
    [](const Desk& desk) { return desk.player.winds(); },
    {{"P", "pause, or play on", {letter_key('P')}, toggle_pause},
     {"J, K", "a tick back, or on", {letter_key('J'), letter_key('K')}, step_tick},
     {"Z, X",
      "slower, or faster",
      {letter_key('Z'), letter_key('X')},
      [](Desk& desk, std::size_t faster) { faster != 0 ? desk.player.speed_up() : desk.player.slow_down(); }},
     {"Home, End",
      "the first tick, or the last",
      {Key::home, Key::end},
      [](Desk& desk, std::size_t end) { desk.player.seek(end != 0 ? limits::last_tick : 0); }},
     {"I, O",
      "loop from here, or up to here",
      {letter_key('I'), letter_key('O')},
      [](Desk& desk, std::size_t out) {
          out != 0 ? desk.player.loop_to_here() : desk.player.loop_from_here();
      }},
     {"L", "stop looping", {letter_key('L')}, [](Desk& desk, std::size_t) { desk.player.clear_loop(); }}}};

const Topic inspecting{"Particles",
                       [](const Desk& desk) { return !desk.browser; },
                       {{"click", "show the event that made a particle"}}};

const Topic looking{
    "Camera",
    [](const Desk& /*desk*/) { return true; },
    {{"drag", "orbit; in Fly, turn; in 2D, slide"},
     {"right drag", "slide"},
     {"wheel", "zoom; in Fly, go forward"},
     {"W, A, S, D, Q, E", "move; with Shift, faster"},
     {"C",
      "the next camera: Orbit, Fly, 2D",
      {letter_key('C')},
      [](Desk& desk, std::size_t) {
          const CameraMode mode = desk.pilot.mode();
          desk.pilot.set_mode(mode == CameraMode::orbit ? CameraMode::fly
                              : mode == CameraMode::fly ? CameraMode::flat
                                                        : CameraMode::orbit);
      }},
     {"F", "frame the particles", {letter_key('F')}, [](Desk& desk, std::size_t) { desk.reframe(); }}}};

const Topic arranging{"Window",
                      [](const Desk& /*desk*/) { return true; },
                      {{"F1, H",
                        "this help",
                        {Key::f1, letter_key('H')},
                        [](Desk& desk, std::size_t) { desk.shows_help = !desk.shows_help; }},
                       {"F8, F3",
                        "counts, times and the link",
                        {Key::f8, Key::f3},
                        [](Desk& desk, std::size_t) { desk.shows_overlay = !desk.shows_overlay; }},
                       {"Ctrl+F",
                        "search the list",
                        {letter_key('F')},
                        [](Desk& desk, std::size_t) { desk.wants_search = true; },
                        true},
                       {"Tab",
                        "hide the panels, or show them",
                        {Key::tab},
                        [](Desk& desk, std::size_t) { desk.shows_panels = !desk.shows_panels; }},
                       {"Ctrl+click", "type a number into a slider"},
                       {"Escape", "close", {Key::escape}, dismiss}}};

constexpr std::array topics{&browsing, &replaying, &inspecting, &winding, &looking, &arranging};

} // namespace

void press(Desk& desk, Key key, bool with_control) {
    for (const Topic* topic : topics) {
        for (const Binding& binding : topic->bindings) {
            const auto found = std::ranges::find(binding.keys, key);
            if (found != binding.keys.end() && binding.with_control == with_control && topic->applies(desk)) {
                binding.action(desk, static_cast<std::size_t>(found - binding.keys.begin()));
            }
        }
    }
}

std::vector<HelpTopic> help_for(const Desk& desk) {
    std::vector<HelpTopic> help;
    for (const Topic* topic : topics) {
        if (topic->applies(desk)) {
            std::vector<Row>& rows = help.emplace_back(HelpTopic{topic->title}).rows;
            for (const Binding& binding : topic->bindings) {
                rows.push_back({binding.name, binding.meaning});
            }
        }
    }
    return help;
}

} // namespace sparkwire
