// A compiled effect in FlatBuffers.
//
// Whatever adds to the buffer has a statement of its own: the order of evaluating arguments would reach the
// bytes, and so the hash.
#include "shared/simulation/engine/table.hpp"
#include "shared/simulation/timeline/compiled_effect.hpp"
#include "shared/simulation/timeline/flat.hpp"
#include "shared/simulation/timeline/flat_growth.hpp"
#include "shared/simulation/timeline/flat_material.hpp"

namespace sparkwire {
namespace flat {
namespace {

static_assert(sizeof(proto::Instruction) == 10 && sizeof(proto::Carry) == 4 && sizeof(proto::Hash) == 32 &&
                  sizeof(proto::Intake) == 12 && sizeof(proto::Facet) == 56 &&
                  sizeof(proto::ParameterRange) == 12 && sizeof(proto::LookupRow) == 40,
              "stored structs can never change size");

Offset<proto::Program> pack_program(Builder& builder, const Program& program) {
    const auto code = map(program.code, [](const Instruction& i) {
        return proto::Instruction(static_cast<std::uint16_t>(i.op), i.result, i.a, i.b, i.c);
    });
    const auto table = map(program.lookup_table, [](const LookupRow& row) { return proto::LookupRow(row); });
    return proto::CreateProgramDirect(builder, program.columns, &program.constants, program.temporaries,
                                      &code, unless_empty(table));
}

std::vector<proto::Carry> pack_carries(const std::vector<Carry>& carries) {
    return map(carries, [](Carry c) { return proto::Carry(c.from, c.to); });
}

constexpr Register absent_channel = 0xffff;

std::vector<Register> pack_channels(const Part& part) {
    std::vector<Register> channels =
        map(part.channels, [](std::optional<Register> source) { return source.value_or(absent_channel); });
    while (!channels.empty() && channels.back() == absent_channel) {
        channels.pop_back();
    }
    return channels;
}

std::vector<Offset<proto::Firing>> pack_firings(Builder& builder, const std::vector<Firing>& firings) {
    return map(firings, [&](const Firing& firing) {
        const std::vector<Register> position(firing.position.begin(), firing.position.end());
        const auto arguments = pack_carries(firing.arguments);
        const auto contact = firing.contact ? std::vector(firing.contact->begin(), firing.contact->end())
                                            : std::vector<Register>();
        return proto::CreateFiringDirect(builder, firing.part, firing.flag, &position,
                                         unless_empty(arguments), unless_empty(firing.sound),
                                         unless_empty(contact));
    });
}

Offset<proto::Figure> pack_figure(Builder& builder, const Figure& figure) {
    const auto bones = map(figure.bones, [&](const PosedBone& bone) {
        const std::vector<Register> pose(bone.pose.begin(), bone.pose.end());
        return proto::CreateBoneDirect(builder, bone.parent, pack_program(builder, bone.program), &pose,
                                       bone.is_global);
    });
    const auto cube_faces = map(figure.cube_faces, [](const CubeFace& f) {
        return proto::Facet(f.bone, static_cast<std::int16_t>(f.texture.value_or(-1)), f.middle, f.across,
                            f.up, f.uv);
    });
    const auto textures = map(figure.textures, flat::pack);
    const auto twists = map(figure.cube_faces, [](const CubeFace& f) { return proto::Twist(f.twist); });
    const bool is_twisted =
        std::ranges::any_of(figure.cube_faces, [](const CubeFace& f) { return f.twist != CubeFace().twist; });
    return proto::CreateFigureDirect(builder, &figure.inputs, &bones, &cube_faces, &textures,
                                     is_twisted ? &twists : nullptr);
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
    const std::array firings{pack_firings(builder, part.firings),
                             pack_firings(builder, part.emitter_firings)};
    const auto figure = part.figure ? pack_figure(builder, *part.figure) : 0;
    const std::vector<Register> channels = pack_channels(part);
    const auto material = pack_material(builder, part.material);
    const auto tail = part.tail ? pack_tail(builder, *part.tail) : 0;
    const auto shared = pack_carries(part.shared);
    return proto::CreatePartDirect(
        builder, unless_empty(part.name), part.is_root, programs[0], programs[1], programs[2], programs[3],
        tally, unless_empty(intakes), unless_empty(firings[0]), part.births, part.finished, part.cap,
        part.crowd, part.fate, &channels, part.span, part.life, part.horizon, part.follows_emitter, material,
        unless_empty(firings[1]), part.age, part.is_bound, figure, part.emitter_builtins,
        part.particle_builtins, part.most_tallied, part.most_counted, unless_empty(shared), tail,
        part.follows_target, part.trunk_points);
}

Program unpack_program(const proto::Program* program) {
    return {program->columns(),
            {program->constants()->begin(), program->constants()->end()},
            program->temporaries(),
            map(*program->code(),
                [](const proto::Instruction* i) {
                    return Instruction{static_cast<Op>(i->op()), i->result(), i->a(), i->b(), i->c()};
                }),
            map(program->lookup_table(), limits::model_triangles, "rows in a program's table",
                [](const proto::LookupRow* row) { return unpack_numbers(row->values()); })};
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

std::vector<Firing> unpack_firings(const Tables<proto::Firing>* packed) {
    return map(packed, limits::firings, "firings", [](const proto::Firing* f) {
        return Firing{f->part(),
                      f->flag(),
                      unpack_registers<3>(*f->position()),
                      unpack_carries(f->arguments()),
                      name(f->sound()),
                      f->contact() != nullptr
                          ? std::optional(unpack_registers<contact_value::count>(*f->contact()))
                          : std::nullopt};
    });
}

Figure unpack_figure(const proto::Figure& packed) {
    Figure figure{{packed.inputs()->begin(), packed.inputs()->end()},
                  map(packed.bones(), 2 * limits::bones, "bones",
                      [](const proto::Bone* b) {
                          return PosedBone{b->parent(), unpack_program(b->program()),
                                           unpack_registers<9>(*b->pose()), b->is_global()};
                      }),
                  map(packed.facets(), limits::cube_faces, "faces",
                      [](const proto::Facet* f) {
                          return CubeFace{f->bone(),
                                          f->texture() >= 0 ? std::optional<std::uint16_t>(f->texture())
                                                            : std::nullopt,
                                          unpack_numbers(f->middle()),
                                          unpack_numbers(f->across()),
                                          unpack_numbers(f->up()),
                                          unpack_numbers(f->uv())};
                      }),
                  map(packed.textures(), limits::model_textures, "textures",
                      [](const proto::Hash* h) { return flat::unpack(*h); })};
    if (const auto* twists = packed.twists()) {
        require(twists->size() == figure.cube_faces.size(), "its faces and their twists differ in number");
        std::size_t face = 0;
        for (const proto::Twist* twist : *twists) {
            figure.cube_faces[face++].twist = unpack_numbers(twist->vector());
        }
    }
    return figure;
}

void unpack_channels(const flatbuffers::Vector<Register>& packed, Part& part) {
    require(packed.size() <= channel::count, "it has channels that this version does not know");
    std::transform(packed.begin(), packed.end(), part.channels.begin(), [](Register source) {
        return source != absent_channel ? std::optional(source) : std::nullopt;
    });
}

Part unpack_part(const proto::Part* packed) {
    const proto::Tally* tally = packed->tally();
    Part part{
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
        .firings = unpack_firings(packed->firings()),
        .emitter_firings = unpack_firings(packed->emitter_firings()),
        .shared = unpack_carries(packed->shared()),
        .births = packed->births(),
        .finished = packed->finished(),
        .cap = packed->cap(),
        .crowd = packed->crowd(),
        .age = packed->age(),
        .fate = packed->fate(),
        .span = packed->span(),
        .life = packed->life(),
        .horizon = packed->horizon(),
        .follows_emitter = packed->follows_emitter(),
        .is_bound = packed->is_bound(),
        .follows_target = packed->follows_target(),
        .trunk_points = packed->trunk_points(),
        .material = unpack_material(*packed->material()),
        .figure =
            packed->figure() != nullptr ? std::optional(unpack_figure(*packed->figure())) : std::nullopt,
        .tail = packed->tail() != nullptr ? std::optional(unpack_tail(*packed->tail())) : std::nullopt,
        .most_tallied = packed->most_tallied(),
        .most_counted = packed->most_counted(),
        .emitter_builtins = packed->emitter_builtins(),
        .particle_builtins = packed->particle_builtins(),
    };
    unpack_channels(*packed->channels(), part);
    return part;
}

} // namespace
} // namespace flat

Bytes encode(const CompiledEffect& effect) {
    flat::Builder builder;
    const auto parts = builder.CreateVector(
        flat::map(effect.parts, [&](const Part& part) { return flat::pack_part(builder, part); }));
    const auto parameters = builder.CreateVectorOfStrings(effect.parameters);
    const auto adjustable =
        effect.adjustable.empty()
            ? 0
            : builder.CreateVectorOfStructs(flat::map(effect.adjustable, [](const ParameterRange& r) {
                  return proto::ParameterRange(r.parameter, r.low, r.high);
              }));
    proto::FinishEffectBuffer(builder,
                              proto::CreateEffect(builder, parts, parameters, effect.reach, effect.endless,
                                                  effect.trails, adjustable, effect.most_particles));
    return flat::finished_bytes(builder);
}

CompiledEffect decode_effect(ByteSpan bytes) {
    flat::limit_growth_of_effect(bytes);
    const flat::Verified<proto::Effect> packed(bytes, "its encoding", proto::EffectIdentifier());
    CompiledEffect effect{flat::map(packed->parts(), limits::parts, "parts", flat::unpack_part),
                          flat::map(packed->parameters(), limits::columns, "parameters", flat::name),
                          packed->reach(),
                          packed->endless(),
                          packed->trails(),
                          flat::map(packed->adjustable(), limits::columns, "parameters",
                                    [](const proto::ParameterRange* r) {
                                        return ParameterRange{r->parameter(), r->low(), r->high()};
                                    }),
                          packed->most_particles()};
    validate(effect);
    return effect;
}

} // namespace sparkwire
