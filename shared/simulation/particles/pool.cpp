#include "shared/simulation/particles/pool.hpp"

#include <algorithm>
#include <utility>

namespace sparkwire {

Pool::Pool(std::shared_ptr<const Definition> definition, std::uint16_t part, Machine& machine,
           const Settings& settings)
    : definition_(std::move(definition)), part_(definition_->effect.parts[part]),
      routines_(definition_->routines[part]), machine_(machine), settings_(settings), senses_(part_.senses()),
      emitters_(part_, routines_, machine, settings.particles), table_(0), part_number_(part) {
    auto columns = static_cast<Register>(strand_column() + (part_.material.ribbon ? 1 : 0));
    for (std::size_t c = 0; settings.interpolate && c < channel::count; ++c) {
        const Register source = part_.channels[c].value_or(0);
        const bool is_position = c < channel::size;
        if (!channel::is_interpolated(c) || part_.constant_channel(c) ||
            !(is_position || routines_.step_programs.written[source])) {
            continue;
        }
        const bool is_afresh = routines_.step_programs.look_columns[source] &&
                               std::ranges::count(position_copies_, source, &Carry::from) == 0;
        std::vector<Carry>& copies = is_position ? position_copies_ : is_afresh ? look_swaps_ : look_copies_;
        const auto same = std::ranges::find(copies, source, &Carry::from);
        previous_columns_[c] = !is_position && same != copies.end()
                                   ? same->to
                                   : copies.emplace_back(Carry{source, columns++}).to;
    }
    table_ = Table(columns);
    spend(cost::entry + (columns + part_.tick.columns) * cost::visit);
}

void Pool::move(std::uint32_t row, const Sample& sample) {
    const Emitter& emitter = emitters_[row];
    if (!part_.follows_emitter && emitter.live != 0 &&
        cell_of(sample.place + emitters_.anchoring(row).offset) != cell_of(emitter.place)) {
        keep_cells();
    }
    emitters_.move(row, sample);
}

void Pool::keep_cells() {
    if (!first_cell_column_) {
        first_cell_column_ = table_.columns();
        table_.widen(3);
        fill_cells(0);
    }
}

/// Gives the particles from `first` on the cells that their emitters are in, if it keeps any.
void Pool::fill_cells(std::size_t first) {
    if (first_cell_column_ && first != size()) {
        const auto lanes = [&](std::size_t axis) {
            return table_.column(*first_cell_column_ + axis) + first;
        };
        fetch_cells(first, size() - first, {lanes(0), lanes(1), lanes(2)});
    }
}

template <class Predicate>
void Pool::remove_where(Predicate is_gone) {
    spend(cost::visit * size());
    holes_.clear();
    for (std::uint32_t index = 0; index < size(); ++index) {
        const std::uint32_t row = emitter_rows()[index];
        if (Emitter& emitter = emitters_[row]; is_gone(emitter, index)) {
            emitter.account.thinned = true;
            emitters_.lose_particles(row, 1);
            holes_.push_back(index);
        }
    }
    spend(table_.columns() * (cost::visit + holes_.size() * cost::byte));
    table_.remove(holes_);
}

std::size_t Pool::evict(Tick tick, std::size_t& ties) {
    const std::size_t before = size();
    remove_where([&](Emitter& /*emitter*/, std::size_t index) {
        const Tick born = birth_ticks()[index];
        const bool takes_tie = born == tick && ties != 0;
        ties -= takes_tie ? 1 : 0;
        return born < tick || takes_tie;
    });
    if (part_.is_beam() && size() != before) {
        remove_where(
            [](const Emitter& emitter, std::size_t /*index*/) { return emitter.live != emitter.admitted; });
    }
    return before - size();
}

std::size_t Pool::keep_within(std::uint32_t most) {
    const std::size_t before = size();
    remove_where([most](const Emitter& emitter, std::size_t /*index*/) { return emitter.live > most; });
    return before - size();
}

void Pool::mark_for_removal(std::uint32_t row) {
    emitters_[row].is_marked = true;
    has_marked_ = true;
}

std::size_t Pool::remove_marked(const Emitters::OnRetired& on_retired) {
    const std::size_t before = size();
    if (std::exchange(has_marked_, false)) {
        remove_where([](const Emitter& emitter, std::size_t /*index*/) { return emitter.is_marked; });
        emitters_.retire_marked(on_retired);
    }
    return before - size();
}

std::vector<std::uint32_t> Pool::adopt(const Pool& other) {
    std::vector<std::uint32_t> taken;
    std::vector<std::uint32_t> rows(other.emitters_.rows());
    for (std::uint32_t row = 0; row < rows.size(); ++row) {
        if (other.emitters_[row].id != 0) {
            rows[row] = taken.emplace_back(emitters_.adopt(other.emitters_, row));
        }
    }
    if (other.first_cell_column_) {
        keep_cells();
    }
    const std::size_t first = size();
    spend(other.size() * table_.columns() * cost::byte);
    table_.resize(first + other.size());
    for (std::size_t column = 0; column < other.table_.columns(); ++column) {
        std::copy_n(other.table_.column(column), other.size(), table_.column(column) + first);
    }
    for (Lane& row : std::span(table_.column(particle_column::emitter) + first, other.size())) {
        row = rows[row];
    }
    if (!other.first_cell_column_) {
        fill_cells(first);
    }
    has_looks_ = has_looks_ && other.has_looks_;
    has_stale_positions_ = has_stale_positions_ || other.has_stale_positions_;
    typical_life_ = typical_life_ ? typical_life_ : other.typical_life_;
    peak_ = std::max(peak_.value_or(0), size());
    return taken;
}

void Pool::list_ordinals(const std::set<Id>& roots, ParticleSubsets& subsets) const {
    spend((emitters_.rows() + size()) * cost::lookup);
    std::vector<std::vector<std::uint32_t>*> lists(emitters_.rows());
    for (std::uint32_t row = 0; row < lists.size(); ++row) {
        if (const Emitter& emitter = emitters_[row]; emitter.id != 0 && roots.contains(emitter.root)) {
            ParticleSubset& subset = subsets[emitter.id];
            subset.account = emitter.account;
            lists[row] = &subset.ordinals;
            for (const Ancestor& ancestor : emitters_.ancestors(row)) {
                subsets[ancestor.emitter].ordinals.push_back(ancestor.ordinal);
            }
        }
    }
    for (std::size_t index = 0; index < size(); ++index) {
        if (auto* list = lists[table_.column(particle_column::emitter)[index]]) {
            list->push_back(table_.column(particle_column::ordinal)[index]);
        }
    }
}

bool Pool::trim() {
    const std::optional<std::size_t> peak = std::exchange(peak_, std::nullopt);
    table_.trim(std::max(peak.value_or(0), size()));
    earlier_points_.trim(std::max(peak.value_or(0), earlier_points_.rows()));
    return peak || emitters_.rows() != 0;
}

} // namespace sparkwire
