// The authoritative server. Sparkwire has no socket here, and ticks when the game does.
#include "options.hpp"

#include <sparkwire/server.hpp>

#include <iostream>
#include <thread>

namespace {

constexpr unsigned ticks_to_time_out = 10 * tick_rate;

/// What the server keeps for one client. Erasing it puts out the torch and closes the line.
struct Seat {
    std::uint32_t id = 0;
    sparkwire::Line line;
    sparkwire::AnchorHandle anchor;
    sparkwire::EmitterHandle torch;
    Snapshot snapshot;
    std::size_t allowance = 0;   ///< inputs that it may yet apply, which keeps it to one a tick on average
    std::uint32_t last_shot = 0; ///< an input's number
    std::uint32_t reloaded = 0;  ///< the tick at which an empty gun is full again
    std::uint32_t heard = 0;     ///< the tick of its latest packet
};

std::string name_of(std::uint32_t id) {
    return "player " + std::to_string(id);
}

Vector spawn_point(std::uint32_t id) {
    return heading(static_cast<std::int16_t>(id % most_players * 360 / most_players + 150)) * 4.5F;
}

class Match {
public:
    explicit Match(const Options& options) : connection_(options.server, options.delay) {
        std::cout << "listening on port " << connection_.port() << std::endl;
    }

    void run_tick() {
        connection_.receive(
            [this](std::uint8_t kind, sf::Packet& packet, const Address& from) { take(kind, packet, from); });
        std::erase_if(seats_, [this](const auto& entry) {
            return tick_ - entry.second.heard > ticks_to_time_out && players_.erase(entry.second.id) != 0;
        });
        for (auto& [address, seat] : seats_) {
            seat.allowance = std::min(seat.allowance + 1, most_inputs);
            Player& player = players_.at(seat.id);
            player.rounds = player.rounds == 0 && tick_ >= seat.reloaded ? magazine : player.rounds;
            seat.anchor.move({.at = in_world(player.at)});
        }
        tick_ = effects_.advance();
        for (auto& [address, seat] : seats_) {
            send_snapshot(seat, address);
            connection_.send(seat.line, address);
        }
        connection_.flush();
    }

private:
    void take(std::uint8_t kind, sf::Packet& packet, const Address& from) {
        // A real game would authenticate the client here, and every packet after.
        if (kind == inputs_kind && !seats_.contains(from) && seats_.size() < most_players) {
            seats_.emplace(from, join());
        }
        const auto found = seats_.find(from);
        if (found == seats_.end()) {
            return;
        }
        Seat& seat = found->second;
        seat.heard = tick_;
        if (kind == sparkwire_kind) {
            seat.line.receive(datagram_in(packet));
        }
        for (Input input; kind == inputs_kind && seat.allowance > 0 && read(packet, input);) {
            if (input.number > seat.snapshot.last_input) {
                apply(seat, input);
            }
        }
    }

    Seat join() {
        const std::uint32_t id = ++last_id_;
        players_[id] = {.at = spawn_point(id)};
        // The entity lets each client draw the torch on the player as it draws that player.
        auto anchor = effects_.anchor({.at = in_world(spawn_point(id)), .entity = id});
        const auto [red, green, blue] = color_of(id);
        auto torch = effects_.start(
            "torch",
            {.at = in_world(torch_offset), .anchor = anchor, .params = {{"tint", {red, green, blue}}}});
        return {id, effects_.admit(name_of(id), line_settings), std::move(anchor), std::move(torch)};
    }

    void apply(Seat& seat, const Input& input) {
        --seat.allowance;
        seat.snapshot.last_input = input.number;
        Player& player = players_.at(seat.id);
        walk(player, input);
        if (!input.fires) {
            return;
        }
        if (player.rounds > 0 && input.number - seat.last_shot >= ticks_between_shots) {
            shoot(seat, input);
        } else {
            auto& refused = seat.snapshot.refused;
            std::shift_right(refused.begin(), refused.end(), 1);
            refused.front() = input.number;
        }
    }

    void shoot(Seat& seat, const Input& input) {
        Player& player = players_.at(seat.id);
        --player.rounds;
        seat.last_shot = input.number;
        seat.reloaded = tick_ + ticks_to_reload;

        // Everyone sees this flash. On the shooter's screen it takes over from the one that is already there.
        const Hit hit = trace(players_, seat.id);
        sparkwire::Event flash = flash_of(seat.id, input, hit);
        flash.anchor = seat.anchor;
        flash.predicted_by = name_of(seat.id);
        effects_.emit("flash", flash);

        const Vector way = heading(input.aim);
        effects_.emit("impact", {.at = in_world(player.at + way * hit.range),
                                 .normal = sparkwire::Float3{-way.x, way.y, 0}});
        if (hit.victim != 0 && --players_.at(hit.victim).health == 0) {
            ++player.score;
            Player& victim = players_.at(hit.victim);
            effects_.emit("explosion", {.at = in_world(victim.at), .normal = sparkwire::Float3{0, 0, 1}});
            victim = {.at = spawn_point(hit.victim + tick_), .score = victim.score};
        }
    }

    void send_snapshot(Seat& seat, const Address& to) {
        seat.snapshot.tick = tick_;
        seat.snapshot.you = seat.id;
        sf::Packet packet = packet_of(snapshot_kind);
        write(packet, seat.snapshot);
        for (const auto& [id, player] : players_) {
            write(packet << id, player);
        }
        connection_.send(packet, to);
    }

    sparkwire::Server effects_{{.effects = {ARENA_EFFECTS}, .tick_rate = tick_rate, .driven = true}};
    Connection connection_;
    std::map<Address, Seat> seats_;
    Players players_;
    std::uint32_t last_id_ = 0;
    std::uint32_t tick_ = 0;
};

} // namespace

int main(int argc, char** argv) try {
    Match match(Options(argc, argv));
    for (auto due = Clock::now();; due += std::chrono::nanoseconds(std::chrono::seconds(1)) / tick_rate) {
        std::this_thread::sleep_until(due);
        match.run_tick();
    }
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
