#include "shared/timeline/compiled_effect.hpp"

#include "shared/engine/table.hpp"
#include "shared/timeline/flat.hpp"

#include <functional>

namespace sparkwire {
namespace {

using Builder = flatbuffers::FlatBufferBuilder;

static_assert(sizeof(proto::Instruction) == 10 && sizeof(proto::Carry) == 4 && sizeof(proto::Hash) == 32,
              "stored structs can never change size");

flatbuffers::Offset<proto::Program> pack(Builder& builder, const Program& program) {
    const auto code = flat::map(program.code, [](const Instruction& i) {
        return proto::Instruction(static_cast<std::uint16_t>(i.op), i.result, i.a, i.b, i.c);
    });
    return proto::CreateProgramDirect(builder, program.columns, &program.constants, program.temporaries,
                                      &code);
}

flatbuffers::Offset<proto::Tally> pack(Builder& builder, const Tally& tally) {
    const auto carries = flat::map(tally.carries, [](Carry c) { return proto::Carry(c.from, c.to); });
    return proto::CreateTallyDirect(builder, pack(builder, tally.program), tally.life, &carries);
}

flatbuffers::Offset<proto::Material> pack(Builder& builder, const Material& material) {
    const proto::Hash texture = flat::pack(material.texture.value_or(ContentHash{}));
    return proto::CreateMaterial(builder, material.texture ? &texture : nullptr,
                                 static_cast<std::uint8_t>(material.blend),
                                 static_cast<std::uint8_t>(material.facing), material.smooth);
}

void require(bool holds, const char* fault) {
    if (!holds) {
        throw Error(fault);
    }
}

Program unpack(const proto::Program& program) {
    return {program.columns(),
            {program.constants()->begin(), program.constants()->end()},
            program.temporaries(),
            flat::map(*program.code(), [](const proto::Instruction* i) {
                return Instruction{static_cast<Op>(i->op()), i->result(), i->a(), i->b(), i->c()};
            })};
}

Tally unpack(const proto::Tally& tally) {
    return {unpack(*tally.program()), tally.life(),
            flat::map(tally.carries(), limits::columns, "carried variables", [](const proto::Carry* c) {
                return Carry{c->from(), c->to()};
            })};
}

Material unpack(const proto::Material& material) {
    require(material.blend() < blend_count && material.facing() < facing_count, "its material is unknown");
    return {material.texture() != nullptr ? std::optional(flat::unpack(*material.texture())) : std::nullopt,
            static_cast<Blend>(material.blend()), static_cast<Facing>(material.facing()), material.smooth()};
}

/// Temporaries are gone when a program ends, so results must be columns or constants.
void require_result(const Program& program, Register result) {
    require(result < program.columns + program.constants.size(), "a result is in no lasting register");
}

void validate(const CompiledEffect& effect) {
    const std::size_t emitter_columns = effect.tick.columns;
    const auto is_own_column = [&](Register r) { return r >= emitter_column::count && r < emitter_columns; };

    validate(effect.start, emitter_column::count, 0);
    validate(effect.tick, emitter_column::count, 0);
    validate(effect.birth, particle_column::count, emitter_columns);
    validate(effect.step, particle_column::count, emitter_columns);
    require(effect.start.columns == effect.tick.columns && effect.birth.columns == effect.step.columns,
            "its programs disagree about their tables");
    if (effect.tally) {
        validate(effect.tally->program, particle_column::count, emitter_columns);
        require_result(effect.tally->program, effect.tally->life);
        for (const Carry& carry : effect.tally->carries) {
            require_result(effect.tally->program, carry.from);
            require(is_own_column(carry.to), "a carried variable has no column");
        }
    }
    for (const Parameter& parameter : effect.parameters) {
        require(is_own_column(parameter.value) && is_own_column(parameter.given),
                "a parameter has no column");
    }
    require(effect.tally || !effect.cap, "it has a cap but no tally");
    for (const Register result : {effect.births, effect.finished, effect.cap.value_or(0), effect.crowd}) {
        require_result(effect.tick, result);
    }
    require(effect.fate < effect.step.columns, "its particles' fate has no column");
    for (const Register result : effect.channels) {
        require_result(effect.step, result);
    }
    require(effect.horizon >= 1 && effect.horizon <= limits::horizon_seconds * limits::tick_rate &&
                effect.reach <= limits::reach,
            "its horizon or reach is out of range");
}

} // namespace

Bytes encode(const CompiledEffect& effect) {
    // One statement for each part: the order of evaluating arguments would reach the bytes, and so the hash.
    Builder builder;
    const auto start = pack(builder, effect.start);
    const auto tick = pack(builder, effect.tick);
    const auto birth = pack(builder, effect.birth);
    const auto step = pack(builder, effect.step);
    const auto tally = effect.tally ? pack(builder, *effect.tally) : 0;
    const auto parameters = flat::map(effect.parameters, [&](const Parameter& p) {
        return proto::CreateParameterDirect(builder, p.name.c_str(), to_lane(p.fallback), p.value, p.given);
    });
    const std::vector<std::uint16_t> channels(effect.channels.begin(), effect.channels.end());
    const auto material = pack(builder, effect.material);
    proto::FinishEffectBuffer(builder,
                              proto::CreateEffectDirect(builder, start, tick, birth, step, tally, &parameters,
                                                        effect.births, effect.finished, effect.cap,
                                                        effect.crowd, effect.fate, &channels, effect.horizon,
                                                        effect.reach, effect.follows_emitter, material));
    return flat::finished_bytes(builder);
}

CompiledEffect decode_effect(ByteSpan bytes) {
    const flat::Verified<proto::Effect> packed(bytes, "its encoding", proto::EffectIdentifier());
    CompiledEffect effect{
        .start = unpack(*packed->start()),
        .tick = unpack(*packed->tick()),
        .birth = unpack(*packed->birth()),
        .step = unpack(*packed->step()),
        .tally = packed->tally() != nullptr ? std::optional(unpack(*packed->tally())) : std::nullopt,
        .parameters = flat::map(
            packed->parameters(), limits::columns, "parameters",
            [](const proto::Parameter* p) {
                return Parameter{flat::name(p->name()), to_float(p->fallback_bits()), p->value(), p->given()};
            }),
        .births = packed->births(),
        .finished = packed->finished(),
        .cap = packed->cap(),
        .crowd = packed->crowd(),
        .fate = packed->fate(),
        .horizon = packed->horizon(),
        .reach = packed->reach(),
        .follows_emitter = packed->follows_emitter(),
        .material = unpack(*packed->material()),
    };
    require(packed->channels()->size() == channel::count, "it has the wrong number of channels");
    std::copy(packed->channels()->begin(), packed->channels()->end(), effect.channels.begin());
    validate(effect);
    return effect;
}

} // namespace sparkwire
