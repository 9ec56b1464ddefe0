// A duel in a yard. A bot shoots at a player, who hides behind smoke, dies when it thins, and watches a
// killcam. `Match` is a game's server and `Client` is a player's side. Here they share one process.
#include <sparkwire/opengl.hpp>
#include <sparkwire/server.hpp>
#include <sparkwire/viewer.hpp>

#include <SFML/Graphics/Image.hpp>
#include <SFML/OpenGL.hpp>
#include <SFML/Window.hpp>

#include <algorithm>
#include <cmath>
#include <iostream>
#include <numbers>

namespace {

using sparkwire::Position;
using sparkwire::Tick;

constexpr Tick second = 60;               // ticks
constexpr Tick killcam_delay = second;    // from a death to its killcam
constexpr Tick killcam_lead = 3 * second; // how long before the death the killcam begins
constexpr Tick killcam_length = 4 * second;
constexpr Tick between_shots = second / 6;
constexpr double least_visibility = 0.3; // that the bot needs
constexpr double body_radius = 0.4;
constexpr double body_height = 1.8;
constexpr int full_health = 4;

Position operator+(const Position& a, const Position& b) {
    return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}

Position operator*(const Position& a, double factor) {
    return {a[0] * factor, a[1] * factor, a[2] * factor};
}

/// Of length 1.
Position direction(const Position& from, const Position& to) {
    const Position way = to + from * -1;
    return way * (1 / std::hypot(way[0], way[1], way[2]));
}

sparkwire::Float3 floats(const Position& a) {
    return {static_cast<float>(a[0]), static_cast<float>(a[1]), static_cast<float>(a[2])};
}

/// Someone in the match. Particles bounce off the colliders, which move and turn with the anchor.
struct Fighter {
    Fighter(sparkwire::Server& server, const Position& start, const std::string& surface)
        : feet(start), anchor(server.anchor({.at = start})),
          body(server.collider({.shape = sparkwire::CapsuleShape{body_radius, body_height},
                                .at = Position{0, body_height / 2, 0},
                                .anchor = anchor,
                                .surface = surface})),
          gun(server.collider({.shape = sparkwire::BoxShape{{0.12, 0.16, 0.9}},
                               .at = Position{0, 1.3, 0.5},
                               .anchor = anchor,
                               .surface = "metal"})) {}

    [[nodiscard]] Position chest() const { return feet + Position{0, 1.3, 0}; }

    void face(const Fighter& other) {
        const Position way = direction(feet, other.feet);
        anchor.move(
            {.at = feet, .yaw = static_cast<float>(std::atan2(way[0], way[2]) * 180 / std::numbers::pi)});
    }

    Position feet;
    sparkwire::AnchorHandle anchor;
    sparkwire::ColliderHandle body;
    sparkwire::ColliderHandle gun;
};

/// The rules of one round.
class Round {
public:
    explicit Round(sparkwire::Server& server)
        : server_(server), player_(server, {-5, 0, -4.5}, "flesh"), bot_(server, {7, 1.5, -1}, "metal") {}

    void run_tick() {
        if (!is_won()) {
            move_player();
            run_bot();
        } else if (age_ == fall_) {
            player_.anchor.move({.at = player_.feet + Position{0, body_radius, 0}, .pitch = -90});
        }
        ++age_;
    }

    [[nodiscard]] bool is_won() const { return health_ == 0; }
    [[nodiscard]] double visibility() const { return visibility_; }

private:
    /// A real game would read the player's input here.
    void move_player() {
        player_.feet[2] = std::min(player_.feet[2] + 2.0 / second, -1.0);
        player_.face(bot_);
        if (age_ == second / 2) {
            server_.emit("grenade", {.at = player_.chest() + Position{0.8, 0.4, 0},
                                     .velocity = sparkwire::Float3{5, 5, 1.4F}});
        }
    }

    void run_bot() {
        // The server moves the smoke exactly as every viewer does, so the bot sees what a player would.
        // Whether a wall is in the way is for the game's own physics to say.
        const bool saw = visibility_ >= least_visibility;
        visibility_ = server_.sight(bot_.chest(), player_.chest());
        const bool sees = visibility_ >= least_visibility;
        if (sees != saw) {
            std::cout << (sees ? "the bot sees the player" : "the bot is blinded") << '\n';
        }
        if (sees) {
            bot_.face(player_);
        }
        if (sees && (age_ + 1) % between_shots == 0) {
            shoot();
        }
    }

    /// Each shot is better aimed than the last. The game decides what is a hit, and the effect shows it.
    void shoot() {
        const double miss = std::max(3 - 0.1 * shots_, 0.0);
        const double turn = 2.4 * shots_++;
        const Position aim = direction(
            bot_.chest(), player_.chest() + Position{0, 0.6 * std::sin(turn), std::cos(turn)} * miss);
        server_.emit("shot", {.at = bot_.chest() + aim * 1.1, .normal = floats(aim)});
        if (miss < body_radius && --health_ == 0) {
            std::cout << "the player dies\n";
            fall_ = age_ + second / 4; // once the last bullet has arrived
        }
    }

    sparkwire::Server& server_;
    Fighter player_;
    Fighter bot_;
    Tick age_ = 0;
    Tick fall_ = 0;
    int shots_ = 0;
    int health_ = full_health;
    double visibility_ = 0;
};

/// What the game's own network code would tell a client.
struct Snapshot {
    Tick tick = 0;
    double visibility = 0;
    std::optional<Tick> death;
};

class Match {
public:
    Match() { server_.submit(R"({"op": "block", "name": "air", "light": 0.8})"); } // so that flashes show

    sparkwire::Line admit(const std::string& name) { return server_.admit(name); }

    Snapshot run_tick() {
        if (death_ && tick_ == *death_ + killcam_delay + killcam_length + second) {
            std::cout << "the yard is cleared\n";
            server_.clear("", {.keep_level = true}); // even the particles that are in the air
            round_ = std::make_unique<Round>(server_);
            death_.reset();
        }
        round_->run_tick();
        tick_ = server_.advance();
        if (round_->is_won() && !death_) {
            death_ = tick_;
        }
        return {tick_, round_->visibility(), death_};
    }

private:
    sparkwire::Server server_{{.effects = {SHOOTER_ASSETS}, .tick_rate = second, .driven = true}};
    sparkwire::ColliderHandle level_ = server_.collider({.shape = sparkwire::MeshFile{"yard.obj"}});
    std::unique_ptr<Round> round_ = std::make_unique<Round>(server_);
    Tick tick_ = 0;
    std::optional<Tick> death_;
};

/// Fills a part of the picture, which is given in fractions from the bottom left.
void fill(const sparkwire::Viewport& picture, const sf::FloatRect& part, const sparkwire::Float3& color) {
    const auto across = [&](float share) {
        return static_cast<int>(share * static_cast<float>(picture.width));
    };
    const auto up = [&](float share) { return static_cast<int>(share * static_cast<float>(picture.height)); };
    glEnable(GL_SCISSOR_TEST);
    glScissor(across(part.left), up(part.top), across(part.width), up(part.height));
    glClearColor(color[0], color[1], color[2], 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glDisable(GL_SCISSOR_TEST);
}

class Client {
public:
    explicit Client(sparkwire::Line line)
        : viewer_(std::move(line), {.on_sound = hear, .rewind_seconds = 6}) {}

    /// Shows the present, or for a while after a death, the past.
    void update(const Snapshot& snapshot) {
        if (snapshot.death && snapshot.tick == *snapshot.death + killcam_delay &&
            viewer_.rewind(*snapshot.death - killcam_lead)) {
            std::cout << "the killcam begins\n";
            killcam_end_ = snapshot.tick + killcam_length;
        } else if (viewer_.rewound() && snapshot.tick == killcam_end_) {
            viewer_.return_to_present();
            std::cout << "the killcam ends\n";
        }
        const Tick shown = snapshot.tick - (viewer_.rewound() ? killcam_delay + killcam_lead : 0);

        // Across a network, call `seek` or `advance` instead. They never wait.
        if (!viewer_.settle(shown)) {
            throw std::runtime_error("the viewer cannot show tick " + std::to_string(shown));
        }
        visibility_ = snapshot.visibility;
    }

    void draw(const sparkwire::Viewport& picture) {
        constexpr sparkwire::OrbitCamera from_above{
            .target = {-0.6, 1.5, -0.5}, .distance = 16, .yaw = 20, .pitch = 22};
        constexpr sparkwire::OrbitCamera from_bot{
            .target = {-5, 1.2, -1}, .distance = 16.5, .yaw = 84, .pitch = 10, .field_of_view = 30};
        const sparkwire::View view = (viewer_.rewound() ? from_bot : from_above).view();

        fill(picture, {0, 0, 1, 1}, {0.07F, 0.09F, 0.14F});
        // A game that draws its own level and players leaves out `blocks`.
        renderer_.draw(viewer_.draw_list(view, picture.aspect(), {.blocks = true}), {.viewport = picture});
        if (viewer_.rewound()) {
            fill(picture, {0, 0, 1, 0.09F}, {0.25F, 0, 0});
            fill(picture, {0, 0.91F, 1, 0.1F}, {0.25F, 0, 0});
        } else { // how well the bot sees the player
            fill(picture, {0.35F, 0.95F, 0.3F, 0.015F}, {0.2F, 0.22F, 0.28F});
            fill(picture, {0.35F, 0.95F, 0.3F * static_cast<float>(visibility_), 0.015F}, {1, 0.4F, 0.25F});
        }
    }

    [[nodiscard]] const sparkwire::Viewer& viewer() const { return viewer_; }

private:
    /// A game would play a sound at `sound.position`, or lay a decal there along `sound.normal`.
    static void hear(const sparkwire::Sound& sound) {
        std::cout << "  " << sound.name << (sound.surface.empty() ? "" : " on ") << sound.surface << '\n';
    }

    sparkwire::Viewer viewer_;
    sparkwire::OpenGlRenderer renderer_{viewer_};
    Tick killcam_end_ = 0;
    double visibility_ = 0;
};

void save_picture(const sf::Vector2u& size, const std::filesystem::path& file) {
    std::vector<sf::Uint8> pixels(std::size_t{4} * size.x * size.y);
    glReadPixels(0, 0, static_cast<int>(size.x), static_cast<int>(size.y), GL_RGBA, GL_UNSIGNED_BYTE,
                 pixels.data());
    sf::Image image;
    image.create(size.x, size.y, pixels.data());
    image.flipVertically();
    if (!image.saveToFile(file.string())) {
        throw std::runtime_error("cannot write " + file.string());
    }
}

} // namespace

int main(int argc, char** argv) try {
    const bool is_check = argc == 2 && std::string_view(argv[1]) == "--check";
    if (argc != 1 && !is_check) {
        throw std::runtime_error("usage: shooter [--check]");
    }
    sf::Window window({1120, 630}, "Shooter", sf::Style::Default, sf::ContextSettings(24, 0, 0, 3, 3));
    window.setFramerateLimit(second);
    Match match;
    Client client(match.admit("player"));

    for (Tick frame = 0; !is_check || frame <= 20 * second; ++frame) {
        for (sf::Event event{}; window.pollEvent(event);) {
            if (event.type == sf::Event::Closed) {
                return 0;
            }
        }
        client.update(match.run_tick());
        if (is_check) {
            const sparkwire::Viewer& viewer = client.viewer();
            std::cout << "tick " << viewer.tick().value_or(0) << " digest " << viewer.digest()
                      << " particles " << viewer.particle_count() << '\n';
            if (frame % second != second / 2) {
                continue;
            }
        }
        const sf::Vector2u size = window.getSize();
        client.draw({.width = static_cast<int>(size.x), .height = static_cast<int>(size.y)});
        if (is_check) {
            save_picture(size, "second-" + std::to_string(frame / second) + ".png");
        }
        window.display();
    }
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return 1;
}
