// Records three seconds of a duel to duel.swlog, as fast as it can.
#include <sparkwire/server.hpp>

#include <iostream>

int main() try {
    sparkwire::Server server({.record = "duel.swlog", .overwrite = true, .driven = true});
    for (int tick = 0; tick < 60; ++tick) {
        if (tick % 20 == 0) {
            const double side = tick % 40 == 0 ? -10 : 10;
            server.emit("sparks", {.at = {side, 1, 0}, .count = 25});
        }
        server.advance();
    }
    server.stop();
    server.wait();
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
