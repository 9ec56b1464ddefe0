// A hash table by id, in one array. Adding and removing allocate nothing once it has grown.
#pragma once

#include "shared/platform/compiler/prefetch.hpp"
#include "shared/simulation/timeline/id_hash.hpp"

#include <utility>
#include <vector>

namespace sparkwire {

/// Ids are not 0. Nothing may depend on the order in which `each` visits them.
template <class Value>
class IdMap {
public:
    [[nodiscard]] std::size_t size() const { return size_; }

    /// The default value if `id` is absent.
    [[nodiscard]] Value operator[](Id id) const { return slots_.empty() ? Value() : slots_[find(id)].value; }

    void set(Id id, Value value) {
        if (2 * size_ >= slots_.size()) {
            grow();
        }
        Slot& slot = slots_[find(id)];
        size_ += slot.id == 0 ? 1 : 0;
        slot = {id, value};
    }

    void erase(Id id) {
        std::size_t hole = slots_.empty() ? 0 : find(id);
        if (slots_.empty() || slots_[hole].id == 0) {
            return;
        }
        // Move back each later slot whose search passes the hole, since a search ends at an empty slot.
        for (std::size_t next = wrap(hole + 1); slots_[next].id != 0; next = wrap(next + 1)) {
            if (wrap(next - home(slots_[next].id)) >= wrap(next - hole)) {
                slots_[std::exchange(hole, next)] = slots_[next];
            }
        }
        slots_[hole] = {};
        --size_;
    }

    /// Asks for the memory that a search for `id` will read. GCC drops a call that only prefetches.
    [[gnu::always_inline]] void prefetch(Id id) const {
        if (!slots_.empty()) {
            prefetch_to_read(&slots_[home(id)]);
        }
    }

    template <class Visit>
    void each(Visit visit) const {
        for (const Slot& slot : slots_) {
            if (slot.id != 0) {
                visit(slot.value);
            }
        }
    }

private:
    struct Slot {
        Id id = 0;
        Value value{};
    };

    [[nodiscard]] std::size_t wrap(std::size_t index) const { return index & (slots_.size() - 1); }
    [[nodiscard]] std::size_t home(Id id) const { return wrap(derived_id(id, salt_) >> 24); }

    /// The slot of `id`, or the empty one where it belongs.
    [[nodiscard]] std::size_t find(Id id) const {
        std::size_t index = home(id);
        while (slots_[index].id != id && slots_[index].id != 0) {
            index = wrap(index + 1);
        }
        return index;
    }

    void grow() {
        constexpr std::size_t fewest_slots = 8;
        const std::vector<Slot> old =
            std::exchange(slots_, std::vector<Slot>(std::max(2 * slots_.size(), fewest_slots)));
        for (const Slot& slot : old) {
            if (slot.id != 0) {
                slots_[find(slot.id)] = slot;
            }
        }
    }

    std::vector<Slot> slots_; ///< a power of two of them, at most half in use
    std::size_t size_ = 0;
    std::uint64_t salt_ = IdHash()(0);
};

} // namespace sparkwire
