// Carries Sparkwire's datagrams over a game's own connection, in place of its UDP port, DTLS and tokens.
#pragma once

#include "sparkwire/basics.hpp"

#include <memory>
#include <optional>

namespace sparkwire {

class LineEnd;

struct LineSettings {
    /// The most that the game can carry in one message, from 256. No datagram is over 1,200 in any case.
    std::size_t datagram_bytes = 1200;
};

/// One end of a line. The game's connection may lose, repeat and reorder datagrams, but must not let them be
/// forged or altered. Safe from any thread, and never waits.
class Line {
public:
    Line();
    explicit Line(std::unique_ptr<LineEnd> end);
    Line(Line&& other) noexcept;
    Line& operator=(Line&& other) noexcept;

    /// On a server, it lets the viewer go.
    ~Line();

    /// Takes a datagram from the other end. One that makes no sense is ignored.
    void receive(ByteSpan datagram);

    /// The next datagram for the other end. Take them all in each frame or tick.
    [[nodiscard]] std::optional<Bytes> take();

    /// For the library's own use. Throws an Error if it is empty, as the rest do.
    [[nodiscard]] LineEnd& end() const;

private:
    std::unique_ptr<LineEnd> end_;
};

} // namespace sparkwire
