#pragma once

#include "shared/text/error.hpp"

namespace sparkwire {

/// Refuses a command that has nothing wrong with it, for want of room or time. It can be sent again later.
class Overloaded : public Error {
public:
    /// Above that of every effect.
    static constexpr unsigned no_priority = 10;

    explicit Overloaded(const std::string& message, unsigned least_priority = no_priority)
        : Error(message), least_priority_(least_priority) {}

    /// The lowest priority of an effect that would have been taken.
    [[nodiscard]] unsigned least_priority() const { return least_priority_; }

private:
    unsigned least_priority_;
};

} // namespace sparkwire
