#include "server/control/ledger.hpp"

#include "shared/text/limits.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

constexpr std::size_t remembered_requests = 16'384;
constexpr std::size_t remembered_answer_bytes = limits::mebibyte;

} // namespace

std::optional<Reply> Ledger::recall(std::uint64_t request, std::string_view line) const {
    if (request <= forgotten_) {
        return Reply::refusal(
            "too_old", fmt::format("request {} is too old to tell whether it was followed; new ones go "
                                   R"(on from {}, or from 1 after a "hello" with "restart": true)",
                                   request, last() + 1));
    }
    const auto found = kept_.find(request);
    if (found == kept_.end()) {
        return std::nullopt;
    }
    if (found->second.line_hash != key_of(line)) {
        return Reply::refusal("reused", fmt::format("request {} was a different line; new ones go on from {}",
                                                    request, last() + 1));
    }
    return Reply(found->second.reply).add("repeat", "true");
}

Tick Ledger::ticks_for(std::uint64_t request) const {
    const auto found = kept_.find(request);
    return found != kept_.end() ? found->second.ticks : 0;
}

void Ledger::keep(std::uint64_t request, std::string_view line, const Reply& reply, Tick ticks) {
    const std::uint64_t hash = key_of(line);
    if (!kept_.emplace(request, Kept{hash, reply, ticks}).second) {
        return;
    }
    // Edges can read the notebook, and a successor can mint another token.
    if (notebook_->is_open() && !reply.members.starts_with(R"("token")")) {
        notebook_->write(kind_, in_order(request), [&] {
            return fmt::format(R"("line":{},"ok":{},"members":{})", hash, reply.ok,
                               json_string(reply.members));
        });
    }
    bytes_ += reply.members.size();
    while (kept_.size() > remembered_requests || bytes_ > remembered_answer_bytes) {
        forget_lowest();
    }
}

void Ledger::resume(const Memos& memos, std::uint64_t forgotten) {
    forgotten_ = forgotten;
    Notebook::read(memos, kind_, [this](const std::string& request, const Json& memo) {
        const Reply reply{member_of(memo, "ok").boolean(), member_of(memo, "members").text()};
        kept_.emplace(std::stoull(request), Kept{member_of(memo, "line").bits(), reply});
        bytes_ += reply.members.size();
    });
}

void Ledger::forget_answers() {
    while (!kept_.empty()) {
        forget_lowest();
    }
}

void Ledger::forget_lowest() {
    const auto lowest = kept_.extract(kept_.begin());
    forgotten_ = lowest.key();
    if (notebook_->is_open()) {
        notebook_->erase(kind_, in_order(forgotten_));
    }
    bytes_ -= lowest.mapped().reply.members.size();
}

} // namespace sparkwire
