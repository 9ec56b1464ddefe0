// The checks that make a compiled effect from outside safe to run.
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/timeline/compiled_effect.hpp"
#include "sparkwire/error.hpp"

namespace sparkwire {
namespace {

void require(bool holds, const char* fault) {
    if (!holds) {
        throw Error(fault);
    }
}

/// Temporaries are gone when a program ends, so results must be columns or constants.
void require_result(const Program& program, Register result) {
    require(result < program.columns + program.constants.size(), "a result is in no lasting register");
}

void require_own_column(const Part& part, Register column) {
    require(column >= part.emitter_builtins && column < part.tick.columns,
            "a value has no emitter column to go to");
}

void check_carries(const std::vector<Carry>& carries, const Program& from, const Part& to) {
    for (const Carry& carry : carries) {
        require_result(from, carry.from);
        require_own_column(to, carry.to);
    }
}

void check_tail(const Tail& tail, const Program& step) {
    require(!tail.places.empty() && tail.places.size() % 3 == 0 && tail.interval >= 1 && tail.ticks > 0 &&
                tail.material.ribbon && !tail.material.model,
            "its tail is not a ribbon of some length");
    for (const Register result : tail.places) {
        require_result(step, result);
    }
}

void check_part(const Part& part, std::size_t parameters) {
    require(part.emitter_builtins >= emitter_column::least &&
                (part.emitter_builtins <= emitter_column::count || (part.has_target() && part.is_root)) &&
                part.particle_builtins == particle_column::count,
            "it has built-in columns that this version does not know");
    validate(part.start, part.emitter_builtins, 0);
    validate(part.tick, part.emitter_builtins, 0);
    validate(part.birth, part.particle_builtins, part.tick.columns);
    validate(part.step, part.particle_builtins, part.tick.columns);
    require(part.start.columns == part.tick.columns && part.birth.columns == part.step.columns,
            "its programs disagree about their tables");
    if (part.tally) {
        validate(part.tally->program, part.particle_builtins, part.tick.columns);
        require_result(part.tally->program, part.tally->life);
        check_carries(part.tally->carries, part.tally->program, part);
    }
    for (const Intake& intake : part.intakes) {
        require(intake.parameter < parameters, "a part takes a parameter that there is not");
        require_own_column(part, intake.value);
        require_own_column(part, intake.given);
    }
    require(part.tally || !part.cap, "it has a cap but no tally");
    for (const Register result : {part.births, part.finished, part.cap.value_or(0), part.crowd, part.age}) {
        require_result(part.tick, result);
    }
    require(ends_as_number(part.step, part.fate) && !part.step.is_constant(part.fate),
            "its particles' fate is in no column or temporary");
    for (const std::optional<Register>& result : part.channels) {
        require_result(part.step, result.value_or(0));
    }
    if (part.tail) {
        check_tail(*part.tail, part.step);
    }
    require(part.life >= 1 && part.life <= part.horizon &&
                part.horizon <= limits::horizon_seconds * limits::tick_rate &&
                part.span <= limits::history_ticks / 2,
            "its horizon is out of range");
}

void check_figure(const Figure& figure, const Part& part) {
    require(figure.inputs.size() >= pose_column::count, "its figure lacks a clock");
    for (const Register input : figure.inputs) {
        require_result(part.tick, input);
    }
    for (std::size_t index = 0; index < figure.bones.size(); ++index) {
        const PosedBone& bone = figure.bones[index];
        require(!bone.parent || *bone.parent < index, "a bone comes before its parent");
        validate(bone.program, figure.inputs.size(), 0);
        for (const Register result : bone.pose) {
            require_result(bone.program, result);
        }
        require_result(bone.program, bone.is_global.value_or(0));
    }
    for (const CubeFace& cube_face : figure.cube_faces) {
        require(cube_face.bone < figure.bones.size() &&
                    (!cube_face.texture || *cube_face.texture < figure.textures.size()),
                "a face has no bone or no texture");
    }
}

} // namespace

void validate(const CompiledEffect& effect) {
    require(!effect.parts.empty() && effect.parts[0].is_root && effect.reach <= limits::reach,
            "it has no root, or its reach is out of range");
    for (const Part& part : effect.parts) {
        check_part(part, effect.parameters.size());
        require(part.shared.empty() || (effect.parts[0].figure && &part != effect.parts.data()),
                "a part reads the values of a model, and is not on one");
        check_carries(part.shared, effect.parts[0].tick, part);
        if (part.figure) {
            check_figure(*part.figure, part);
        }
    }
    std::vector<std::size_t> generations(effect.parts.size());
    for (std::size_t index = 0; index < effect.parts.size(); ++index) {
        const Part& part = effect.parts[index];
        const auto check_firing = [&](const Firing& firing, const Program& program) {
            for (const Register result : firing.position) {
                require_result(program, result);
            }
            for (std::size_t i = 0; firing.contact && i < firing.contact->size(); ++i) {
                require_result(program, (*firing.contact)[i]);
            }
            require(firing.flag < program.columns, "a firing's flag has no column");
            if (firing.sound.empty()) {
                require(firing.part > index && firing.part < effect.parts.size() &&
                            !effect.parts[firing.part].is_root && generations[index] < limits::generations,
                        "a firing is out of order");
                generations[firing.part] = std::max(generations[firing.part], generations[index] + 1);
                check_carries(firing.arguments, program, effect.parts[firing.part]);
            }
        };
        for (const Firing& firing : part.firings) {
            check_firing(firing, part.step);
        }
        for (const Firing& firing : part.emitter_firings) {
            check_firing(firing, part.tick);
        }
    }
}

} // namespace sparkwire
