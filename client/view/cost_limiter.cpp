#include "client/view/cost_limiter.hpp"

#include "shared/simulation/timeline/footprint.hpp"
#include "sparkwire/error.hpp"

namespace sparkwire {
namespace {

/// A call yields after this fraction of one tick's limit: about a tenth of a second, by default.
constexpr std::uint64_t calls_per_limit = 32;

/// Bytes that an emitter takes in the indices of the history and the viewer.
constexpr std::size_t indexed_bytes = sizeof(TrackedEmitter) + 512;

/// Bytes that a viewer's name and its pin take, here and in the history.
constexpr std::size_t pinned_bytes = 5 * limits::name_bytes;

/// Bytes that a face takes in a draw list.
constexpr std::size_t drawn_face_bytes = 256;

std::size_t bytes_in(const TrackedEmitter& tracked) {
    return indexed_bytes + footprint(tracked.history) + (tracked.newer ? footprint(*tracked.newer) : 0) +
           tracked.past_cells.size() * Grid::cell_bytes;
}

std::size_t bytes_in(const Environment& environment) {
    std::size_t bytes = 0;
    for (const std::optional<BlockType>& type : environment.terrain.types()) {
        bytes += type ? footprint(*type) : sizeof(type);
    }
    for (const auto& [key, chunk] : environment.terrain.chunks()) {
        bytes += chunk_overhead + chunk.world.size() + chunk.blocks.capacity() * sizeof(Run) +
                 chunk.edits.capacity() * sizeof(Dated<SharedEdit>);
        for (const auto& [tick, edit] : chunk.edits) {
            bytes += footprint(*edit) / static_cast<std::size_t>(edit.use_count());
        }
    }
    for (const auto& [id, track] : environment.attractors.tracks()) {
        bytes += 2 * sizeof(track);
        for (const auto& [tick, state] : track.states) {
            bytes += footprint(state);
        }
    }
    for (const auto& [id, track] : environment.colliders.states().tracks()) {
        bytes += footprint(track.states);
    }
    bytes += environment.colliders.piece_count() * sizeof(Entry);
    return bytes;
}

std::size_t bytes_in(const ViewerTimeline& timeline) {
    std::size_t bytes = bytes_in(timeline.history().environment()) + timeline.pending_emitters.bytes();
    timeline.history().emitters().each([&](const TrackedEmitter& tracked) { bytes += bytes_in(tracked); });
    const AmbientEvents& ambient_events = timeline.viewer_simulation.ambient_events();
    for (const Id id : ambient_events.ids()) {
        bytes += 2 * footprint(*ambient_events.history_of(id));
    }
    return bytes;
}

} // namespace

void CostLimiter::begin_call() {
    spent_before_call_ = allowance_->spent();
    allowance_->renew();
}

bool CostLimiter::must_yield() const {
    return allowance_->spent() - spent_before_call_ > allowance_->cost_limits().work / calls_per_limit;
}

void CostLimiter::count_frame(const Frame& frame, const ViewerTimeline& taker, const ViewerTimeline* other) {
    allowance_->renew();
    if (frame.fresh && other == nullptr) {
        terms_.clear();
    }
    if (frame.fresh || allowance_->needs_recount()) {
        recount(frame.fresh ? nullptr : &taker, other);
    }
    std::size_t emitters = 0;
    for (const Entry& entry : frame.entries) {
        if (const auto* terms = std::get_if<Terms>(&entry)) {
            std::size_t& bytes = terms_[terms->viewer];
            bytes = std::max(bytes, pinned_bytes + footprint(*terms));
        } else if (const auto* pin = std::get_if<Pin>(&entry)) {
            terms_.try_emplace(pin->viewer, pinned_bytes);
        } else if (std::holds_alternative<ViewerGrant>(entry) || std::holds_alternative<Preload>(entry)) {
            throw Error("the server has sent an entry that is not for viewers");
        }
        emitters +=
            std::holds_alternative<Start>(entry) || std::holds_alternative<EmitterHistory>(entry) ? 1 : 0;
    }
    keep(footprint(frame) + emitters * indexed_bytes);
    spend(cost::entry * (1 + frame.entries.size()) + taker.history().size() * cost::lookup);
}

void CostLimiter::count_drawing(const Simulation& simulation) {
    std::size_t faces = 0;
    for (const auto& pool : simulation.pools()) {
        const Part& part = pool->part();
        spend(cost::lookup +
              (part.material.model ? pool->size() * part.material.model->size() * cost::byte : 0));
        // A tail's joint and its link take as much as two faces.
        faces += part.tail ? 2 * pool->size() * (part.tail->places.size() / 3 + 1) : 0;
        if (part.figure) {
            faces += pool->emitters().rows() * part.figure->cube_faces.size();
            spend(part.figure->textures.size() * cost::lookup);
            for (const PosedBone& bone : part.figure->bones) {
                spend(
                    pool->emitters().rows() *
                    (cost::lookup + (bone.program.registers() + bone.program.code.size()) * 2 * cost::visit));
            }
        }
    }
    spend(faces * cost::lookup);
    faces_.set(faces * drawn_face_bytes);
}

void CostLimiter::recount(const ViewerTimeline* one, const ViewerTimeline* other) {
    std::size_t bytes = (one != nullptr ? bytes_in(*one) : 0) + (other != nullptr ? bytes_in(*other) : 0);
    for (const auto& [viewer, size] : terms_) {
        bytes += size;
    }
    allowance_->recount(bytes);
}

} // namespace sparkwire
