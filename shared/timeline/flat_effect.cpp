// A compiled effect in FlatBuffers, and the checks that make one from outside safe to run.
//
// Whatever adds to the buffer has a statement of its own: the order of evaluating arguments would reach the
// bytes, and so the hash.
#include "shared/timeline/compiled_effect.hpp"
#include "shared/timeline/flat.hpp"

#include <cmath>

namespace sparkwire {
namespace flat {
namespace {

static_assert(sizeof(proto::Instruction) == 10 && sizeof(proto::Carry) == 4 && sizeof(proto::Hash) == 32 &&
                  sizeof(proto::Intake) == 12 && sizeof(proto::Vertex) == 16,
              "stored structs can never change size");

Offset<proto::Program> pack_program(Builder& builder, const Program& program) {
    const auto code = map(program.code, [](const Instruction& i) {
        return proto::Instruction(static_cast<std::uint16_t>(i.op), i.result, i.a, i.b, i.c);
    });
    return proto::CreateProgramDirect(builder, program.columns, &program.constants, program.temporaries,
                                      &code);
}

std::vector<proto::Carry> pack_carries(const std::vector<Carry>& carries) {
    return map(carries, [](Carry c) { return proto::Carry(c.from, c.to); });
}

Offset<proto::Material> pack_material(Builder& builder, const Material& material) {
    const proto::Hash texture = flat::pack(material.texture.value_or(ContentHash{}));
    const auto model = map(material.model ? *material.model : Mesh(),
                           [](const Vertex& v) { return proto::Vertex(v.position, pack_color(v.color)); });
    return proto::CreateMaterialDirect(
        builder, material.texture ? &texture : nullptr, static_cast<std::uint8_t>(material.blend),
        static_cast<std::uint8_t>(material.facing), material.smooth, material.softness, material.ribbon,
        unless_empty(model), static_cast<std::uint8_t>(material.shading), material.shadows,
        unless_empty(material.tag));
}

Offset<proto::Part> pack_part(Builder& builder, const Part& part) {
    const std::array programs{pack_program(builder, part.start), pack_program(builder, part.tick),
                              pack_program(builder, part.birth), pack_program(builder, part.step)};
    Offset<proto::Tally> tally;
    if (part.tally) {
        const auto carries = pack_carries(part.tally->carries);
        tally = proto::CreateTallyDirect(builder, pack_program(builder, part.tally->program),
                                         part.tally->life, &carries);
    }
    const auto intakes = map(part.intakes, [](const Intake& i) {
        return proto::Intake(i.fallback, i.parameter, i.value, i.given);
    });
    const auto firings = map(part.firings, [&](const Firing& firing) {
        const std::vector<Register> position(firing.position.begin(), firing.position.end());
        const auto arguments = pack_carries(firing.arguments);
        return proto::CreateFiringDirect(builder, firing.part, firing.flag, &position,
                                         unless_empty(arguments));
    });
    const std::vector<Register> channels(part.channels.begin(), part.channels.end());
    const auto material = pack_material(builder, part.material);
    return proto::CreatePartDirect(
        builder, unless_empty(part.name), part.is_root, programs[0], programs[1], programs[2], programs[3],
        tally, unless_empty(intakes), unless_empty(firings), part.births, part.finished, part.cap, part.crowd,
        part.fate, &channels, part.span, part.life, part.horizon, part.follows_emitter, material);
}

Program unpack_program(const proto::Program* program) {
    return {program->columns(),
            {program->constants()->begin(), program->constants()->end()},
            program->temporaries(),
            map(*program->code(), [](const proto::Instruction* i) {
                return Instruction{static_cast<Op>(i->op()), i->result(), i->a(), i->b(), i->c()};
            })};
}

std::vector<Carry> unpack_carries(const flatbuffers::Vector<const proto::Carry*>* packed) {
    return map(packed, limits::columns, "carried values", [](const proto::Carry* c) {
        return Carry{c->from(), c->to()};
    });
}

template <std::size_t count>
std::array<Register, count> unpack_registers(const flatbuffers::Vector<Register>& packed) {
    require(packed.size() == count, "a list of registers has the wrong length");
    std::array<Register, count> registers{};
    std::copy(packed.begin(), packed.end(), registers.begin());
    return registers;
}

Material unpack_material(const proto::Material& packed) {
    Mesh mesh =
        map(packed.model(), 3 * limits::model_triangles, "corners in a model", [](const proto::Vertex* v) {
            const std::array position{v->position()->Get(0), v->position()->Get(1), v->position()->Get(2)};
            require(std::ranges::all_of(position, [](float x) { return std::abs(x) <= 1; }),
                    "its model is too large");
            return Vertex{position, unpack_color(v->color())};
        });
    require(packed.blend() < blend_count && packed.facing() < facing_count &&
                packed.shading() <= static_cast<std::uint8_t>(Shading::none) &&
                std::isfinite(packed.softness()) && mesh.size() % 3 == 0,
            "its material is unknown");
    return {packed.texture() != nullptr ? std::optional(flat::unpack(*packed.texture())) : std::nullopt,
            static_cast<Blend>(packed.blend()),
            static_cast<Facing>(packed.facing()),
            packed.smooth(),
            packed.softness(),
            packed.ribbon(),
            mesh.empty() ? nullptr : std::make_shared<const Mesh>(std::move(mesh)),
            static_cast<Shading>(packed.shading()),
            packed.shadows(),
            name(packed.tag())};
}

Part unpack_part(const proto::Part* packed) {
    const proto::Tally* tally = packed->tally();
    return {
        .name = name(packed->name()),
        .is_root = packed->is_root(),
        .start = unpack_program(packed->start()),
        .tick = unpack_program(packed->tick()),
        .birth = unpack_program(packed->birth()),
        .step = unpack_program(packed->step()),
        .tally = tally != nullptr ? std::optional(Tally{unpack_program(tally->program()), tally->life(),
                                                        unpack_carries(tally->carries())})
                                  : std::nullopt,
        .intakes = map(packed->intakes(), limits::columns, "parameters",
                       [](const proto::Intake* i) {
                           return Intake{i->parameter(), i->fallback(), i->value(), i->given()};
                       }),
        .firings = map(packed->firings(), limits::parts, "firings",
                       [](const proto::Firing* f) {
                           return Firing{f->part(), f->flag(), unpack_registers<3>(*f->position()),
                                         unpack_carries(f->arguments())};
                       }),
        .births = packed->births(),
        .finished = packed->finished(),
        .cap = packed->cap(),
        .crowd = packed->crowd(),
        .fate = packed->fate(),
        .channels = unpack_registers<channel::count>(*packed->channels()),
        .span = packed->span(),
        .life = packed->life(),
        .horizon = packed->horizon(),
        .follows_emitter = packed->follows_emitter(),
        .material = unpack_material(*packed->material()),
    };
}

/// Temporaries are gone when a program ends, so results must be columns or constants.
void require_result(const Program& program, Register result) {
    require(result < program.columns + program.constants.size(), "a result is in no lasting register");
}

void require_own_column(const Part& part, Register column) {
    require(column >= emitter_column::count && column < part.tick.columns,
            "a value has no emitter column to go to");
}

void check_carries(const std::vector<Carry>& carries, const Program& from, const Part& to) {
    for (const Carry& carry : carries) {
        require_result(from, carry.from);
        require_own_column(to, carry.to);
    }
}

void check_part(const Part& part, std::size_t parameters) {
    validate(part.start, emitter_column::count, 0);
    validate(part.tick, emitter_column::count, 0);
    validate(part.birth, particle_column::count, part.tick.columns);
    validate(part.step, particle_column::count, part.tick.columns);
    require(part.start.columns == part.tick.columns && part.birth.columns == part.step.columns,
            "its programs disagree about their tables");
    if (part.tally) {
        validate(part.tally->program, particle_column::count, part.tick.columns);
        require_result(part.tally->program, part.tally->life);
        check_carries(part.tally->carries, part.tally->program, part);
    }
    for (const Intake& intake : part.intakes) {
        require(intake.parameter < parameters, "a part takes a parameter that there is not");
        require_own_column(part, intake.value);
        require_own_column(part, intake.given);
    }
    require(part.tally || !part.cap, "it has a cap but no tally");
    for (const Register result : {part.births, part.finished, part.cap.value_or(0), part.crowd}) {
        require_result(part.tick, result);
    }
    require(part.fate < part.step.columns, "its particles' fate has no column");
    for (const Register result : part.channels) {
        require_result(part.step, result);
    }
    require(part.life >= 1 && part.life <= part.horizon &&
                part.horizon <= limits::horizon_seconds * limits::tick_rate &&
                part.span <= limits::story_ticks / 2,
            "its horizon is out of range");
}

void check_effect(const CompiledEffect& effect) {
    require(!effect.parts.empty() && effect.parts[0].is_root && effect.reach <= limits::reach,
            "it has no root, or its reach is out of range");
    std::vector<std::size_t> generations(effect.parts.size());
    for (std::size_t index = 0; index < effect.parts.size(); ++index) {
        const Part& part = effect.parts[index];
        check_part(part, effect.parameters.size());
        for (const Firing& firing : part.firings) {
            require(firing.part > index && firing.part < effect.parts.size() &&
                        !effect.parts[firing.part].is_root && generations[index] < limits::generations &&
                        firing.flag < part.step.columns,
                    "a firing is out of order");
            generations[firing.part] = std::max(generations[firing.part], generations[index] + 1);
            check_carries(firing.arguments, part.step, effect.parts[firing.part]);
            for (const Register result : firing.position) {
                require_result(part.step, result);
            }
        }
    }
}

} // namespace
} // namespace flat

Bytes encode(const CompiledEffect& effect) {
    flat::Builder builder;
    const auto parts = builder.CreateVector(
        flat::map(effect.parts, [&](const Part& part) { return flat::pack_part(builder, part); }));
    const auto parameters = builder.CreateVectorOfStrings(effect.parameters);
    proto::FinishEffectBuffer(builder, proto::CreateEffect(builder, parts, parameters, effect.reach,
                                                           effect.endless, effect.trails));
    return flat::finished_bytes(builder);
}

CompiledEffect decode_effect(ByteSpan bytes) {
    const flat::Verified<proto::Effect> packed(bytes, "its encoding", proto::EffectIdentifier());
    CompiledEffect effect{flat::map(packed->parts(), limits::parts, "parts", flat::unpack_part),
                          flat::map(packed->parameters(), limits::columns, "parameters", flat::name),
                          packed->reach(), packed->endless(), packed->trails()};
    flat::check_effect(effect);
    return effect;
}

} // namespace sparkwire
