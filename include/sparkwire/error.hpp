// How bad input is reported: an exception, or a warning, that names the file, the place in it and the cause.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace sparkwire {

/// A place in a file. A line of 0 means the whole file.
struct Location {
    std::shared_ptr<const std::string> file;
    unsigned line = 0;
    unsigned column = 0;

    static Location of_file(std::string name);

    bool operator==(const Location&) const = default;

    /// "file:line:column: cause", without the parts that are unknown.
    [[nodiscard]] std::string describe(std::string_view cause) const;
};

/// Bad input, or a failure that the user can act on. `what()` is a complete message on one line.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
    Error(const Location& where, std::string_view cause)
        : std::runtime_error(where.describe(cause)), where_(where) {}

    [[nodiscard]] const Location& where() const { return where_; }

private:
    Location where_;
};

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

/// Messages about input that loads, but perhaps not as its author meant.
using Warnings = std::vector<std::string>;

} // namespace sparkwire
