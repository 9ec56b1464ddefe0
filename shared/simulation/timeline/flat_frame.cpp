#include "shared/simulation/timeline/flat_frame.hpp"

#include "shared/simulation/timeline/flat_lists.hpp"
#include "shared/simulation/timeline/flat_world.hpp"

namespace sparkwire::flat {
namespace {

static_assert(sizeof(proto::Place) == 16 && sizeof(proto::Argument) == 8 && sizeof(proto::Deaths) == 8 &&
                  sizeof(proto::Setting) == 8 && sizeof(proto::Attitude) == 10 && sizeof(proto::Extent) == 8,
              "stored structs can never change size");

Offset<Tables<proto::PartState>> pack(Builder& builder, const std::optional<Checkpoint>& checkpoint) {
    if (!checkpoint) {
        return 0;
    }
    return builder.CreateVector(map(*checkpoint, [&](const PartState& state) {
        const Bytes deaths = pack_deaths(state.deaths);
        return proto::CreatePartStateDirect(builder, state.part, &state.row, state.next_ordinal, nullptr,
                                            unless_empty(deaths));
    }));
}

Offset<proto::Define> pack(Builder& builder, const Define& define) {
    const proto::Hash effect = flat::pack(define.effect);
    const auto textures = map(define.textures, flat::pack);
    return proto::CreateDefineDirect(builder, define.number, define.name.c_str(), &effect,
                                     unless_empty(textures), define.culling.priority, define.culling.layer,
                                     define.culling.view_distance, define.culling.range, define.preload,
                                     define.culling.essential);
}

Offset<proto::Target> pack(Builder& builder, const Boxed<EmitterTarget>& target) {
    return target ? proto::CreateTarget(builder, PlaceField(target->place).get(), target->anchor,
                                        PlaceField(target->offset).get(), target->entity)
                  : 0;
}

Offset<proto::Start> pack(Builder& builder, ListWriter& lists, const Start& start) {
    const std::uint32_t audience = lists.index_of(start.audience);
    const auto arguments = pack_arguments(start.arguments);
    const EmitterExtent given = start.extent.value_or(EmitterExtent());
    const proto::Extent extent(given.horizon, given.reach);
    return proto::CreateStartDirect(
        builder, start.id, start.effect, start.seed, PlaceField(start.place).get(), start.once, start.anchor,
        PlaceField(start.offset).get(), unless_empty(start.world), unless_empty(arguments), 0,
        AttitudeField(start.attitude).get(), start.entity,
        start.prediction ? std::optional(start.prediction->key) : std::nullopt,
        start.prediction ? unless_empty(start.prediction->viewer) : nullptr, audience,
        start.extent ? &extent : nullptr, pack(builder, start.target));
}

Offset<proto::Story> pack(Builder& builder, ListWriter& lists, const EmitterHistory& history) {
    const auto start = pack(builder, lists, history.start);
    const auto audience_changes = map(history.audience_changes, [&](const AudienceChange& change) {
        const std::uint32_t audience = lists.index_of(change.audience);
        return proto::CreateTurn(builder, change.tick, 0, pack(builder, change.checkpoint), audience,
                                 change.breaks_trail);
    });
    const auto checkpoint = pack(builder, history.checkpoint);
    const auto parameter_changes =
        history.parameter_changes.empty()
            ? 0
            : builder.CreateVector(pack_parameter_changes(history.parameter_changes));
    return proto::CreateStory(builder, start, history.since, checkpoint, history.stop, 0,
                              audience_changes.empty() ? 0 : builder.CreateVector(audience_changes), 0,
                              lists.slice_of(history.path), parameter_changes, history.earliest,
                              lists.slice_of(history.target_path));
}

Offset<proto::Readdress> pack(Builder& builder, ListWriter& lists, const Readdress& change) {
    return proto::CreateReaddress(builder, change.id, 0, lists.index_of(change.audience),
                                  change.breaks_trail);
}

std::vector<proto::Setting> pack(const std::map<Setting, std::uint32_t>& settings) {
    return map(settings,
               [](const auto& s) { return proto::Setting(static_cast<std::uint32_t>(s.first), s.second); });
}

std::vector<Offset<flatbuffers::String>> pack(Builder& builder, const Names& names) {
    return map(names, [&](const std::string& text) { return builder.CreateString(text); });
}

Offset<proto::Terms> pack(Builder& builder, const Terms& terms) {
    const auto settings = pack(terms.settings);
    const auto groups = pack(builder, terms.groups.value_or(Names()));
    return proto::CreateTermsDirect(builder, unless_empty(terms.viewer), terms.reset, unless_empty(settings),
                                    terms.groups ? &groups : nullptr);
}

Offset<proto::ViewerGrant> pack(Builder& builder, const ViewerGrant& given) {
    const Grant& grant = given.grant;
    const auto settings = pack(grant.settings);
    const std::array lists{pack(builder, grant.worlds.value_or(Names())), pack(builder, grant.groups)};
    return proto::CreateViewerGrantDirect(builder, given.viewer.c_str(),
                                          grant.worlds ? lists.data() : nullptr, unless_empty(lists[1]),
                                          unless_empty(settings));
}

Offset<proto::Forget> pack(Builder& builder, const Forget& forget) {
    return proto::CreateForget(builder, forget.effect);
}

Offset<proto::Preload> pack(Builder& builder, const Preload& preload) {
    return proto::CreatePreloadDirect(builder, preload.effect,
                                      preload.world ? preload.world->c_str() : nullptr, preload.cancels);
}

Offset<proto::Marker> pack(Builder& builder, const Marker& marker) {
    return proto::CreateMarkerDirect(builder, marker.name.c_str());
}

Offset<proto::Clear> pack(Builder& builder, const Clear& clear) {
    return proto::CreateClearDirect(builder, unless_empty(clear.world), clear.keeps_blocks);
}

Offset<proto::Pin> pack(Builder& builder, const Pin& pin) {
    const WorldLocation location = pin.location.value_or(WorldLocation());
    const proto::Place place = pack_place(location.place);
    return proto::CreatePinDirect(builder, unless_empty(pin.viewer), unless_empty(location.world),
                                  pin.location ? &place : nullptr);
}

Pin unpack(const proto::Pin& pin) {
    return {name(pin.viewer()),
            pin.place() != nullptr
                ? std::optional(WorldLocation{name(pin.world()), unpack_place(pin.place())})
                : std::nullopt};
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
            state->deaths() != nullptr
                ? unpack_deaths({state->deaths()->data(), state->deaths()->size()})
                : map(state->deaths_v1(), limits::history_ticks, "deaths", [](const proto::Deaths* d) {
                      return Deaths{d->tick(), d->count()};
                  })};
    });
}

Define unpack(const proto::Define& define) {
    require(define.priority() < priority_count && define.layer() < layer_count &&
                std::max(define.view_distance(), define.range().value_or(0)) <= limits::view_distance,
            "an effect's priority, layer or view distance is out of range");
    return {define.number(),
            name(define.name()),
            flat::unpack(*define.effect()),
            map(define.textures(), limits::textures, "textures",
                [](const proto::Hash* h) { return flat::unpack(*h); }),
            {define.priority(), define.layer(), define.view_distance(), define.range(), define.essential()},
            define.preload()};
}

Boxed<EmitterTarget> unpack(const proto::Target* target) {
    if (target == nullptr) {
        return {};
    }
    return EmitterTarget{unpack_place(target->place()), target->anchor(), unpack_place(target->offset()),
                         target->entity()};
}

Start unpack(const proto::Start& start, const ListReader& lists) {
    return {start.id(),
            start.effect(),
            start.seed(),
            unpack_place(start.place()),
            start.once(),
            start.anchor(),
            unpack_place(start.offset()),
            name(start.world()),
            unpack_arguments(start.arguments()),
            lists.audience(start.audience(), start.audience_v1()),
            unpack_attitude(start.attitude()),
            start.entity(),
            start.key() ? std::optional(Prediction{*start.key(), name(start.predicted_by())}) : std::nullopt,
            start.extent() != nullptr
                ? std::optional(EmitterExtent{start.extent()->horizon(), start.extent()->reach()})
                : std::nullopt,
            unpack(start.target())};
}

EmitterHistory unpack(const proto::Story& history, const ListReader& lists) {
    const auto* changes = history.parameter_changes();
    return {unpack(*history.start(), lists),
            history.since(),
            unpack(history.checkpoint()),
            history.stop(),
            lists.path(history),
            map(history.turns(), limits::history_ticks, "changes of audience",
                [&](const proto::Turn* t) {
                    return AudienceChange{t->tick(), lists.audience(t->audience(), t->audience_v1()),
                                          unpack(t->checkpoint()), t->breaks_trail()};
                }),
            unpack_parameter_changes(changes != nullptr ? ByteSpan(changes->data(), changes->size())
                                                        : ByteSpan()),
            history.earliest(),
            lists.path(history.target_path())};
}

std::map<Setting, std::uint32_t> unpack(const flatbuffers::Vector<const proto::Setting*>* packed) {
    std::map<Setting, std::uint32_t> settings;
    constexpr auto key_count = static_cast<std::uint32_t>(layer_setting(layer_count));
    for (const proto::Setting* s :
         map(packed, key_count, "settings", [](const auto* each) { return each; })) {
        const auto setting = static_cast<Setting>(s->key());
        require(s->key() < key_count && (setting != Setting::policy || s->value() < policy_names.size()) &&
                    (setting != Setting::byte_rate || s->value() >= limits::least_byte_rate),
                "a viewer's setting is out of range");
        settings[setting] = s->value();
    }
    return settings;
}

std::optional<Names> unpack_if_given(const Strings* packed) {
    return packed != nullptr ? std::optional(unpack_names(packed)) : std::nullopt;
}

Terms unpack(const proto::Terms& terms) {
    return {name(terms.viewer()), terms.reset(), unpack(terms.settings()), unpack_if_given(terms.groups())};
}

ViewerGrant unpack(const proto::ViewerGrant& given) {
    return {name(given.viewer()),
            {unpack_if_given(given.worlds()), unpack_names(given.groups()), unpack(given.settings())}};
}

Preload unpack(const proto::Preload& preload) {
    return {preload.effect(),
            preload.world() != nullptr ? std::optional(name(preload.world())) : std::nullopt,
            preload.cancels()};
}

Entry unpack(proto::Entry type, const void* entry, const ListReader& lists) {
    switch (type) {
    case proto::Entry::Define:
        return unpack(*static_cast<const proto::Define*>(entry));
    case proto::Entry::Forget:
        return Forget{static_cast<const proto::Forget*>(entry)->effect()};
    case proto::Entry::Preload:
        return unpack(*static_cast<const proto::Preload*>(entry));
    case proto::Entry::Start:
        return unpack(*static_cast<const proto::Start*>(entry), lists);
    case proto::Entry::Story:
        return unpack(*static_cast<const proto::Story*>(entry), lists);
    case proto::Entry::Readdress: {
        const auto* change = static_cast<const proto::Readdress*>(entry);
        return Readdress{change->id(), lists.audience(change->audience(), change->audience_v1()),
                         change->breaks_trail()};
    }
    case proto::Entry::ViewerGrant:
        return unpack(*static_cast<const proto::ViewerGrant*>(entry));
    case proto::Entry::Terms:
        return unpack(*static_cast<const proto::Terms*>(entry));
    case proto::Entry::Pin:
        return unpack(*static_cast<const proto::Pin*>(entry));
    case proto::Entry::Marker:
        return Marker{name(static_cast<const proto::Marker*>(entry)->name())};
    case proto::Entry::Clear: {
        const auto* clear = static_cast<const proto::Clear*>(entry);
        return Clear{name(clear->world()), clear->keeps_blocks()};
    }
    case proto::Entry::BlockType:
        return unpack_world(*static_cast<const proto::BlockType*>(entry));
    case proto::Entry::Edit:
        return unpack_world(*static_cast<const proto::Edit*>(entry));
    case proto::Entry::ChunkStory:
        return unpack_world(*static_cast<const proto::ChunkStory*>(entry));
    case proto::Entry::Attractor:
        return unpack_world(*static_cast<const proto::Attractor*>(entry), lists);
    case proto::Entry::AttractorStory:
        return unpack_world(*static_cast<const proto::AttractorStory*>(entry), lists);
    case proto::Entry::Collider:
        return unpack_world(*static_cast<const proto::Collider*>(entry), lists);
    case proto::Entry::ColliderStory:
        return unpack_world(*static_cast<const proto::ColliderStory*>(entry), lists);
    case proto::Entry::MeshPiece:
        return unpack_world(*static_cast<const proto::MeshPiece*>(entry));
    default:
        throw Error("an entry is of a kind that this version does not know");
    }
}

template <class Other>
auto pack(Builder& builder, ListWriter& lists, const Other& entry) {
    if constexpr (requires { pack(builder, entry); }) {
        return pack(builder, entry);
    } else if constexpr (requires { pack_world(builder, entry); }) {
        return pack_world(builder, entry);
    } else {
        return pack_world(builder, lists, entry);
    }
}

/// Lists a frame's entries, with each stretch that can be packed as one.
class EntryList {
public:
    EntryList(Builder& builder, ListWriter& lists) : builder_(builder), lists_(lists) {}

    std::vector<proto::Entry> types;
    std::vector<Offset<void>> entries;

    void add(const Entry& entry) {
        if (run_.add(entry)) {
            return;
        }
        close_run();
        if (!run_.add(entry)) {
            std::visit(Cases{[](Stop) {}, [](Drop) {}, [](Move) {}, [](ColliderMove) {},
                             [](const SetParameters&) {},
                             [this](const auto& other) { list(pack(builder_, lists_, other)); }},
                       entry);
        }
    }

    void add(const PackedEvent& event) {
        if (!run_.add(event)) {
            close_run();
            run_.add(event);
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
    ListWriter& lists_;
    Packer run_;
};

} // namespace

Attitude unpack_attitude(const proto::Attitude* packed) {
    if (packed == nullptr) {
        return {};
    }
    const auto& angles = *packed->angles();
    const Attitude attitude{{angles[0], angles[1], angles[2]}, packed->size(), packed->sneaking()};
    require(attitude.is_valid(), "an attitude is out of range");
    return attitude;
}

Offset<proto::Frame> pack_frame(Builder& builder, const Frame& frame,
                                std::span<const SplicedFrame::Event> events) {
    ListWriter lists(builder, frame);
    EntryList list(builder, lists);
    std::size_t listed = 0;
    const auto list_entries = [&](std::size_t end) {
        for (; listed < end; ++listed) {
            list.add(frame.entries[listed]);
        }
    };
    for (const SplicedFrame::Event& event : events) {
        list_entries(event.entries_before);
        list.add(*event.packed);
    }
    list_entries(frame.entries.size());
    list.close_run();
    return proto::CreateFrameDirect(builder, frame.tick, unless_empty(list.types), unless_empty(list.entries),
                                    frame.fresh, frame.request, frame.withheld, frame.memory,
                                    unless_empty(lists.audiences), unless_empty(lists.paths));
}

Frame unpack_frame(const proto::Frame& packed) {
    require(packed.tick() <= limits::last_tick, "a frame's tick is out of range");
    Frame frame{.tick = packed.tick(),
                .fresh = packed.fresh(),
                .request = packed.request(),
                .withheld = packed.withheld(),
                .memory = std::min(packed.memory(), limits::history_ticks)};
    const ListReader lists(packed);
    make_room_for(packed.entries() != nullptr ? packed.entries()->size() : 0, frame.entries);
    for (flatbuffers::uoffset_t i = 0; packed.entries() != nullptr && i < packed.entries()->size(); ++i) {
        if (frame.entries.size() >= limits::entries_per_frame) {
            throw Error("a frame has more than " + std::to_string(limits::entries_per_frame) + " entries");
        }
        const auto type = packed.entries_type()->GetEnum<proto::Entry>(i);
        if (type == proto::Entry::Packed) {
            const auto* run = static_cast<const proto::Packed*>(packed.entries()->Get(i));
            unpack_run({run->bytes()->data(), run->bytes()->size()}, name(run->world()), frame.entries);
        } else {
            frame.entries.push_back(unpack(type, packed.entries()->Get(i), lists));
        }
    }
    return frame;
}

} // namespace sparkwire::flat
