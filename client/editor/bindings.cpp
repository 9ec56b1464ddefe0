#include "client/editor/bindings.hpp"

#include "client/editor/editor_state.hpp"

namespace sparkwire {
namespace {

struct Binding {
    const char* name;
    const char* meaning;
    std::vector<Key> keys; ///< none for what the mouse does, or keys that are held
    /// `which` is the key's place in `keys`.
    void (*action)(EditorState& editor, std::size_t which) = nullptr;
    bool with_control = false;
};

struct Topic {
    const char* title;
    bool (*applies)(const EditorState& editor);
    std::vector<Binding> bindings;
};

void toggle_pause(EditorState& editor, std::size_t /*which*/) {
    editor.player.set_paused(!editor.player.paused());
}

void step_tick(EditorState& editor, std::size_t forward) {
    editor.player.step(forward != 0 ? 1 : -1);
}

/// Puts away whatever is on top, or else closes the window.
void go_back(EditorState& editor, std::size_t /*which*/) {
    if (editor.shows_help) {
        editor.shows_help = false;
    } else if (editor.pick) {
        editor.pick.reset();
    } else {
        editor.close();
    }
}

const Topic browsing{
    "Effects",
    [](const EditorState& editor) { return editor.browser.has_value(); },
    {{"Left, Right",
      "the effect before, or the next",
      {Key::left, Key::right},
      [](EditorState& editor, std::size_t next) {
          editor.choose(editor.browser->workspace.browser_list().neighbour(next != 0));
      }},
     {"Space",
      "fire a burst",
      {Key::space},
      [](EditorState& editor, std::size_t) { editor.browser->fire({}); }},
     {"Enter",
      "emit continuously, or stop",
      {Key::enter},
      [](EditorState& editor, std::size_t) {
          editor.browser->set_continuous(!editor.browser->continuous());
      }},
     {"Up, Down",
      "double or halve the burst",
      {Key::down, Key::up},
      [](EditorState& editor, std::size_t larger) { editor.browser->resize_burst(larger != 0); }},
     {"G",
      "lay the ground, or take it away",
      {letter_key('G')},
      [](EditorState& editor, std::size_t) { editor.browser->set_ground(!editor.browser->has_ground()); }},
     {"N",
      "a model's next animation",
      {letter_key('N')},
      [](EditorState& editor, std::size_t) { editor.browser->workspace.animate_next(); }},
     {"Ctrl+S",
      "save the effect's file",
      {letter_key('S')},
      [](EditorState& editor, std::size_t) { editor.browser->workspace.save(); },
      true},
     {"click", "fire there, or use the chosen tool"},
     {"right click", "dig a crater"},
     {"middle click", "inspect a particle"}}};

const Topic replaying{"Replay",
                      [](const EditorState& editor) { return editor.timeline_index.has_value(); },
                      {{"Space", "pause, or play on", {Key::space}, toggle_pause},
                       {"Left, Right", "a tick back, or on", {Key::left, Key::right}, step_tick},
                       {"Page Up, Down",
                        "the marker before, or the next",
                        {Key::page_up, Key::page_down},
                        [](EditorState& editor, std::size_t next) { editor.go_to_marker(next != 0); }}}};

const Topic winding{
    "Time",
    [](const EditorState& editor) { return editor.player.winds(); },
    {{"P", "pause, or play on", {letter_key('P')}, toggle_pause},
     {"J, K", "a tick back, or on", {letter_key('J'), letter_key('K')}, step_tick},
     {"Z, X",
      "slower, or faster",
      {letter_key('Z'), letter_key('X')},
      [](EditorState& editor, std::size_t faster) {
          faster != 0 ? editor.player.speed_up() : editor.player.slow_down();
      }},
     {"Home, End",
      "the first tick, or the last",
      {Key::home, Key::end},
      [](EditorState& editor, std::size_t end) { editor.player.seek(end != 0 ? limits::last_tick : 0); }},
     {"I, O",
      "loop from here, or up to here",
      {letter_key('I'), letter_key('O')},
      [](EditorState& editor, std::size_t out) {
          out != 0 ? editor.player.loop_to_here() : editor.player.loop_from_here();
      }},
     {"L", "stop looping", {letter_key('L')}, [](EditorState& editor, std::size_t) {
          editor.player.clear_loop();
      }}}};

const Topic watching_live{
    "Time",
    [](const EditorState& editor) { return editor.player.viewer().source().link().has_value(); },
    {{"Left",
      "five seconds back",
      {Key::left},
      [](EditorState& editor, std::size_t) { editor.player.rewind(std::chrono::seconds(5)); }},
     {"End", "return to the present", {Key::end}, [](EditorState& editor, std::size_t) {
          editor.player.viewer().return_to_present();
      }}}};

const Topic inspecting{"Particles",
                       [](const EditorState& editor) { return !editor.browser; },
                       {{"click", "show the event that made a particle"}}};

const Topic looking{"Camera",
                    [](const EditorState& /*editor*/) { return true; },
                    {{"drag", "orbit; in Fly, turn; in 2D, slide"},
                     {"right drag", "slide"},
                     {"wheel", "zoom; in Fly, go forward"},
                     {"W, A, S, D, Q, E", "move; with Shift, faster"},
                     {"C",
                      "the next camera: Orbit, Fly, 2D",
                      {letter_key('C')},
                      [](EditorState& editor, std::size_t) {
                          const CameraMode mode = editor.camera_controller.mode();
                          editor.camera_controller.set_mode(mode == CameraMode::orbit ? CameraMode::fly
                                                            : mode == CameraMode::fly ? CameraMode::flat
                                                                                      : CameraMode::orbit);
                      }},
                     {"F", "frame the particles", {letter_key('F')}, [](EditorState& editor, std::size_t) {
                          editor.reframe();
                      }}}};

const Topic arranging{
    "Window",
    [](const EditorState& /*editor*/) { return true; },
    {{"F1, H",
      "this help",
      {Key::f1, letter_key('H')},
      [](EditorState& editor, std::size_t) { editor.shows_help = !editor.shows_help; }},
     {"F8, F3",
      "counts, times and the link",
      {Key::f8, Key::f3},
      [](EditorState& editor, std::size_t) { editor.shows_overlay = !editor.shows_overlay; }},
     {"Ctrl+F",
      "search the list",
      {letter_key('F')},
      [](EditorState& editor, std::size_t) { editor.wants_search = true; },
      true},
     {"Tab",
      "hide the panels, or show them",
      {Key::tab},
      [](EditorState& editor, std::size_t) { editor.shows_panels = !editor.shows_panels; }},
     {"Ctrl+click", "type a number into a slider"},
     {"Escape", "close", {Key::escape}, go_back}}};

constexpr std::array topics{&browsing,      &replaying, &inspecting, &winding,
                            &watching_live, &looking,   &arranging};

} // namespace

void press(EditorState& editor, Key key, bool with_control) {
    for (const Topic* topic : topics) {
        for (const Binding& binding : topic->bindings) {
            const auto found = std::ranges::find(binding.keys, key);
            if (found != binding.keys.end() && binding.with_control == with_control &&
                topic->applies(editor)) {
                binding.action(editor, static_cast<std::size_t>(found - binding.keys.begin()));
            }
        }
    }
}

std::vector<HelpTopic> help_for(const EditorState& editor) {
    std::vector<HelpTopic> help;
    for (const Topic* topic : topics) {
        if (topic->applies(editor)) {
            std::vector<Row>& rows = help.emplace_back(HelpTopic{topic->title}).rows;
            for (const Binding& binding : topic->bindings) {
                rows.push_back({binding.name, binding.meaning});
            }
        }
    }
    return help;
}

} // namespace sparkwire
