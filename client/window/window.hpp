// An SFML window with an OpenGL 3.3 context, and what its mouse and keyboard ask for.
#pragma once

#include "client/draw/camera.hpp"
#include "client/render/viewport.hpp"

#include <chrono>
#include <memory>
#include <optional>
#include <string>

namespace sparkwire {

/// What happened since the frame before.
struct Input {
    std::chrono::duration<double> elapsed{};
    double yaw = 0;       ///< degrees of orbit
    double pitch = 0;     ///< degrees of orbit
    double zoom = 1;      ///< multiplies the camera's distance
    bool reframe = false; ///< the user wants the automatic framing back

    /// Orbits and zooms `camera`.
    void move(OrbitCamera& camera) const;
};

/// Its context is current on this thread for as long as it lives.
class Window {
public:
    /// Throws an Error if there is no display, or if it lacks OpenGL 3.3.
    Window(const std::string& title, unsigned width, unsigned height);
    ~Window();

    /// Begins a frame. Nothing once the user has closed the window or pressed Escape.
    std::optional<Input> poll();

    /// The whole window, at its present size.
    [[nodiscard]] Viewport viewport() const;

    /// Shows what has been drawn, and waits for the screen.
    void present();

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace sparkwire
