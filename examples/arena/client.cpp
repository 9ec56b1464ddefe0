// A player's window. `Client::run_frame` has the order in which a game calls its viewer.
#include "forecast.hpp"
#include "options.hpp"
#include "report.hpp"
#include "scenery.hpp"

#include <sparkwire/sfml.hpp>

#include <iostream>

namespace {

constexpr double longest_frame = 0.25; // seconds

std::int16_t degrees_of(Vector way) {
    return static_cast<std::int16_t>(std::lround(std::atan2(way.y, way.x) * 180 / std::numbers::pi));
}

Input person(const sf::RenderWindow& window, const Player& own) {
    if (!window.hasFocus()) {
        return {.aim = own.aim};
    }
    using Keys = sf::Keyboard;
    const auto axis = [](Keys::Key less, Keys::Key more) {
        return static_cast<std::int8_t>(Keys::isKeyPressed(more) - Keys::isKeyPressed(less));
    };
    return {.right = axis(Keys::A, Keys::D),
            .down = axis(Keys::W, Keys::S),
            .aim = degrees_of(window.mapPixelToCoords(sf::Mouse::getPosition(window)) - own.at),
            .fires = sf::Mouse::isButtonPressed(sf::Mouse::Left)};
}

/// It paces up and down, and shoots at someone else.
Input bot(const Players& players, std::uint32_t own, std::uint32_t ticks) {
    Input input{.down = static_cast<std::int8_t>(ticks / 50 % 2 == 0 ? 1 : -1)};
    for (const auto& [id, other] : players) {
        if (id != own) {
            input.aim = degrees_of(other.at - players.at(own).at);
            input.fires = true;
        }
    }
    return input;
}

class Client {
public:
    explicit Client(const Options& options)
        : options_(options), connection_({sf::IpAddress::Any, sf::Socket::AnyPort}, options.delay) {
        window_.setView(Scenery::view());
        window_.setFramerateLimit(tick_rate);
    }

    void run() {
        for (sf::Clock clock; window_.isOpen();) {
            for (sf::Event event{}; window_.pollEvent(event);) {
                if (event.type == sf::Event::Closed) {
                    return;
                }
            }
            run_frame(std::min<double>(clock.restart().asSeconds(), longest_frame) * tick_rate);
        }
    }

private:
    void run_frame(double ticks) {
        connection_.receive([this](std::uint8_t kind, sf::Packet& packet, const Address& from) {
            if (from == options_.server) {
                take(kind, packet);
            }
        });
        window_.clear();
        if (forecast_.has_begun()) {
            const std::uint32_t own = forecast_.latest().you;
            const std::vector<Input> shots = take_inputs(ticks);
            forecast_.pass(ticks);
            const Players players = forecast_.players();

            // The server's effects are shown at the same moment as the other players,
            viewer_.seek(forecast_.tick());
            // what is on a player goes where that player is drawn,
            for (const auto& [id, player] : players) {
                viewer_.place(id, {.at = in_world(player.at)});
            }
            // and one's own shots do not wait for the server.
            for (const Input& shot : shots) {
                viewer_.emit("flash", flash_of(own, shot, trace(players, own)));
            }
            tally_.shots += shots.size();

            scenery_.draw(window_, players);
            window_.draw(particles_);
            if (options_.report) {
                report(window_, viewer_, players, own, tally_, !shots.empty());
            }
            connection_.send(viewer_.line(), options_.server);
        }
        send_inputs();
        connection_.flush();
        window_.display();
    }

    void take(std::uint8_t kind, sf::Packet& packet) {
        if (kind == sparkwire_kind) {
            viewer_.line().receive(datagram_in(packet));
        }
        if (Snapshot snapshot; kind == snapshot_kind && read(packet, snapshot)) {
            Player player;
            for (std::uint32_t id = 0; packet >> id && read(packet, player);) {
                snapshot.players[id] = player;
            }
            forecast_.add(snapshot);
            // Snapshots repeat a refusal, and only the first finds anything to cancel.
            for (const std::uint32_t key : snapshot.refused) {
                tally_.cancelled += viewer_.cancel(key) ? 1 : 0;
            }
        }
    }

    /// One for each whole tick that has passed. Returns those that fire.
    std::vector<Input> take_inputs(double ticks) {
        const std::uint32_t own = forecast_.latest().you;
        const Players players = forecast_.players();
        std::vector<Input> shots;
        for (spare_ticks_ += ticks; spare_ticks_ >= 1; --spare_ticks_) {
            if (forecast_.unacknowledged().size() == most_inputs) {
                continue; // the server has gone quiet
            }
            Input input = options_.bot ? bot(players, own, last_input_) : person(window_, players.at(own));
            input.number = ++last_input_;
            // The count of rounds is a round trip old, so the server refuses the last shots of a burst.
            input.fires =
                input.fires && players.at(own).rounds > 0 && input.number - last_shot_ >= ticks_between_shots;
            if (input.fires) {
                last_shot_ = input.number;
                shots.push_back(input);
            }
            forecast_.add(input);
        }
        return shots;
    }

    /// With none, it asks to join.
    void send_inputs() {
        sf::Packet packet = packet_of(inputs_kind);
        for (const Input& input : forecast_.unacknowledged()) {
            write(packet, input);
        }
        connection_.send(packet, options_.server);
    }

    Options options_;
    Connection connection_;
    sf::RenderWindow window_{{960, 600}, "Arena", sf::Style::Close};
    sparkwire::Viewer viewer_{line_settings, {.effects = {ARENA_EFFECTS}}};
    sparkwire::ParticleLayer particles_{viewer_};
    Scenery scenery_;
    Forecast forecast_;
    Tally tally_;
    double spare_ticks_ = 0;
    std::uint32_t last_input_ = 0;
    std::uint32_t last_shot_ = 0;
};

} // namespace

int main(int argc, char** argv) try {
    Client(Options(argc, argv)).run();
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
