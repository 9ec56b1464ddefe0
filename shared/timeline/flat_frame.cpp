#include "shared/timeline/flat_frame.hpp"

#include "shared/timeline/flat_world.hpp"
#include "shared/timeline/packed.hpp"

namespace sparkwire::flat {
namespace {

using Strings = flatbuffers::Vector<Offset<flatbuffers::String>>;

static_assert(sizeof(proto::Place) == 16 && sizeof(proto::Argument) == 8 && sizeof(proto::Deaths) == 8 &&
                  sizeof(proto::Sample) == 20 && sizeof(proto::Setting) == 8 && sizeof(proto::Attitude) == 10,
              "stored structs can never change size");

proto::Attitude pack(const Attitude& attitude) {
    return {attitude.angles, attitude.size, attitude.sneaking};
}

Offset<proto::Audience> pack(Builder& builder, const Audience& audience) {
    const auto names = [&](const Names& list) {
        return list.empty() ? 0 : builder.CreateVectorOfStrings(list);
    };
    const std::array lists{names(audience.viewers), names(audience.groups), names(audience.except)};
    return audience.is_everyone()
               ? 0
               : proto::CreateAudience(builder, audience.listed, lists[0], lists[1], lists[2]);
}

Offset<Tables<proto::PartState>> pack(Builder& builder, const std::optional<Checkpoint>& checkpoint) {
    if (!checkpoint) {
        return 0;
    }
    return builder.CreateVector(map(*checkpoint, [&](const PartState& state) {
        const auto deaths = map(state.deaths, [](Deaths d) { return proto::Deaths(d.tick, d.count); });
        return proto::CreatePartStateDirect(builder, state.part, &state.row, state.next_ordinal,
                                            unless_empty(deaths));
    }));
}

proto::Sample pack(const Sample& sample) {
    const Cell cell = cell_of(sample.place);
    const std::array steps{sample.place.steps_within_cell(0), sample.place.steps_within_cell(1),
                           sample.place.steps_within_cell(2)};
    return {sample.tick, cell, steps, sample.jumps};
}

Offset<proto::Define> pack(Builder& builder, const Define& define) {
    const proto::Hash effect = flat::pack(define.effect);
    const auto textures = map(define.textures, flat::pack);
    return proto::CreateDefineDirect(builder, define.number, define.name.c_str(), &effect,
                                     unless_empty(textures), define.standing.priority, define.standing.layer,
                                     define.standing.view_distance, define.standing.range);
}

Offset<proto::Start> pack(Builder& builder, const Start& start) {
    const auto arguments = pack_arguments(start.arguments);
    const proto::Attitude attitude = pack(start.attitude);
    return proto::CreateStartDirect(
        builder, start.id, start.effect, start.seed, PlaceField(start.place).get(), start.once, start.anchor,
        PlaceField(start.offset).get(), unless_empty(start.world), unless_empty(arguments),
        pack(builder, start.audience), start.attitude != Attitude() ? &attitude : nullptr, start.entity,
        start.prediction ? std::optional(start.prediction->key) : std::nullopt,
        start.prediction ? unless_empty(start.prediction->viewer) : nullptr);
}

Offset<proto::Story> pack(Builder& builder, const Story& story) {
    const auto start = pack(builder, story.start);
    const auto path = map(story.path, [](const Sample& s) { return pack(s); });
    const auto turns = map(story.turns, [&](const Turn& turn) {
        const auto audience = pack(builder, turn.audience);
        return proto::CreateTurn(builder, turn.tick, audience, pack(builder, turn.checkpoint));
    });
    const auto checkpoint = pack(builder, story.checkpoint);
    const auto samples = path.empty() ? 0 : builder.CreateVectorOfStructs(path);
    const bool is_upright =
        std::ranges::all_of(story.path, [](const Sample& s) { return s.attitude == Attitude(); });
    const auto attitudes = is_upright ? 0
                                      : builder.CreateVectorOfStructs(map(
                                            story.path, [](const Sample& s) { return pack(s.attitude); }));
    return proto::CreateStory(builder, start, story.since, checkpoint, story.stop, samples,
                              turns.empty() ? 0 : builder.CreateVector(turns), attitudes);
}

Offset<proto::Readdress> pack(Builder& builder, const Readdress& readdress) {
    return proto::CreateReaddress(builder, readdress.id, pack(builder, readdress.audience));
}

Offset<proto::Terms> pack(Builder& builder, const Terms& terms) {
    const auto settings = map(terms.settings, [](const auto& s) {
        return proto::Setting(static_cast<std::uint32_t>(s.first), s.second);
    });
    const auto groups =
        map(terms.groups.value_or(Names()), [&](const std::string& g) { return builder.CreateString(g); });
    return proto::CreateTermsDirect(builder, unless_empty(terms.viewer), terms.reset, unless_empty(settings),
                                    terms.groups ? &groups : nullptr);
}

Offset<proto::Marker> pack(Builder& builder, const Marker& marker) {
    return proto::CreateMarkerDirect(builder, marker.name.c_str());
}

Offset<proto::Pin> pack(Builder& builder, const Pin& pin) {
    const Vantage vantage = pin.vantage.value_or(Vantage());
    const proto::Place place = pack_place(vantage.place);
    return proto::CreatePinDirect(builder, unless_empty(pin.viewer), unless_empty(vantage.world),
                                  pin.vantage ? &place : nullptr);
}

Pin unpack(const proto::Pin& pin) {
    return {name(pin.viewer()), pin.place() != nullptr
                                    ? std::optional(Vantage{name(pin.world()), unpack_place(pin.place())})
                                    : std::nullopt};
}

Names unpack(const Strings* packed) {
    Names names = map(packed, limits::audience_names, "names in a list", name);
    std::ranges::sort(names);
    return names;
}

Audience unpack(const proto::Audience* packed) {
    return packed == nullptr ? Audience()
                             : Audience{packed->listed(), unpack(packed->viewers()), unpack(packed->groups()),
                                        unpack(packed->except())};
}

std::optional<Checkpoint> unpack(const Tables<proto::PartState>* packed) {
    if (packed == nullptr) {
        return std::nullopt;
    }
    return map(packed, limits::parts, "parts", [](const proto::PartState* state) {
        return PartState{
            state->part(),
            map(state->row(), limits::columns, "columns", [](std::uint32_t lane) { return lane; }),
            state->next_ordinal(),
            map(state->deaths(), limits::story_ticks, "deaths", [](const proto::Deaths* d) {
                return Deaths{d->tick(), d->count()};
            })};
    });
}

Define unpack(const proto::Define& define) {
    require(define.number() < limits::effects && define.priority() < priority_count &&
                define.layer() < layer_count &&
                std::max(define.view_distance(), define.range().value_or(0)) <= limits::view_distance,
            "an effect's number, priority, layer or view distance is out of range");
    return {define.number(),
            name(define.name()),
            flat::unpack(*define.effect()),
            map(define.textures(), limits::textures, "textures",
                [](const proto::Hash* h) { return flat::unpack(*h); }),
            {define.priority(), define.layer(), define.view_distance(), define.range()}};
}

Attitude unpack(const proto::Attitude* packed) {
    if (packed == nullptr) {
        return {};
    }
    const auto& angles = *packed->angles();
    const Attitude attitude{{angles[0], angles[1], angles[2]}, packed->size(), packed->sneaking()};
    require(attitude.is_valid(), "an attitude is out of range");
    return attitude;
}

std::vector<Sample> unpack_path(const proto::Story& story) {
    std::vector<Sample> path =
        map(story.path(), limits::story_ticks, "samples in a path", [](const proto::Sample* s) {
            return Sample{s->tick(), unpack_place(s), s->jumps()};
        });
    if (const auto* attitudes = story.attitudes()) {
        require(attitudes->size() == path.size(), "a path and its attitudes differ in length");
        for (flatbuffers::uoffset_t i = 0; i < attitudes->size(); ++i) {
            path[i].attitude = unpack(attitudes->Get(i));
        }
    }
    return path;
}

Start unpack(const proto::Start& start) {
    return {start.id(),
            start.effect(),
            start.seed(),
            unpack_place(start.place()),
            start.once(),
            start.anchor(),
            unpack_place(start.offset()),
            name(start.world()),
            unpack_arguments(start.arguments()),
            unpack(start.audience()),
            unpack(start.attitude()),
            start.entity(),
            start.key() ? std::optional(Prediction{*start.key(), name(start.predicted_by())}) : std::nullopt};
}

Story unpack(const proto::Story& story) {
    return {unpack(*story.start()),
            story.since(),
            unpack(story.checkpoint()),
            story.stop(),
            unpack_path(story),
            map(story.turns(), limits::story_ticks, "changes of audience", [](const proto::Turn* t) {
                return Turn{t->tick(), unpack(t->audience()), unpack(t->checkpoint())};
            })};
}

Terms unpack(const proto::Terms& packed) {
    Terms terms{name(packed.viewer()), packed.reset()};
    constexpr auto key_count = static_cast<std::uint32_t>(layer_setting(layer_count));
    for (const proto::Setting* s :
         map(packed.settings(), key_count, "settings", [](const auto* each) { return each; })) {
        const auto setting = static_cast<Setting>(s->key());
        require(s->key() < key_count && (setting != Setting::policy || s->value() < policy_names.size()) &&
                    (setting != Setting::byte_rate || s->value() >= limits::least_byte_rate),
                "a viewer's setting is out of range");
        terms.settings[setting] = s->value();
    }
    if (packed.groups() != nullptr) {
        terms.groups = unpack(packed.groups());
    }
    return terms;
}

Entry unpack(proto::Entry type, const void* entry) {
    switch (type) {
    case proto::Entry::Define:
        return unpack(*static_cast<const proto::Define*>(entry));
    case proto::Entry::Start:
        return unpack(*static_cast<const proto::Start*>(entry));
    case proto::Entry::Story:
        return unpack(*static_cast<const proto::Story*>(entry));
    case proto::Entry::Readdress: {
        const auto* readdress = static_cast<const proto::Readdress*>(entry);
        return Readdress{readdress->id(), unpack(readdress->audience())};
    }
    case proto::Entry::Terms:
        return unpack(*static_cast<const proto::Terms*>(entry));
    case proto::Entry::Pin:
        return unpack(*static_cast<const proto::Pin*>(entry));
    case proto::Entry::Marker:
        return Marker{name(static_cast<const proto::Marker*>(entry)->name())};
    case proto::Entry::BlockType:
        return unpack_world(*static_cast<const proto::BlockType*>(entry));
    case proto::Entry::Edit:
        return unpack_world(*static_cast<const proto::Edit*>(entry));
    case proto::Entry::ChunkStory:
        return unpack_world(*static_cast<const proto::ChunkStory*>(entry));
    case proto::Entry::Attractor:
        return unpack_world(*static_cast<const proto::Attractor*>(entry));
    case proto::Entry::AttractorStory:
        return unpack_world(*static_cast<const proto::AttractorStory*>(entry));
    default:
        throw Error("an entry is of a kind that this version does not know");
    }
}

template <class WorldEntry>
auto pack(Builder& builder, const WorldEntry& entry) {
    return pack_world(builder, entry);
}

/// Lists a frame's entries, with each stretch that can be packed as one.
class EntryList {
public:
    explicit EntryList(Builder& builder) : builder_(builder) {}

    std::vector<proto::Entry> types;
    std::vector<Offset<void>> entries;

    void add(const Entry& entry) {
        if (run_.add(entry)) {
            return;
        }
        close_run();
        if (!run_.add(entry)) {
            std::visit(Cases{[](Stop) {}, [](Drop) {}, [](Move) {},
                             [this](const auto& other) { list(pack(builder_, other)); }},
                       entry);
        }
    }

    void close_run() {
        if (!run_.bytes().empty()) {
            list(proto::CreatePackedDirect(builder_, &run_.bytes(), unless_empty(run_.world())));
            run_ = {};
        }
    }

private:
    template <class Table>
    void list(Offset<Table> table) {
        types.push_back(proto::Entry{proto::EntryTraits<Table>::enum_value});
        entries.push_back(table.Union());
    }

    Builder& builder_;
    Packer run_;
};

} // namespace

Offset<proto::Frame> pack_frame(Builder& builder, const Frame& frame) {
    EntryList list(builder);
    for (const Entry& entry : frame.entries) {
        list.add(entry);
    }
    list.close_run();
    return proto::CreateFrameDirect(builder, frame.tick, unless_empty(list.types), unless_empty(list.entries),
                                    frame.fresh, frame.request, frame.withheld, frame.memory);
}

Frame unpack_frame(const proto::Frame& packed) {
    require(packed.tick() <= limits::last_tick, "a frame's tick is out of range");
    Frame frame{.tick = packed.tick(),
                .fresh = packed.fresh(),
                .request = packed.request(),
                .withheld = packed.withheld(),
                .memory = std::min(packed.memory(), limits::story_ticks)};
    for (flatbuffers::uoffset_t i = 0; packed.entries() != nullptr && i < packed.entries()->size(); ++i) {
        if (frame.entries.size() >= limits::entries_per_frame) {
            throw Error("a frame has more than " + std::to_string(limits::entries_per_frame) + " entries");
        }
        const auto type = packed.entries_type()->GetEnum<proto::Entry>(i);
        if (type == proto::Entry::Packed) {
            const auto* run = static_cast<const proto::Packed*>(packed.entries()->Get(i));
            unpack_run({run->bytes()->data(), run->bytes()->size()}, name(run->world()), frame.entries);
        } else {
            frame.entries.push_back(unpack(type, packed.entries()->Get(i)));
        }
    }
    return frame;
}

} // namespace sparkwire::flat
