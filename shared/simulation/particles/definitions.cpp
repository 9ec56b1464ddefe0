#include "shared/simulation/particles/definitions.hpp"

#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/text/wording.hpp"
#include "shared/simulation/timeline/footprint.hpp"
#include "sparkwire/error.hpp"

namespace sparkwire {

namespace {

std::size_t bytes_in(const Program& program) {
    return program.constants.size() * sizeof(std::uint32_t) + program.code.size() * sizeof(Instruction) +
           program.lookup_table.size() * sizeof(LookupRow);
}

std::size_t bytes_in(const Material& material) {
    const MeshAttributes* more = material.attributes.get();
    return (material.model ? material.model->size() * sizeof(Vertex) : 0) +
           (more != nullptr ? (2 * more->uvs.size() + 3 * more->normals.size()) * sizeof(float) : 0);
}

std::size_t bytes_in(const Part& part) {
    std::size_t bytes =
        sizeof(Part) + 2 * limits::name_bytes + bytes_in(part.start) + bytes_in(part.tick) +
        bytes_in(part.birth) + bytes_in(part.step) + part.intakes.size() * sizeof(Intake) +
        part.shared.size() * sizeof(Carry) + bytes_in(part.material) +
        (part.tail ? bytes_in(part.tail->material) + part.tail->places.size() * sizeof(Register) : 0);
    if (part.tally) {
        bytes += bytes_in(part.tally->program) + part.tally->carries.size() * sizeof(Carry);
    }
    for (const auto* firings : {&part.firings, &part.emitter_firings}) {
        for (const Firing& firing : *firings) {
            bytes += sizeof(Firing) + firing.arguments.size() * sizeof(Carry) + firing.sound.size();
        }
    }
    if (part.figure) {
        bytes += part.figure->inputs.size() * sizeof(Register) +
                 part.figure->cube_faces.size() * sizeof(CubeFace) +
                 part.figure->textures.size() * sizeof(ContentHash);
        for (const PosedBone& bone : part.figure->bones) {
            bytes += sizeof(PosedBone) + bytes_in(bone.program);
        }
    }
    return bytes;
}

std::size_t bytes_in(const Routines& routines) {
    std::size_t bytes = sizeof(Routines) + routines.start.bytes() + routines.tick.bytes() +
                        routines.birth.bytes() + routines.step.bytes() + routines.tally.bytes() +
                        bytes_in(routines.step_programs.motion) + bytes_in(routines.step_programs.looks);
    for (const Routine& bone : routines.bones) {
        bytes += sizeof(Routine) + bone.bytes();
    }
    return bytes;
}

/// Those that the simulation sets in each tick. With a target, also those that `tick` works out afresh: they
/// would show a viewer that joins the audience where the target was before that.
ColumnSet unsaved_columns(const Part& part) {
    ColumnSet unsaved;
    for (Register column = emitter_column::origin; column < part.emitter_builtins; ++column) {
        unsaved.set(column);
    }
    ColumnSet is_read;
    for (std::size_t i = 0; part.has_target() && i < part.tick.code.size(); ++i) {
        const Instruction& line = part.tick.code[i];
        for (const Register operand : {line.a, line.b, line.c}) {
            if (operand < part.tick.columns) {
                is_read.set(operand);
            }
        }
        if (line.result < part.tick.columns && !is_read[line.result]) {
            unsaved.set(line.result);
        }
    }
    return unsaved;
}

void require_parameter(const Argument& argument, const CompiledEffect& effect) {
    if (argument.parameter >= effect.parameters.size()) {
        throw Error("an event sets a parameter that its effect does not have");
    }
}

/// Particles of any other effect take their parameters as fixed.
void require_adjustable(const CompiledEffect& effect) {
    if (effect.adjustable.empty()) {
        throw Error("a parameter is set on an emitter whose effect cannot be adjusted");
    }
}

template <class Given>
void require_fit(const Given& entry, const CompiledEffect& effect) {
    for (const Argument& argument : entry.arguments) {
        require_parameter(argument, effect);
    }
    if (entry.extent && (entry.extent->horizon == 0 || entry.extent->horizon > effect.horizon() ||
                         entry.extent->reach > limits::reach)) {
        throw Error("an emitter's horizon or reach is out of range");
    }
}

} // namespace

Routines::Routines(const CompiledEffect& effect, const Part& part)
    : start(part.start), tick(part.tick), birth(part.birth), step_programs(effect, part), step(step_programs),
      tally(part.tally ? Routine(part.tally->program) : Routine()), unsaved(unsaved_columns(part)) {
    for (std::size_t bone = 0; part.figure && bone < part.figure->bones.size(); ++bone) {
        bones.emplace_back(part.figure->bones[bone].program);
    }
}

Definition::Definition(Define given, CompiledEffect compiled)
    : define(std::move(given)), effect(std::move(compiled)) {
    std::size_t bytes = sizeof(Definition) + footprint(define) +
                        effect.parameters.size() * (sizeof(std::string) + limits::name_bytes) +
                        effect.adjustable.size() * sizeof(ParameterRange);
    spend(bytes * cost::visit);
    for (const Part& part : effect.parts) {
        spend(bytes_in(part) * cost::visit);
        bytes += bytes_in(part) + bytes_in(routines.emplace_back(effect, part));
        held.set(bytes);
    }
    for (std::size_t parent = 0; parent < effect.parts.size(); ++parent) {
        for (const auto* firings : {&effect.parts[parent].firings, &effect.parts[parent].emitter_firings}) {
            for (const Firing& firing : *firings) {
                if (firing.sound.empty()) {
                    std::size_t& generation = routines[firing.part].generation;
                    generation = std::max(generation, routines[parent].generation + 1);
                }
            }
        }
    }
}

void Definitions::add(const std::shared_ptr<const Definition>& definition) {
    const bool is_new = by_number_.emplace(definition->define.number, definition).second;
    occluding_ += is_new && definition->occludes ? 1 : 0;
}

void Definitions::forget(EffectNumber number) {
    const auto forgotten = by_number_.extract(number);
    occluding_ -= forgotten && forgotten.mapped()->occludes ? 1 : 0;
}

void Definitions::add(const Define& define, const Assets& assets) {
    if (by_number_.contains(define.number)) {
        return;
    }
    const SharedBytes bytes = assets.find(define.effect);
    if (!bytes) {
        throw Error("the effect " + quote(define.name) + " is missing");
    }
    spend(bytes->size() * cost::byte);
    try {
        add(std::make_shared<const Definition>(define, decode_effect(*bytes)));
    } catch (const Error& error) {
        throw Error("the effect " + quote(define.name) + " cannot be used: " + error.what());
    }
}

const std::shared_ptr<const Definition>& Definitions::at(EffectNumber number) const {
    const auto found = by_number_.find(number);
    if (found == by_number_.end()) {
        throw Error("an emitter's effect has not been defined");
    }
    return found->second;
}

const Definition* Definitions::find(EffectNumber number) const {
    const auto found = by_number_.find(number);
    return found == by_number_.end() ? nullptr : found->second.get();
}

void validate(const Start& start, const CompiledEffect& effect) {
    if (start.id == 0 || (start.id & derived_id_bit) != 0) {
        throw Error("an emitter's id is out of range");
    }
    require_fit(start, effect);
}

void validate(const SetParameters& change, const CompiledEffect& effect) {
    if (!change.arguments.empty()) {
        require_adjustable(effect);
    }
    require_fit(change, effect);
}

void validate(const EmitterHistory& history, const CompiledEffect& effect, Tick now) {
    validate(history.start, effect);
    for (const ParameterChange& change : history.parameter_changes) {
        require_adjustable(effect);
        require_parameter(change.argument, effect);
    }
    const auto fits_part = [&](const PartState& state) {
        return state.part < effect.parts.size() && effect.parts[state.part].is_root &&
               state.row.size() == effect.parts[state.part].tick.columns &&
               std::ranges::is_sorted(state.deaths, {}, &Deaths::tick);
    };
    const auto fits = [&](const std::optional<Checkpoint>& checkpoint) {
        return !checkpoint || (!checkpoint->empty() && std::ranges::all_of(*checkpoint, fits_part) &&
                               std::ranges::adjacent_find(*checkpoint, std::greater_equal(),
                                                          &PartState::part) == checkpoint->end());
    };
    if (!fits(history.checkpoint) ||
        !std::ranges::all_of(history.audience_changes, fits, &AudienceChange::checkpoint)) {
        throw Error("a checkpoint does not fit its effect");
    }
    const auto in_history = [&](Tick tick) { return tick >= history.since && tick <= now; };
    const auto is_within_history = [&](const Path& path) {
        return path.empty() || (in_history(path[0].tick) && in_history(path.back().tick));
    };
    if (history.since > now || now - history.since > limits::history_ticks ||
        !in_history(history.stop.value_or(now)) || !is_within_history(history.path) ||
        !is_within_history(history.target_path) || (!history.start.target && !history.target_path.empty()) ||
        !std::ranges::all_of(history.audience_changes, in_history, &AudienceChange::tick) ||
        !std::ranges::is_sorted(history.audience_changes, {}, &AudienceChange::tick) ||
        !std::ranges::all_of(history.parameter_changes, in_history, &ParameterChange::tick) ||
        !std::ranges::is_sorted(history.parameter_changes, {}, &ParameterChange::tick) ||
        history.earliest > now) {
        throw Error("an emitter's story is out of order");
    }
}

} // namespace sparkwire
