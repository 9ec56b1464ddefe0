#include "sparkwire/amount.hpp"

#include "shared/engine/float_mode.hpp"
#include "shared/json/json.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

namespace sparkwire {
namespace {

Amount eased(Amount::Members members, const Easings& ease) {
    if (!ease.empty()) {
        members.emplace_back("ease",
                             ease.size() == 1 ? Amount(ease[0]) : Amount::list({ease.begin(), ease.end()}));
    }
    return Amount::object(members);
}

Amount keyed(const Keys& keys) {
    const FloatMode mode;
    Amount::Members members;
    for (const auto& [at, value] : keys) {
        members.emplace_back(fmt::format("{}", at), value);
    }
    return Amount::object(members);
}

} // namespace

Amount::Amount(double number) {
    const FloatMode mode;
    json_ = fmt::format("{}", number);
    if (!std::isfinite(number)) {
        throw Error("a number must be finite, not " + json_);
    }
}

Amount::Amount(const char* text)
    : Amount(std::string(text != nullptr ? text : throw Error("a text cannot be a null pointer"))) {}

Amount::Amount(const std::string& text) : json_(json_string(text)) {}

Amount::Amount(std::initializer_list<Amount> parts)
    : json_((parts.size() == 1 ? *parts.begin() : list(parts)).json_) {}

Amount Amount::verbatim(std::string json) {
    Amount amount(0);
    amount.json_ = std::move(json);
    return amount;
}

Amount Amount::object(const Members& members) {
    std::vector<std::string> parts;
    for (const auto& [key, value] : members) {
        parts.push_back(json_string(key) + ": " + value.json_);
    }
    return verbatim(fmt::format("{{{}}}", fmt::join(parts, ", ")));
}

Amount Amount::list(const std::vector<Amount>& items) {
    std::vector<std::string> parts;
    std::ranges::transform(items, std::back_inserter(parts), &Amount::json);
    return verbatim(fmt::format("[{}]", fmt::join(parts, ", ")));
}

Amount Amount::typed(const std::string& type, Members members, const Members& more) {
    members.emplace(members.begin(), "type", type);
    members.insert(members.end(), more.begin(), more.end());
    return object(members);
}

Amount over_life(const Keys& keys, const Easings& ease) {
    return eased({{"over_life", keyed(keys)}}, ease);
}

Amount over_cycle(const Keys& keys, const Easings& ease) {
    return eased({{"over_cycle", keyed(keys)}}, ease);
}

Amount curve_of(const Amount& input, const Keys& keys, const Easings& ease) {
    return eased({{"curve", keyed(keys)}, {"of", input}}, ease);
}

Amount three(const Amount& start, const Amount& middle, const Amount& end, double at, const Easings& ease) {
    return eased({{"three", Amount::list({start, middle, end})}, {"middle", at}}, ease);
}

Amount pulse(const Amount& peak) {
    return Amount::object({{"pulse", peak}});
}

Amount keep(const Amount& fraction, const Amount& time) {
    return Amount::object({{"keep", fraction}, {"per", time}});
}

} // namespace sparkwire
