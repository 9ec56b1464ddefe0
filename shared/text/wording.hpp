// A user's text: reading it alike everywhere, and putting it into a message.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace sparkwire {

/// `text` with control characters escaped, so that it cannot forge a log line or drive a terminal.
std::string printable(std::string_view text);

/// `text` made printable, shortened if long, and in double quotes.
std::string quote(std::string_view text);

/// `; did you mean "x"?` for the candidate nearest to `name`, or nothing if none is near.
std::string suggestion(std::string_view name, std::span<const std::string_view> candidates);

/// A suggestion if there is one, else the list of `choices`.
std::string suggestion_or_choices(std::string_view name, std::span<const std::string_view> choices);

/// `text` without the UTF-8 byte-order mark that some editors put first.
std::string_view without_mark(std::string_view text);

/// `text` with ASCII letters in lower case, whatever the locale.
std::string lower_case(std::string_view text);

} // namespace sparkwire
