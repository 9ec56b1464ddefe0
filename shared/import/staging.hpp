// What a model does, as one effect: an emitter that carries its cubes, and more for its keyframes. The
// timeline, the budgets and the ways of catching up therefore know nothing of models.
#pragma once

#include "shared/import/act.hpp"
#include "shared/import/blockbench.hpp"

namespace sparkwire {

/// `act` with its animation by its whole name. Throws an Error, which names no place, if the model has none
/// that fits.
Act in_full(const Model& model, Act act);

/// Null for the rest pose. `act` must be in full.
const Model::Animation* find_animation(const Model& model, const Act& act);

/// `act` must be in full. Throws an Error if it has too many keyframes.
Imported stage(const Model& model, const Act& act);

} // namespace sparkwire
