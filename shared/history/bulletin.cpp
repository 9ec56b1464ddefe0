#include "shared/history/bulletin.hpp"

#include <limits>

namespace sparkwire {

void Bulletin::clear() {
    notices_.clear();
    levels_.clear();
}

void Bulletin::add(const Grid::Cell& cell, const Place& place, double range, Id id) {
    notices_.push_back({cell, place.position(), range, {id}});
    levels_.insert(cell.level);
}

void Bulletin::add(const Grid::Cell& cell, Id id) {
    add(cell, {}, std::numeric_limits<double>::infinity(), id);
}

void Bulletin::close(const std::function<const Kept*(Id)>& look_up) {
    for (Notice& notice : notices_) {
        notice.emitter.kept = look_up(notice.emitter.id);
    }
    std::ranges::sort(notices_, {}, &Notice::cell);
}

void Bulletin::find(const std::optional<Vantage>& vantage, double margin,
                    std::vector<Candidate>& candidates) const {
    if (!vantage) {
        std::ranges::transform(notices_, std::back_inserter(candidates), &Notice::emitter);
        return;
    }
    const Position eye = vantage->place.position();
    Grid::for_each_row(*vantage, levels_, [&](const Grid::Cell& first, const Grid::Cell& end) {
        const auto begin = std::ranges::lower_bound(notices_, first, {}, &Notice::cell);
        const auto beyond = std::ranges::lower_bound(begin, notices_.end(), end, {}, &Notice::cell);
        const auto row = std::span(notices_).subspan(begin - notices_.begin(), beyond - begin);
        std::size_t found = candidates.size();
        candidates.resize(found + row.size());
        for (const auto& [cell, at, range, emitter] : row) {
            const std::array apart{at[0] - eye[0], at[1] - eye[1], at[2] - eye[2]};
            const double most = range + margin + 1; // with room for rounding
            candidates[found] = emitter;            // a branch here could not be predicted
            found += static_cast<std::size_t>(
                apart[0] * apart[0] + apart[1] * apart[1] + apart[2] * apart[2] <= most * most);
        }
        candidates.resize(found);
    });
}

} // namespace sparkwire
