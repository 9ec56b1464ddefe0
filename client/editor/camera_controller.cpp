#include "client/editor/camera_controller.hpp"

#include "shared/simulation/text/limits.hpp"
#include "sparkwire/projection.hpp"

#include <algorithm>
#include <cmath>

namespace sparkwire {
namespace {

constexpr double degrees_per_pixel = 0.3;
constexpr double zoom_per_notch = 0.88;
constexpr double haste = 4; // with Shift

} // namespace

CameraController::CameraController(const std::optional<Position>& target, const OrbitCamera& camera)
    : target_(target), camera_(camera) {
    camera_.target = target.value_or(camera.target);
}

void CameraController::set_mode(CameraMode mode) {
    solid_ = mode_ == CameraMode::flat ? solid_ : camera_;
    mode_ = mode;
    camera_.orthographic = mode == CameraMode::flat;
    camera_.yaw = camera_.orthographic ? 0 : solid_.yaw;
    camera_.pitch = camera_.orthographic ? 0 : solid_.pitch;
}

void CameraController::turn_round() {
    (mode_ == CameraMode::flat ? solid_ : camera_).orbit(180, 0);
}

void CameraController::reframe() {
    framing_ = Framing(target_);
    frames_ = true;
}

void CameraController::observe(const std::optional<Box>& bounds, std::chrono::duration<double> elapsed) {
    framing_.observe(bounds, elapsed);
}

void CameraController::steer(const Gesture& gesture, const std::set<Key>& held, const Viewport& picture,
                             std::chrono::duration<double> elapsed,
                             std::span<const PosedCollider> colliders) {
    drag(gesture, picture);
    walk(held, elapsed);
    if (gesture.wheel != 0) {
        const double factor = std::pow(zoom_per_notch, gesture.wheel);
        if (mode_ == CameraMode::fly) {
            move(camera_.view().back, camera_.distance * (factor - 1));
        } else {
            camera_.zoom(factor);
            hold();
        }
    }
    if (frames_) {
        framing_.steer(camera_, picture.aspect(), elapsed, colliders);
    }
}

std::optional<Position> CameraController::place() const {
    return has_travelled_ && !frames_ ? std::optional(camera_.target) : std::nullopt;
}

void CameraController::drag(const Gesture& gesture, const Viewport& picture) {
    if (!gesture.dragged) {
        return;
    }
    const View before = camera_.view();
    if (gesture.dragged != Button::left || mode_ == CameraMode::flat) {
        const double blocks_per_pixel = 2 * half_height_at(before, camera_.distance) / picture.height;
        move(before.right, -gesture.moved.x * blocks_per_pixel);
        move(before.up, gesture.moved.y * blocks_per_pixel);
        return;
    }
    camera_.orbit(-gesture.moved.x * degrees_per_pixel, gesture.moved.y * degrees_per_pixel);
    if (mode_ == CameraMode::fly) {
        move(before.back, camera_.distance);
        move(camera_.view().back, -camera_.distance);
    }
}

void CameraController::walk(const std::set<Key>& held, std::chrono::duration<double> elapsed) {
    const double stride = camera_.distance * elapsed.count() * (held.contains(Key::shift) ? haste : 1);
    const auto go = [&](char forth, char back, const std::array<float, 3>& axis) {
        if (held.contains(letter_key(forth)) != held.contains(letter_key(back))) {
            move(axis, held.contains(letter_key(forth)) ? stride : -stride);
        }
    };
    if (held.contains(Key::control)) {
        return;
    }
    const View view = camera_.view();
    const std::array<float, 3> level_back{-view.right[2], 0, view.right[0]};
    const std::array<float, 3> back = mode_ == CameraMode::fly ? view.back : level_back;
    go('D', 'A', view.right);
    go('E', 'Q', {0, 1, 0});
    go('S', 'W', mode_ == CameraMode::flat ? std::array<float, 3>{0, -1, 0} : back);
}

void CameraController::move(const std::array<float, 3>& axis, double blocks) {
    for (std::size_t i = 0; i < 3; ++i) {
        camera_.target[i] =
            std::clamp(camera_.target[i] + axis[i] * blocks, -limits::coordinate, limits::coordinate);
    }
    has_travelled_ = true;
    hold();
}

} // namespace sparkwire
