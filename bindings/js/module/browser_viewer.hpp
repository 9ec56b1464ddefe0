// `Viewer`, with the arguments and results that src/viewer.js has. That file documents each function.
#pragma once

#include "bindings/js/module/sent_effects.hpp"
#include "bindings/js/module/values.hpp"
#include "client/api/viewer_parts.hpp"

namespace sparkwire {

class BrowserViewer : public std::enable_shared_from_this<BrowserViewer> {
public:
    /// `source` has a `log` and its `name`, the `name` of a server behind a WebSocket, or the `datagramBytes`
    /// of a game's own connection.
    BrowserViewer(const JsValue& source, const ViewerSettings& settings);

    void receive(const val& datagram);
    val take();

    void advance(const val& seconds);
    void seek(const val& tick);
    bool settle(const val& tick);
    bool rewind(const val& tick);
    void return_to_present() { viewer_.return_to_present(); }

    void look_from(const val& at, const val& world);
    void set_caps(const val& caps);
    void place(const val& entity, const val& pose);

    bool play(const val& effect, const val& event, bool once);
    bool stop(const val& key);
    bool cancel(const val& key);

    val draw_list(const val& view, const val& aspect, const val& settings);
    val texture(const val& material, const val& map);

    val status();
    val link();
    std::string digest() { return hex_of(viewer_.digest()); }
    double sight(const val& from, const val& to);

    [[nodiscard]] Viewer& viewer() { return viewer_; }

private:
    std::unique_ptr<Source> open(const JsValue& source, JoinSettings join, Line& line);

    SentEffects effects_;
    std::optional<Tick> first_tick_; ///< of a log
    std::optional<Tick> last_tick_;
    Viewer viewer_;
};

} // namespace sparkwire
