#include "shared/simulation/timeline/flat_growth.hpp"

#include "shared/simulation/timeline/compiled_effect.hpp"
#include "shared/simulation/timeline/flat_frame.hpp"

namespace sparkwire::flat {
namespace {

/// Tables and lists go by their offsets. Whatever is absent or out of bounds is at `nowhere` and reads as 0;
/// it is for the verifier to object to.
class GrowthCounter {
public:
    using Slot = flatbuffers::voffset_t;

    explicit GrowthCounter(ByteSpan bytes)
        : bytes_(bytes), room_(std::min(limits::record_growth * bytes.size(), limits::decoded_record_bytes)) {
    }

    void record() {
        const std::uint64_t root = target(0);
        if (number(field(root, proto::Record::VT_CONTENT_TYPE), 1) ==
            static_cast<std::uint64_t>(proto::Content::Frame)) {
            const std::uint64_t frame = child(root, proto::Record::VT_CONTENT);
            each(frame, proto::Frame::VT_AUDIENCES, sizeof(Audience),
                 [this](std::uint64_t table) { audience(table); });
            each(frame, proto::Frame::VT_PATHS, sizeof(Path),
                 [this](std::uint64_t table) { take(field(table, proto::Path::VT_COUNT), sizeof(Sample)); });
            std::uint64_t type = child(frame, proto::Frame::VT_ENTRIES_TYPE) + word;
            each(frame, proto::Frame::VT_ENTRIES, word,
                 [&](std::uint64_t table) { entry(static_cast<proto::Entry>(number(type++, 1)), table); });
        }
    }

    void effect() {
        each(target(0), proto::Effect::VT_PARTS, sizeof(Part), [this](std::uint64_t table) { part(table); });
    }

private:
    static constexpr std::uint64_t word = 4;
    static constexpr std::uint64_t nowhere = std::uint64_t{1} << 40;

    [[nodiscard]] std::uint32_t number(std::uint64_t at, std::uint64_t size) const {
        std::uint32_t value = 0;
        for (std::uint64_t i = 0; at + size <= bytes_.size() && i < size; ++i) {
            value |= std::uint32_t{bytes_[at + i]} << (8 * i);
        }
        return value;
    }

    [[nodiscard]] std::uint64_t target(std::uint64_t at) const { return at + number(at, word); }

    [[nodiscard]] std::uint64_t field(std::uint64_t table, Slot slot) const {
        const auto slots = static_cast<std::uint32_t>(table - number(table, word));
        const std::uint64_t offset =
            table < bytes_.size() && slot < number(slots, 2) ? number(std::uint64_t{slots} + slot, 2) : 0;
        return offset != 0 ? table + offset : nowhere;
    }

    [[nodiscard]] std::uint64_t child(std::uint64_t table, Slot slot) const {
        return target(field(table, slot));
    }

    /// Counts the list at `at`, and returns its length.
    std::uint64_t take(std::uint64_t at, std::uint64_t item_bytes) {
        const std::uint64_t length = number(at, word);
        if (length * item_bytes > room_) {
            throw Error("its lists decode to over " + std::to_string(limits::record_growth) +
                        " times its size, or over " +
                        std::to_string(limits::decoded_record_bytes / limits::mebibyte) + " MiB");
        }
        room_ -= length * item_bytes;
        return length;
    }

    void list(std::uint64_t table, Slot slot, std::uint64_t item_bytes) {
        take(child(table, slot), item_bytes);
    }

    template <class Visit>
    void each(std::uint64_t table, Slot slot, std::uint64_t item_bytes, Visit visit) {
        const std::uint64_t at = child(table, slot);
        for (std::uint64_t i = 1, length = take(at, item_bytes); i <= length; ++i) {
            visit(target(at + i * word));
        }
    }

    void names(std::uint64_t table, Slot slot) {
        each(table, slot, sizeof(std::string), [this](std::uint64_t text) { take(text, 1); });
    }

    void audience(std::uint64_t table) {
        for (const Slot slot :
             {proto::Audience::VT_VIEWERS, proto::Audience::VT_GROUPS, proto::Audience::VT_EXCEPT}) {
            names(table, slot);
        }
    }

    void start(std::uint64_t table) {
        list(table, proto::Start::VT_WORLD, 1);
        list(table, proto::Start::VT_ARGUMENTS, sizeof(Argument));
        audience(child(table, proto::Start::VT_AUDIENCE_V1));
    }

    void checkpoint(std::uint64_t table, Slot slot) {
        each(table, slot, sizeof(PartState), [this](std::uint64_t state) {
            list(state, proto::PartState::VT_ROW, word);
            list(state, proto::PartState::VT_DEATHS_V1, sizeof(Deaths));
            list(state, proto::PartState::VT_DEATHS, sizeof(Deaths) / 2);
        });
    }

    void story(std::uint64_t table) {
        start(child(table, proto::Story::VT_START));
        checkpoint(table, proto::Story::VT_CHECKPOINT);
        list(table, proto::Story::VT_PATH_V1, sizeof(Sample));
        list(table, proto::Story::VT_PARAMETER_CHANGES, sizeof(ParameterChange) / 6);
        each(table, proto::Story::VT_TURNS, sizeof(AudienceChange), [this](std::uint64_t audience_change) {
            audience(child(audience_change, proto::Turn::VT_AUDIENCE_V1));
            checkpoint(audience_change, proto::Turn::VT_CHECKPOINT);
        });
    }

    void edit(std::uint64_t table) {
        list(table, proto::Edit::VT_WORLD, 1);
        list(table, proto::Edit::VT_RUNS, sizeof(Run));
    }

    void collider(std::uint64_t table) {
        const std::uint64_t body = child(table, proto::Collider::VT_BODY);
        list(body, proto::ColliderBody::VT_WORLD, 1);
        list(body, proto::ColliderBody::VT_SURFACE, 1);
        list(body, proto::ColliderBody::VT_PIECES, sizeof(PieceReference));
        each(body, proto::ColliderBody::VT_SURFACES, 3 * sizeof(std::string), [this](std::uint64_t listed) {
            list(listed, proto::Label::VT_KEY, 1);
            list(listed, proto::Label::VT_VALUE, 1);
        });
        take(field(child(table, proto::Collider::VT_MOVES), proto::Path::VT_COUNT), sizeof(Dated<Collider>));
    }

    void entry(proto::Entry type, std::uint64_t table) {
        switch (type) {
        case proto::Entry::Packed: // its entries have a limit of their own
            return list(table, proto::Packed::VT_BYTES, word);
        case proto::Entry::Define:
            return list(table, proto::Define::VT_TEXTURES, sizeof(ContentHash));
        case proto::Entry::Start:
            return start(table);
        case proto::Entry::Story:
            return story(table);
        case proto::Entry::Readdress:
            return audience(child(table, proto::Readdress::VT_AUDIENCE_V1));
        case proto::Entry::Terms:
            return names(table, proto::Terms::VT_GROUPS);
        case proto::Entry::ViewerGrant:
            names(table, proto::ViewerGrant::VT_WORLDS);
            return names(table, proto::ViewerGrant::VT_GROUPS);
        case proto::Entry::Edit:
            return edit(table);
        case proto::Entry::ChunkStory:
            list(table, proto::ChunkStory::VT_BLOCKS, sizeof(Run));
            return each(table, proto::ChunkStory::VT_EDITS, sizeof(Edit),
                        [this](std::uint64_t change) { edit(change); });
        case proto::Entry::AttractorStory:
            return each(table, proto::AttractorStory::VT_STATES, sizeof(Attractor),
                        [this](std::uint64_t state) { list(state, proto::Attractor::VT_WORLD, 1); });
        case proto::Entry::Collider:
            return collider(table);
        case proto::Entry::ColliderStory:
            return each(table, proto::ColliderStory::VT_STATES,
                        sizeof(Dated<Collider>) + sizeof(ColliderBody),
                        [this](std::uint64_t state) { collider(state); });
        default: // the rest have only short lists
            return;
        }
    }

    void program(std::uint64_t table) {
        list(table, proto::Program::VT_CONSTANTS, word);
        list(table, proto::Program::VT_CODE, sizeof(Instruction));
        list(table, proto::Program::VT_LOOKUP_TABLE, sizeof(LookupRow));
    }

    void material(std::uint64_t table) {
        constexpr std::size_t corner_bytes = sizeof(Vertex) + 5 * sizeof(float); // with a uv and a normal
        list(table, proto::Material::VT_MODEL, corner_bytes);
        list(table, proto::Material::VT_CORNERS, corner_bytes);
    }

    void part(std::uint64_t table) {
        for (const Slot slot :
             {proto::Part::VT_START, proto::Part::VT_TICK, proto::Part::VT_BIRTH, proto::Part::VT_STEP}) {
            program(child(table, slot));
        }
        program(child(child(table, proto::Part::VT_TALLY), proto::Tally::VT_PROGRAM));
        list(table, proto::Part::VT_INTAKES, sizeof(Intake));
        list(table, proto::Part::VT_SHARED, sizeof(Carry));
        for (const Slot slot : {proto::Part::VT_FIRINGS, proto::Part::VT_EMITTER_FIRINGS}) {
            each(table, slot, sizeof(Firing), [this](std::uint64_t firing) {
                list(firing, proto::Firing::VT_ARGUMENTS, sizeof(Carry));
                list(firing, proto::Firing::VT_SOUND, 1);
            });
        }
        material(child(table, proto::Part::VT_MATERIAL));
        material(child(child(table, proto::Part::VT_TAIL), proto::Tail::VT_MATERIAL));
        const std::uint64_t figure = child(table, proto::Part::VT_FIGURE);
        list(figure, proto::Figure::VT_INPUTS, sizeof(Register));
        list(figure, proto::Figure::VT_FACETS, sizeof(CubeFace));
        list(figure, proto::Figure::VT_TEXTURES, sizeof(ContentHash));
        each(figure, proto::Figure::VT_BONES, sizeof(PosedBone),
             [this](std::uint64_t bone) { program(child(bone, proto::Bone::VT_PROGRAM)); });
    }

    ByteSpan bytes_;
    std::uint64_t room_;
};

} // namespace

void limit_growth_of_record(ByteSpan bytes) {
    GrowthCounter(bytes).record();
}

void limit_growth_of_effect(ByteSpan bytes) {
    GrowthCounter(bytes).effect();
}

} // namespace sparkwire::flat
