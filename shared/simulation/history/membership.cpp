#include "shared/simulation/history/membership.hpp"

#include "shared/platform/compiler/prefetch.hpp"

#include <utility>

namespace sparkwire {

std::size_t Membership::find(Id id) const {
    if (settled_ == 0 || id > members_[settled_ - 1].id) {
        return settled_;
    }
    if (last_found_ < settled_ && members_[last_found_].id == id) {
        return last_found_;
    }
    std::size_t low = last_found_ < settled_ && members_[last_found_].id <= id ? last_found_ : 0;
    std::size_t stride = 1;
    for (; low + stride < settled_ && members_[low + stride].id <= id; stride *= 2) {
        low += stride;
    }
    const std::span near(&members_[low], std::min(stride + 1, settled_ - low));
    last_found_ =
        low + static_cast<std::size_t>(std::ranges::lower_bound(near, id, {}, &Member::id) - near.begin());
    return members_[last_found_].id == id ? last_found_ : settled_;
}

Membership::State Membership::operator[](Id id) const {
    const std::size_t place = find(id);
    return place != settled_ ? members_[place].state : State::absent;
}

Membership::State Membership::set(Id id, State state) {
    const std::size_t place = find(id);
    if (place == settled_) {
        if (state != State::absent) {
            members_.push_back({id, state});
        }
        return State::absent;
    }
    absent_ -= members_[place].state == State::absent ? 1 : 0;
    absent_ += state == State::absent ? 1 : 0;
    return std::exchange(members_[place].state, state);
}

void Membership::settle() {
    const auto newest = members_.begin() + static_cast<std::ptrdiff_t>(settled_);
    if (settled_ != 0 && newest != members_.end() && newest->id < std::prev(newest)->id) {
        std::ranges::inplace_merge(members_, newest, {}, &Member::id);
    }
    if (absent_ > members_.size() / 3) {
        std::erase_if(members_, [](const Member& member) { return member.state == State::absent; });
        absent_ = 0;
        last_found_ = 0;
    }
    settled_ = members_.size();
}

void Membership::prefetch() const {
    constexpr std::size_t members_a_line = 64 / sizeof(Member);
    for (std::size_t ahead = 0; ahead < 8 * members_a_line && last_found_ + ahead < settled_;
         ahead += members_a_line) {
        prefetch_to_read(&members_[last_found_ + ahead]);
    }
    if (settled_ != 0) {
        prefetch_to_read(&members_[settled_ - 1]);
    }
}

void Membership::list(std::vector<Id>& ids) const {
    for (const Member& member : members_) {
        if (member.state != State::absent) {
            ids.push_back(member.id);
        }
    }
}

} // namespace sparkwire
