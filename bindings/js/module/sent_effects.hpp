// The effects that a browser's viewer can play itself. The compiler would double the download, so these are
// the compiled versions that its timeline has defined, or that its server has told it to preload.
#pragma once

#include "client/view/playhead.hpp"

namespace sparkwire {

class SentEffects {
public:
    /// By the full names of variables. An event's normal, for one, is "variable.event.normal.x" and so on.
    using Values = std::map<std::string, float>;

    void note_preload(const Define& define);

    /// Sets the effect and the arguments of `start`, and returns that effect. Null, with one warning for each
    /// name, if no version has come that takes these values.
    std::shared_ptr<const Definition> resolve(const std::string& name, const Values& values,
                                              const Playhead& playhead, Start& start);

private:
    struct Preloaded {
        Define define;
        std::shared_ptr<const Definition> definition; ///< null until it is first wanted
    };

    std::vector<std::shared_ptr<const Definition>> versions_of(const std::string& name,
                                                               const Playhead& playhead);

    std::deque<Preloaded> preloaded_; ///< the oldest first
    std::set<std::string> missed_;
};

} // namespace sparkwire
