// A viewer inside a game's process. docs/guides/embed-in-a-game.md is the guide.
#pragma once

#include "sparkwire/archive_reader.hpp"
#include "sparkwire/draw_list.hpp"
#include "sparkwire/effect_builder.hpp"
#include "sparkwire/error.hpp"
#include "sparkwire/event.hpp"
#include "sparkwire/geometry.hpp"
#include "sparkwire/image.hpp"
#include "sparkwire/jobs.hpp"
#include "sparkwire/line.hpp"
#include "sparkwire/particle.hpp"
#include "sparkwire/terms.hpp"

#include <filesystem>

namespace sparkwire {

struct ViewerSettings {
    /// Who it is, to a log or to a server with no token key. A token or a line says so itself.
    std::string name;
    /// Gives a server's token. It is asked at each joining, on any thread, so that it can give a newer one.
    std::function<std::string()> token;
    /// PEM certificates of the authorities that may vouch for a server; none is the system's.
    std::optional<std::filesystem::path> authorities;
    /// Where it is at first, which decides what is in range.
    Position at{};
    std::string world;
    /// The most that it will show, such as `{.particles = 20'000}`. A server can lower them.
    Caps caps;
    /// Files and folders of effects. It can play them itself, and need not fetch them from a server. Nor need
    /// it fetch the colliders' meshes among them.
    std::vector<std::filesystem::path> effects;
    /// A texture pack's folder.
    std::optional<std::filesystem::path> textures;
    /// A log to write of what it is sent. The file must not exist.
    std::optional<std::filesystem::path> record;
    /// Called once for each sound, contact or death that an effect marks, from within the call that reaches
    /// it. It must not call the viewer.
    std::function<void(const Sound&)> on_sound;
    /// Threads for busy scenes: the game's own, or those of a `Workers`.
    Jobs jobs;
    /// Multiplies the work and the memory that a server may cost it, which are in docs/reference/limits.md.
    double allowance = 1;
    /// The game's own archives of effects. Later ones override earlier ones; `effects` overrides them all.
    ArchiveReaders archives;
    /// As `Viewer::add_shape`, for those that it may need as soon as it joins.
    std::vector<ColliderGeometry> shapes;
    /// Of a server's timeline, to keep in memory for `rewind`. At most 600.
    double rewind_seconds = 0;
};

struct DrawSettings {
    float distance = std::numeric_limits<float>::infinity(); ///< blocks from the eye beyond which only
                                                             ///< essential effects are drawn
    bool blocks = false; ///< list the blocks and colliders too, for a host that does not draw its own
    /// What the host can draw. By default that is plain quads and meshes, unless the viewer has an
    /// `OpenGlRenderer`.
    std::optional<DrawFeatures> features;
    float pixels = 1080; ///< the picture's height, for effects that have `min_pixels`
};

/// For one thread at a time. Bad input throws an Error and changes nothing. If its server refuses it or sends
/// what cannot be used, `advance`, `seek` and `settle` throw from then on. One that is only lost is waited
/// for.
class Viewer {
public:
    /// `source` is udp://HOST:PORT, a log, a scene script, or an effect's name or file. It waits up to 5
    /// seconds for a server to answer.
    explicit Viewer(const std::string& source, const ViewerSettings& settings = {});

    /// Over the game's own connection, through `line`. It does not wait.
    explicit Viewer(const LineSettings& line, const ViewerSettings& settings = {});

    /// Of a server in this process: `Viewer viewer(server.admit("me"))`.
    explicit Viewer(Line server_end, const ViewerSettings& settings = {});

    Viewer(const Viewer&) = delete;
    Viewer& operator=(const Viewer&) = delete;
    ~Viewer();

    /// Its end of the game's connection, if it was made with `LineSettings`.
    [[nodiscard]] Line& line();

    /// Shows the moment `elapsed` later, steering gently towards the one that its link allows. While it is
    /// rewound, it moves by exactly `elapsed`.
    void advance(std::chrono::duration<double> elapsed);

    /// Shows the fractional tick that the game names. It never waits: where a server's ticks have yet to
    /// come it goes on without them. It holds still where it cannot go back, which with a server is
    /// everywhere unless it is rewound.
    void seek(double tick);

    /// Seeks, and waits until it has exactly that tick's particles. False if it cannot within `patience`.
    bool settle(Tick tick, std::chrono::duration<double> patience = std::chrono::seconds(5));

    /// Shows an earlier fractional tick, as for a killcam. False, with nothing changed, if that tick is not
    /// kept. With a server, `advance`, `seek` and `settle` then move within what is kept, until
    /// `return_to_present`. The viewer stays connected meanwhile.
    bool rewind(double tick);

    /// The next `advance`, `seek` or `settle` is in the present again. It does nothing unless `rewound`.
    void return_to_present();

    /// It is showing a server's past. A server that restarts ends that, as `return_to_present` does.
    [[nodiscard]] bool rewound() const;

    /// The first of a server's ticks that `rewind` can show; nothing if none is kept.
    [[nodiscard]] std::optional<Tick> earliest_tick() const;

    /// Moves the viewer, and may change its world. A server hears of it only once the viewer is not
    /// `rewound`.
    void look_from(const Position& at, const std::optional<std::string>& world = std::nullopt);
    void set_caps(const Caps& caps);

    /// Says where the game draws an entity in this frame. What follows it is drawn there too.
    void place(std::uint64_t entity, const Pose& pose);

    /// Makes a name mean this effect, for those that it plays itself.
    void define(const std::string& name, const EffectBuilder& effect);
    void define(const std::string& name, std::string_view json);

    /// Gives it the arrays that the server was given for a collider, so that it need not fetch that mesh.
    /// This places no collider. Shapes other than a `MeshShape` or a `HeightfieldShape` are ignored.
    void add_shape(const ColliderGeometry& shape);

    /// Compiles an effect that it will play itself, so that the first `emit` or `start` need not.
    void preload(const std::string& effect);

    /// Plays one cycle of an effect on this viewer alone, from this frame. With a `key`, the server's event
    /// of the same effect and key takes over from it, and a second call with both does nothing.
    void emit(const std::string& effect, const Event& event = {});

    /// The same for one that runs until it is stopped, here or by the server. It needs a `key`.
    void start(const std::string& effect, const Event& event);

    /// What it has played under this key makes no more particles. False if there is nothing.
    bool stop(std::uint64_t key);

    /// Takes that away at once, unless the server has confirmed it. False if there is nothing to take.
    bool cancel(std::uint64_t key);

    /// What `view` takes in of this moment, until the next call. `aspect` is width divided by height.
    const DrawList& draw_list(const View& view, float aspect, const DrawSettings& settings = {});

    /// A material's texture, premultiplied by its alpha; one white texel if it has none. Nothing if it has
    /// yet to arrive. It is decoded at each call, so keep it by `Material::texture`, `blend` and `essential`.
    [[nodiscard]] std::optional<Image> texture(const Material& material) const;

    /// The fractional tick that it shows; nothing before the first has come.
    [[nodiscard]] std::optional<double> tick() const;
    [[nodiscard]] std::uint32_t tick_rate() const;

    /// False while it has lost its server, or has yet to reach it.
    [[nodiscard]] bool connected() const;

    /// The picture lacks nothing. After a seek, a join or a long move, emitters are rebuilt over several
    /// frames, by priority and then by nearness, and this is false until the last is back.
    [[nodiscard]] bool complete() const;

    /// The emitters that wait to be rebuilt, or for their effect to arrive.
    [[nodiscard]] std::size_t waiting_emitters() const;

    /// The timeline has ended, and all of it has been shown.
    [[nodiscard]] bool ended() const;

    // Of the timeline's particles at the whole tick that it is at or coming to. Nothing that it plays or
    // places itself changes them.
    [[nodiscard]] std::size_t particle_count() const;
    [[nodiscard]] std::uint64_t digest() const;
    /// How much of a line gets through them, as `Server::sight` says.
    [[nodiscard]] double sight(const Position& from, const Position& to) const;

private:
    friend class BrowserViewer;
    friend class OpenGlRenderer;
    struct Parts;
    struct NativeParts;

    explicit Viewer(std::unique_ptr<Parts> parts);
    NativeParts& native_parts();

    std::unique_ptr<Parts> parts_;
};

} // namespace sparkwire
