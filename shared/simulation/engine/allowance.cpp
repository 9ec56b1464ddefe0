#include "shared/simulation/engine/allowance.hpp"

#include "sparkwire/error.hpp"

namespace sparkwire {

void Allowance::change_to(Allowance* allowance) {
    if (current != nullptr) {
        current->spent_ += unreported;
    }
    unreported = 0;
    current = allowance;
}

void Allowance::report_work() {
    change_to(current);
    if (current != nullptr && current->spent_ - current->renewed_ > current->cost_limits_.work) {
        throw Error("the timeline passes the limit of " + std::to_string(current->cost_limits_.work) +
                    " steps of work for one tick");
    }
}

void Allowance::require_room(std::size_t bytes) const {
    if (memory() + bytes > cost_limits_.memory) {
        throw Error("the timeline passes the limit of " +
                    std::to_string(cost_limits_.memory / limits::mebibyte) + " MiB of memory");
    }
}

void keep(std::size_t bytes) {
    if (Allowance* allowance = Allowance::current) {
        allowance->require_room(bytes);
        allowance->kept_ += bytes;
        spend(bytes * cost::byte);
    }
}

HeldMemory::~HeldMemory() {
    if (allowance_) {
        allowance_->held_ -= bytes_;
    }
}

void HeldMemory::set(std::size_t bytes) {
    if (!allowance_ && Allowance::current != nullptr) {
        allowance_ = Allowance::current->shared_from_this();
    }
    if (allowance_ && bytes != bytes_) {
        if (bytes > bytes_) {
            allowance_->require_room(bytes - bytes_);
        }
        allowance_->held_ += bytes - bytes_;
        bytes_ = bytes;
    }
}

void HeldMemory::swap(HeldMemory& other) noexcept {
    allowance_.swap(other.allowance_);
    std::swap(bytes_, other.bytes_);
}

} // namespace sparkwire
