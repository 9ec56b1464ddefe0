#include "server/cluster/replica.hpp"

namespace sparkwire {

void Replica::record(const Passage& passage) {
    if (passage.opening) {
        opening_ = *passage.opening;
        defines_.clear();
        memos_.clear();
    }
    if (opening_.started == 0) {
        opening_.started = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
    }
    for (const Frame& frame : passage.frames) {
        history_.record(frame);
        std::ranges::copy_if(frame.entries, std::back_inserter(defines_),
                             [](const Entry& entry) { return std::holds_alternative<Define>(entry); });
    }
    for (const auto& [key, text] : passage.memos) {
        if (text.empty()) {
            memos_.erase(key);
        } else {
            memos_[key] = text;
        }
    }
}

Passage Replica::checkpoint() const {
    Frame snapshot = history_.snapshot();
    snapshot.entries.insert(snapshot.entries.begin(), defines_.begin(), defines_.end());
    Passage passage{.opening = opening_, .memos = memos_};
    passage.frames.push_back(std::move(snapshot));
    return passage;
}

} // namespace sparkwire
