// The camera, as a hand moves it. It frames the particles by itself until the user chooses a place.
#pragma once

#include "client/editor/mouse.hpp"
#include "client/view/draw/framing.hpp"
#include "sparkwire/opengl.hpp"

namespace sparkwire {

enum class CameraMode : std::uint8_t {
    orbit, ///< dragging circles the target
    fly,   ///< dragging turns the eye where it is
    flat,  ///< along -z without perspective, as a 2D game looks; dragging slides the picture
};

class CameraController {
public:
    /// Framing keeps `target` in the middle, if there is one.
    explicit CameraController(const std::optional<Position>& target, const OrbitCamera& camera = {});

    void set_mode(CameraMode mode);
    void turn_round();

    /// Frames what is observed from now on.
    void reframe();

    /// Stays where it is until it is told to frame again.
    void hold() { frames_ = false; }

    /// As `Framing::observe`.
    void observe(const std::optional<Box>& bounds, std::chrono::duration<double> elapsed);

    /// Call once a frame. W, A, S, D, Q and E move it while they are `held`.
    void steer(const Gesture& gesture, const std::set<Key>& held, const Viewport& picture,
               std::chrono::duration<double> elapsed, std::span<const PosedCollider> colliders = {});

    [[nodiscard]] CameraMode mode() const { return mode_; }
    [[nodiscard]] bool frames() const { return frames_; }
    [[nodiscard]] const OrbitCamera& camera() const { return camera_; }

    /// Where the user has taken the viewer; nothing while the camera frames by itself.
    [[nodiscard]] std::optional<Position> place() const;

private:
    void drag(const Gesture& gesture, const Viewport& picture);
    void walk(const std::set<Key>& held, std::chrono::duration<double> elapsed);
    void move(const std::array<float, 3>& axis, double blocks);

    std::optional<Position> target_;
    OrbitCamera camera_;
    OrbitCamera solid_; ///< as it was before it went flat
    Framing framing_{target_};
    CameraMode mode_ = CameraMode::orbit;
    bool frames_ = true;
    bool has_travelled_ = false;
};

} // namespace sparkwire
