#include "client/window/window.hpp"

#include "client/window/display.hpp"
#include "shared/text/error.hpp"

#include <SFML/System/Clock.hpp>
#include <SFML/Window/Event.hpp>
#include <SFML/Window/Window.hpp>

#include <algorithm>
#include <cmath>

namespace sparkwire {
namespace {

constexpr double degrees_per_pixel = 0.3;
constexpr double zoom_per_notch = 0.88;
constexpr unsigned most_frames_a_second = 240; // for when nothing waits for the screen, as when minimised

} // namespace

void Input::move(OrbitCamera& camera) const {
    camera.orbit(yaw, pitch);
    camera.zoom(zoom);
}

struct Window::State {
    sf::Window window;
    sf::Clock clock;
    std::optional<sf::Vector2i> grip; ///< where the pointer was last, while it drags

    void read(const sf::Event& event, Input& input);
};

void Window::State::read(const sf::Event& event, Input& input) {
    switch (event.type) {
    case sf::Event::MouseButtonPressed:
        grip.emplace(event.mouseButton.x, event.mouseButton.y);
        break;
    case sf::Event::MouseButtonReleased:
    case sf::Event::LostFocus:
        grip.reset();
        break;
    case sf::Event::MouseMoved:
        if (grip) {
            input.yaw -= (event.mouseMove.x - grip->x) * degrees_per_pixel;
            input.pitch += (event.mouseMove.y - grip->y) * degrees_per_pixel;
            grip.emplace(event.mouseMove.x, event.mouseMove.y);
        }
        break;
    case sf::Event::MouseWheelScrolled:
        if (event.mouseWheelScroll.wheel == sf::Mouse::VerticalWheel) {
            input.zoom *= std::pow(zoom_per_notch, event.mouseWheelScroll.delta);
        }
        break;
    case sf::Event::KeyPressed:
        input.reframe = input.reframe || event.key.code == sf::Keyboard::F;
        break;
    default:
        break;
    }
}

Window::Window(const std::string& title, unsigned width, unsigned height) {
    if (const auto problem = display_problem()) {
        throw Error(*problem + "; `sparkwire render` draws a picture without one");
    }
    state_ = std::make_unique<State>();
    sf::Window& window = state_->window;
    const sf::ContextSettings wanted(24, 0, 0, 3, 3, sf::ContextSettings::Core);
    window.create({width, height}, sf::String::fromUtf8(title.begin(), title.end()), sf::Style::Default,
                  wanted);
    const sf::ContextSettings& given = window.getSettings();
    if (std::pair(given.majorVersion, given.minorVersion) <
        std::pair(wanted.majorVersion, wanted.minorVersion)) {
        throw Error("the display's driver does not offer OpenGL 3.3");
    }
    window.setVerticalSyncEnabled(true);
    window.setFramerateLimit(most_frames_a_second);
    state_->clock.restart();
}

Window::~Window() = default;

std::optional<Input> Window::poll() {
    Input input{.elapsed = std::chrono::microseconds(state_->clock.restart().asMicroseconds())};
    for (sf::Event event{}; state_->window.pollEvent(event);) {
        if (event.type == sf::Event::Closed ||
            (event.type == sf::Event::KeyPressed && event.key.code == sf::Keyboard::Escape)) {
            return std::nullopt;
        }
        state_->read(event, input);
    }
    return input;
}

Viewport Window::viewport() const {
    const sf::Vector2i size(state_->window.getSize());
    return {.width = std::max(size.x, 1), .height = std::max(size.y, 1)};
}

void Window::present() {
    state_->window.display();
}

} // namespace sparkwire
