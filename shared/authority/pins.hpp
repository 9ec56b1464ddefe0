// Viewers whose place the game has taken out of their hands.
#pragma once

#include "shared/authority/notebook.hpp"

#include <set>

namespace sparkwire {

class Pins {
public:
    /// Puts a viewer at `vantage`, from where it follows `anchor` if there is one. Throws an Error if too
    /// many are pinned.
    Pin pin(const std::string& viewer, const Vantage& vantage, const std::optional<std::string>& anchor);

    Pin unpin(const std::string& viewer);

    /// Takes along the viewers on an anchor. They stay where they are if it is released, until another has
    /// its name.
    void follow(const std::string& anchor, const Vantage& vantage, Frame& frame);

    /// Writes down those that a frame has changed, and takes them up again.
    void note(const Frame& frame, Notebook& notebook) const;
    void resume(const Memos& memos);

private:
    struct Pinned {
        Vantage vantage;
        std::optional<std::string> anchor;
    };

    std::map<std::string, Pinned> pinned_;
    std::set<std::pair<std::string, std::string>> followers_; ///< anchor, viewer
};

} // namespace sparkwire
