// Reads Molang, the expression language of Bedrock's effects and of ours.
#pragma once

#include "shared/expression/expression.hpp"
#include "shared/text/error.hpp"

#include <string_view>

namespace sparkwire {

/// Throws an Error that names `where`, the character and the cause.
Expression parse_expression(std::string_view text, const Location& where, Warnings& warnings);

/// "Size", "v.size" and "variable.size" all give "variable.size"; "q.x" gives "query.x".
std::string full_variable_name(std::string_view name);

} // namespace sparkwire
