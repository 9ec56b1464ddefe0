// Frames in FlatBuffers, and the fields that several entries have. Include it from source files only.
#pragma once

#include "proto/timeline_generated.h"
#include "shared/simulation/timeline/flat.hpp"
#include "shared/simulation/timeline/packed.hpp"

namespace sparkwire::flat {

Offset<proto::Frame> pack_frame(Builder& builder, const Frame& frame,
                                std::span<const SplicedFrame::Event> events = {});

/// Throws an Error if anything in it is out of range.
Frame unpack_frame(const proto::Frame& packed);

inline proto::Place pack_place(const Place& place) {
    const Cell cell = cell_of(place);
    const std::array steps{place.steps_within_cell(0), place.steps_within_cell(1),
                           place.steps_within_cell(2)};
    return {cell, steps};
}

/// Of anything that has a cell and steps; null is the origin.
template <class Packed>
Place unpack_place(const Packed* packed) {
    Place place;
    for (flatbuffers::uoffset_t axis = 0; packed != nullptr && axis < 3; ++axis) {
        place.steps[axis] = packed->cell()->Get(axis) * Place::steps_per_block + packed->steps()->Get(axis);
    }
    return place;
}

/// Null is upright. Throws an Error if it is out of range.
Attitude unpack_attitude(const proto::Attitude* packed);

/// A place as a field, which is left out at the origin.
class PlaceField {
public:
    explicit PlaceField(const Place& place) : present_(place != Place{}), packed_(pack_place(place)) {}
    [[nodiscard]] const proto::Place* get() const { return present_ ? &packed_ : nullptr; }

private:
    bool present_;
    proto::Place packed_;
};

/// An attitude as a field, which is left out if it is upright.
class AttitudeField {
public:
    explicit AttitudeField(const Attitude& attitude)
        : present_(attitude != Attitude()), packed_(attitude.angles, attitude.size, attitude.sneaking) {}
    [[nodiscard]] const proto::Attitude* get() const { return present_ ? &packed_ : nullptr; }

private:
    bool present_;
    proto::Attitude packed_;
};

inline std::vector<proto::Argument> pack_arguments(const std::vector<Argument>& arguments) {
    return map(arguments, [](Argument a) { return proto::Argument(a.parameter, a.value); });
}

inline std::vector<Argument> unpack_arguments(const flatbuffers::Vector<const proto::Argument*>* packed) {
    return map(packed, limits::arguments, "arguments", [](const proto::Argument* a) {
        return Argument{a->parameter(), a->value()};
    });
}

} // namespace sparkwire::flat
