// Random scenes from the whole vocabulary of effects and commands. A feature is finished when it is made
// here.
#pragma once

#include "tests/support/dice.hpp"
#include "tests/support/playing.hpp"

namespace sparkwire::test {

/// In either format.
std::string random_effect(Dice& dice);

std::string random_pattern(Dice& dice);

/// Commands for ticks 0 to `last`, which use the effects e0 to e3.
std::string random_script(Dice& dice, Tick last);

/// With no caps.
Viewpoint random_viewpoint(Dice& dice);

Caps random_caps(Dice& dice);

} // namespace sparkwire::test
