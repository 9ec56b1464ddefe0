// Sparkwire's C API, in libsparkwire.so. docs/guides/use-the-c-api.md is the guide.
//
// - A struct that begins with `size` may grow. Set that to its `sizeof` and zero the rest, since 0 and NULL
//   are each field's default. Where a function says "or NULL", that stands for a struct of defaults.
// - Text is UTF-8 and ends in a zero. Nothing that is passed in is kept.
// - Text and bytes that come back last until the same thread calls the same function again.
// - Everything is safe from any thread, but a viewer is for one thread at a time.
//
// For an FFI, leave out the two `__cplusplus` blocks and the other lines that begin with a hash.
#ifndef SPARKWIRE_SPARKWIRE_H
#define SPARKWIRE_SPARKWIRE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Below 0, the call has changed nothing and `sparkwire_error` says why.
typedef int32_t sparkwire_result;
enum {
    SPARKWIRE_OK = 0,
    SPARKWIRE_NOTHING = 1,  ///< no error: there was nothing to give, or to do it to
    SPARKWIRE_REFUSED = -1, ///< bad input, or a failure that the message gives the remedy for
    SPARKWIRE_STALE = -2,   ///< a handle has been released, or its thing has ended
    SPARKWIRE_BUSY = -3,    ///< the server has no room for it now
    SPARKWIRE_FAILED = -4   ///< the system let it down, as by running out of memory
};

/// The message of this thread's latest error, until its next. It is empty if there has been none.
const char* sparkwire_error(void);

/// Of the library, such as "0.1.0".
const char* sparkwire_version(void);

enum { SPARKWIRE_DEBUG, SPARKWIRE_INFO, SPARKWIRE_WARNING, SPARKWIRE_ERROR };
typedef void (*sparkwire_message_handler)(void* context, int32_t severity, const char* message);

/// Sends warnings and notices to `handler`, or with NULL nowhere, in place of standard error. It is called
/// on any thread, one call at a time, and must not call the library. Set it before making anything.
sparkwire_result sparkwire_set_message_handler(sparkwire_message_handler handler, void* context);

/// Never 0, and never given out twice, so a stale one or one of the wrong kind is always caught.
typedef uint64_t sparkwire_handle;
typedef sparkwire_handle sparkwire_server;
typedef sparkwire_handle sparkwire_viewer;
typedef sparkwire_handle sparkwire_line;
typedef sparkwire_handle sparkwire_emitter;
typedef sparkwire_handle sparkwire_anchor;
typedef sparkwire_handle sparkwire_model;
typedef sparkwire_handle sparkwire_attractor;
typedef sparkwire_handle sparkwire_collider;

/// Ends a thing, if it has not ended already, and frees its handle. Release each once, in any order. An
/// emitter's particles live on, an anchor ends all that follows it, and a server stops and is waited for.
sparkwire_result sparkwire_release(sparkwire_handle handle);

/// A list of texts that ends in NULL.
typedef const char* const* sparkwire_names;

/// With neither `viewers` nor `groups`, it is everyone but `except`.
typedef struct sparkwire_audience {
    size_t size;
    sparkwire_names viewers;
    sparkwire_names groups;
    sparkwire_names except;
} sparkwire_audience;

/// What an effect aims at, such as the far end of a beam.
typedef struct sparkwire_target {
    size_t size;
    double at[3];            ///< from the `anchor` or the `entity`, if there is one
    sparkwire_anchor anchor; ///< on a server only
    uint64_t entity;         ///< from 1; on a server, by that entity's anchor
} sparkwire_target;

/// One playing of an effect. docs/reference/commands.md describes the fields. A viewer has no use for
/// `anchor`, `world`, `to` and `predicted_by`, so one event can serve a prediction and the server's answer to
/// it.
typedef struct sparkwire_event {
    size_t size;
    double at[3]; ///< on a server from the `anchor`, and on a viewer from the `entity`, if there is one
    sparkwire_anchor anchor;
    uint64_t entity;   ///< the game's own number, from 1, for what it follows
    uint64_t seed;     ///< 0 lets one be chosen
    uint64_t key;      ///< of a prediction, from 1
    uint64_t count;    ///< a burst of this many, in place of the effect's own births
    float normal[3];   ///< turns the effect's y axis to this
    float velocity[3]; ///< blocks a second, added to each particle's
    const char* world;
    const char* predicted_by; ///< the viewer that has played it under `key`
    const sparkwire_audience* to;
    const char* json;               ///< any other fields, such as "params" and "pattern", as an object
    const sparkwire_target* target; ///< NULL for none
} sparkwire_event;

/// Where something is, and how it stands. It replaces the whole of the pose before.
typedef struct sparkwire_pose {
    size_t size;
    double at[3];
    float yaw, pitch, roll; ///< degrees about y, x and z, anticlockwise from each axis's tip
    // The rest are for a server only.
    float scale;       ///< of a model; 0 is 1
    int32_t sneaking;  ///< lowers a held item
    int32_t teleport;  ///< leaves no trail on the way
    const char* world; ///< to teleport to; NULL stays in the same one
} sparkwire_pose;

enum { SPARKWIRE_THIN = 1, SPARKWIRE_DROP_NEW, SPARKWIRE_EVICT_OLDEST };
enum { SPARKWIRE_NONE_ALLOWED = -1 };

/// The most that a viewer shows, as in docs/guides/set-budgets.md. 0 is no cap, and SPARKWIRE_NONE_ALLOWED a
/// cap of 0.
typedef struct sparkwire_caps {
    size_t size;
    int32_t particles;
    int32_t per_emitter;
    int32_t byte_rate;
    int32_t colliding;
    int32_t attractor_pairs;
    int32_t policy; ///< which particles go without, such as SPARKWIRE_THIN
    int32_t off;    ///< no effects, but a viewer's own leaves the essential ones
    int32_t film;   ///< view distance is ignored
    int32_t layers[16];
} sparkwire_caps;

// A server runs on a thread of its own. Commands take effect at its next tick, in the order of their calls.

/// docs/reference/sparkwire-server.md describes the fields, as the options of sparkwire-server.
typedef struct sparkwire_server_settings {
    size_t size;
    const char* listen;      ///< HOST:PORT; without it, there is no UDP port
    sparkwire_names effects; ///< files and folders, besides the built-in effects
    const char* script;
    const char* replay;
    const char* record;
    const sparkwire_caps* caps; ///< for every viewer
    uint64_t seed;
    uint32_t tick_rate; ///< 0 is 20
    int32_t driven;     ///< it ticks only at `sparkwire_server_advance`
    int32_t overwrite;  ///< `record` may replace a file
    int32_t watch;      ///< `effects` are reloaded when they change
    const char* control;
    const char* control_secret;
    const char* metrics;
    // For the ports of `listen` and `websocket`.
    const char* token_key; ///< the secret itself
    const char* audience;
    const char* certificate; ///< a PEM file, as is `private_key`
    const char* private_key;
    const char* advertise;
    int32_t spectators;
    uint32_t per_address; ///< 0 is 64
    double spectator_delay;
    sparkwire_names spectator_worlds;
    const char* state;     ///< the folder for kicks; without it, "state" beside `private_key`
    size_t threads;        ///< that serve the viewers; 0 is 1
    const char* websocket; ///< HOST:PORT, for viewers in browsers
    sparkwire_names websocket_origins;
    const char* websocket_certificate;
    const char* websocket_private_key;
    int64_t websocket_proxy;
} sparkwire_server_settings;

/// `settings` or NULL.
sparkwire_result sparkwire_server_create(const sparkwire_server_settings* settings, sparkwire_server* server);

/// Waits for an effect to load, so that its first use need not.
sparkwire_result sparkwire_server_load(sparkwire_server server, const char* effect);

/// Makes a name mean the effect whose file would hold `json`. It waits for it to compile.
sparkwire_result sparkwire_server_define(sparkwire_server server, const char* effect, const char* json);

/// Plays one cycle of an effect. Here and below, `event` or NULL.
sparkwire_result sparkwire_server_emit(sparkwire_server server, const char* effect,
                                       const sparkwire_event* event);

/// Runs an effect until it ends or is released.
sparkwire_result sparkwire_server_start(sparkwire_server server, const char* effect,
                                        const sparkwire_event* event, sparkwire_emitter* emitter);

/// The same, with particles laid `spacing` blocks apart along the way that it moves.
sparkwire_result sparkwire_server_trail(sparkwire_server server, const char* effect, double spacing,
                                        const sparkwire_event* event, sparkwire_emitter* trail);

/// Runs an animation of a model. The first use of each waits for it to load.
sparkwire_result sparkwire_server_play(sparkwire_server server, const char* name, const char* animation,
                                       const sparkwire_event* event, sparkwire_model* model);

typedef struct sparkwire_anchor_settings {
    size_t size;
    double at[3];
    const char* world;
    uint64_t entity; ///< the game's own number, from 1, by which `sparkwire_viewer_place` names it
} sparkwire_anchor_settings;

/// Makes a moving place for other things to follow. `settings` or NULL.
sparkwire_result sparkwire_server_anchor(sparkwire_server server, const sparkwire_anchor_settings* settings,
                                         sparkwire_anchor* anchor);

/// docs/reference/world.md describes the fields.
typedef struct sparkwire_attractor_settings {
    size_t size;
    double at[3]; ///< from the anchor, if there is one
    sparkwire_anchor anchor;
    float radius;   ///< blocks
    float strength; ///< blocks a second squared, negative to repel
    // Of an open attractor, these stay as they were if they are 0.
    float max_acceleration;
    uint32_t channels;
    const char* falloff; ///< "constant", "linear" or "inverse_square"
    const char* world;
    const sparkwire_audience* to; ///< unless that is everyone, only emitters with the same `to` feel it
} sparkwire_attractor_settings;

sparkwire_result sparkwire_server_attractor(sparkwire_server server,
                                            const sparkwire_attractor_settings* settings,
                                            sparkwire_attractor* attractor);
sparkwire_result sparkwire_attractor_change(sparkwire_attractor attractor,
                                            const sparkwire_attractor_settings* settings);

enum {
    SPARKWIRE_SHAPE_FILE = 1,
    SPARKWIRE_SHAPE_MESH,
    SPARKWIRE_SHAPE_HEIGHTFIELD,
    SPARKWIRE_SHAPE_BOX,
    SPARKWIRE_SHAPE_SPHERE,
    SPARKWIRE_SHAPE_CAPSULE
};

/// A collider's shape, in blocks. Only the fields of its `kind` are read. docs/reference/colliders.md
/// describes them.
typedef struct sparkwire_shape {
    size_t size;
    int32_t kind;     ///< such as SPARKWIRE_SHAPE_MESH
    float box[3];     ///< from side to side
    float radius;     ///< of a sphere or a capsule
    float height;     ///< of a capsule, with both round ends
    const char* file; ///< OBJ, glTF or GLB, by its path within one of the folders of effects
    // A mesh.
    const float* vertices; ///< x, y and z of each
    size_t vertex_count;
    const uint32_t* triangles; ///< three indices for each; with NULL, each three vertices are a triangle
    size_t triangle_count;
    // A heightfield.
    const float* heights; ///< row after row; a row runs along x
    uint32_t columns, rows;
    float spacing[2]; ///< along x and z; 0 is 1
    // Either.
    sparkwire_names materials;        ///< one for each triangle or square, unless there are indices
    const uint32_t* material_indices; ///< one for each triangle or square
} sparkwire_shape;

/// A change replaces the whole pose. A field that is NULL, and an `anchor` of 0, stay as they were.
typedef struct sparkwire_collider_settings {
    size_t size;
    const sparkwire_shape* shape; ///< a new one needs it
    double at[3];                 ///< in the anchor's axes, if there is one
    float yaw, pitch, roll;       ///< as in a pose
    float scale;                  ///< 0 is 1
    sparkwire_anchor anchor;
    const char* world;
    const char* surface;
    sparkwire_names surfaces;     ///< a material, its surface, the next material, and so on
    const sparkwire_audience* to; ///< unless that is everyone, only emitters with the same `to` meet it
} sparkwire_collider_settings;

/// Each reads and cuts any mesh on the caller's thread, so that no tick waits for that.
sparkwire_result sparkwire_server_collider(sparkwire_server server,
                                           const sparkwire_collider_settings* settings,
                                           sparkwire_collider* collider);
sparkwire_result sparkwire_collider_change(sparkwire_collider collider,
                                           const sparkwire_collider_settings* settings);

/// Moves an anchor, or an emitter or a model that follows none.
sparkwire_result sparkwire_move(sparkwire_handle handle, const sparkwire_pose* pose);

/// Changes whom an emitter, a model or all that is on an anchor is addressed to. `to` or NULL.
sparkwire_result sparkwire_address(sparkwire_handle handle, const sparkwire_audience* to);

/// Changes these parameters of an emitter or a model, and keeps the others. `params` is a JSON object, such
/// as
/// {"size": 2}. If the effect refuses a value, the server has a notice of the failure.
sparkwire_result sparkwire_set(sparkwire_handle handle, const char* params);

/// The "id" that a command for `sparkwire_server_submit` calls it by.
sparkwire_result sparkwire_id(sparkwire_handle handle, const char** id);

/// Plays its effect once more, as an event: of `count` particles, unless that is 0.
sparkwire_result sparkwire_emitter_burst(sparkwire_emitter emitter, uint32_t count);

/// Ends it, and takes its particles away at once. It is still to be released.
sparkwire_result sparkwire_emitter_remove(sparkwire_emitter emitter);

/// Changes to this animation, from its start.
sparkwire_result sparkwire_model_play(sparkwire_model model, const char* animation);

/// Empties a world at once, with the particles in the air; NULL is the default world. Unless `keep_level` is
/// 0, its blocks, colliders and anchors stay. The handles of what goes are stale, and still to be released.
sparkwire_result sparkwire_server_clear(sparkwire_server server, const char* world, int32_t keep_level);

/// As `sparkwire_server_clear` with `keep_level`, but it ends every handle in the world, the level's too.
sparkwire_result sparkwire_server_close_world(sparkwire_server server, const char* world);

/// Any command of docs/reference/commands.md. With a `tick` to fill, it waits to learn whether the command
/// was taken. With NULL it does not, and a refusal comes as a notice.
sparkwire_result sparkwire_server_submit(sparkwire_server server, const char* json, uint32_t* tick);

/// Closes the open tick of a `driven` server, and waits until that has been sent. `tick` may be NULL.
sparkwire_result sparkwire_server_advance(sparkwire_server server, uint32_t* tick);

typedef struct sparkwire_sight_settings {
    size_t size;
    const char* world;
    const char* viewer;   ///< whose eyes; NULL sees only what is addressed to everyone
    const uint32_t* tick; ///< up to a second old; NULL is the latest that has closed
} sparkwire_sight_settings;

/// How much of a line gets through the particles that have "occlusion": 1 for all of it, and 0 for none. It
/// does not wait for the server's thread. `settings` or NULL.
sparkwire_result sparkwire_server_sight(sparkwire_server server, const double from[3], const double to[3],
                                        const sparkwire_sight_settings* settings, double* visibility);

/// What a viewer is allowed.
typedef struct sparkwire_grant {
    size_t size;
    sparkwire_names worlds; ///< NULL is every world
    sparkwire_names groups;
    const sparkwire_caps* caps;
} sparkwire_grant;

/// Lets in a viewer whom the game has authenticated itself, over its own connection, whose messages can
/// hold `datagram_bytes`: from 256, or 0 for the longest. Here and below, `grant` or NULL.
sparkwire_result sparkwire_server_admit(sparkwire_server server, const char* viewer, size_t datagram_bytes,
                                        const sparkwire_grant* grant, sparkwire_line* line);

/// A token for the UDP port that lasts `seconds`, or with 0 an hour. The server must have a token key.
sparkwire_result sparkwire_server_mint(sparkwire_server server, const char* viewer,
                                       const sparkwire_grant* grant, uint32_t seconds, const char** token);

/// Ends a viewer's connection, and refuses its present tokens and lines. It waits, and gives
/// SPARKWIRE_NOTHING if the viewer was not connected. `reason` may be NULL.
sparkwire_result sparkwire_server_kick(sparkwire_server server, const char* viewer, const char* reason);

enum {
    SPARKWIRE_JOINED = 1,
    SPARKWIRE_LEFT,
    SPARKWIRE_COMMAND_FAILED ///< it was taken, and then found wrong
};

typedef struct sparkwire_notice {
    size_t size;
    int32_t kind;
    int32_t spectator;
    const char* viewer; ///< empty if it has no name, or for a failure
    const char* address;
    const char* reason; ///< for leaving or failing
} sparkwire_notice;

/// Takes the oldest notice, or gives SPARKWIRE_NOTHING. The latest 4,096 are kept.
sparkwire_result sparkwire_server_next_notice(sparkwire_server server, sparkwire_notice* notice);

typedef struct sparkwire_server_status {
    size_t size;
    uint32_t tick; ///< the next
    uint32_t viewers;
    uint64_t emitters;
    double load; ///< the share of their time that recent ticks took
    // Each is empty if the server has no such port.
    const char* invitation; ///< the address to hand to viewers
    const char* control;
    const char* metrics;
    const char* websocket;
} sparkwire_server_status;

/// It waits for the answer.
sparkwire_result sparkwire_server_get_status(sparkwire_server server, sparkwire_server_status* status);

/// Ends the timeline, and waits up to 3 seconds for viewers to take the rest. It fails if the recording did.
sparkwire_result sparkwire_server_finish(sparkwire_server server);

// A line carries datagrams over the game's own connection, which may lose, repeat and reorder them, but must
// not let them be forged. Its ends are a `sparkwire_line` and the viewer of `sparkwire_viewer_connect`. These
// two functions take either, from any thread, and never wait.

enum { SPARKWIRE_LONGEST_DATAGRAM = 1200 };

/// Takes a datagram from the other end. One that makes no sense is ignored.
sparkwire_result sparkwire_line_receive(sparkwire_handle end, const uint8_t* datagram, size_t size);

/// The next datagram for the other end, or SPARKWIRE_NOTHING. Take them all in each frame or tick.
sparkwire_result sparkwire_line_take(sparkwire_handle end, const uint8_t** datagram, size_t* size);

// A viewer rebuilds a timeline's particles.

typedef struct sparkwire_viewer_settings {
    size_t size;
    const char* name;        ///< who it is, unless a token or a line says so
    const char* token;       ///< for a server's UDP port
    const char* authorities; ///< a PEM file of those that may vouch for a server; NULL is the system's
    double at[3];            ///< where it is at first, which decides what is in range
    const char* world;
    const sparkwire_caps* caps;
    sparkwire_names effects; ///< files and folders, for those that it plays itself
    const char* textures;    ///< a texture pack's folder
    const char* record;      ///< a log to write, which must not exist
    /// As `sparkwire_viewer_add_shape`, for those that it may need as soon as it joins. The list ends in
    /// NULL.
    const sparkwire_shape* const* shapes;
    double rewind_seconds; ///< of a server's timeline, to keep for `sparkwire_viewer_rewind`; at most 600
} sparkwire_viewer_settings;

/// `source` is a server's invitation, a log, a scene script, or an effect's name or file. It waits up to 5
/// seconds for a server to answer. Here and below, `settings` or NULL.
sparkwire_result sparkwire_viewer_open(const char* source, const sparkwire_viewer_settings* settings,
                                       sparkwire_viewer* viewer);

/// Over the game's own connection, with `datagram_bytes` as for `sparkwire_server_admit`. It does not wait.
sparkwire_result sparkwire_viewer_connect(size_t datagram_bytes, const sparkwire_viewer_settings* settings,
                                          sparkwire_viewer* viewer);

/// Of a server in this process, which admits it as `name`. It needs no socket.
sparkwire_result sparkwire_viewer_join(sparkwire_server server, const char* name,
                                       const sparkwire_viewer_settings* settings, sparkwire_viewer* viewer);

/// Replaces the token that it was opened with, for when it next has to join its server.
sparkwire_result sparkwire_viewer_set_token(sparkwire_viewer viewer, const char* token);

/// Shows the moment `seconds` later, steering gently towards the one that its link allows.
sparkwire_result sparkwire_viewer_advance(sparkwire_viewer viewer, double seconds);

/// Shows a fractional tick, and never waits. It holds still where it cannot go back, which with a server is
/// everywhere unless it is rewound.
sparkwire_result sparkwire_viewer_seek(sparkwire_viewer viewer, double tick);

/// Seeks, and waits until it has exactly that tick's particles. SPARKWIRE_NOTHING if it cannot in `seconds`.
sparkwire_result sparkwire_viewer_settle(sparkwire_viewer viewer, uint32_t tick, double seconds);

/// Shows an earlier fractional tick, as for a killcam. SPARKWIRE_NOTHING, with nothing changed, if that tick
/// is not kept. With a server, the three calls above then move within what is kept, at the game's pace.
sparkwire_result sparkwire_viewer_rewind(sparkwire_viewer viewer, double tick);

/// The next of those three calls is in the present again.
sparkwire_result sparkwire_viewer_return_to_present(sparkwire_viewer viewer);

/// Moves the viewer, and changes its world unless that is NULL. While it is rewound, its server is not told.
sparkwire_result sparkwire_viewer_look_from(sparkwire_viewer viewer, const double at[3], const char* world);

/// `caps` or NULL.
sparkwire_result sparkwire_viewer_set_caps(sparkwire_viewer viewer, const sparkwire_caps* caps);

/// Says where the game draws an entity in this frame. What follows it is drawn there too.
sparkwire_result sparkwire_viewer_place(sparkwire_viewer viewer, uint64_t entity, const sparkwire_pose* pose);

/// Gives it the arrays that the server was given for a collider, so that it need not fetch that mesh.
sparkwire_result sparkwire_viewer_add_shape(sparkwire_viewer viewer, const sparkwire_shape* shape);

/// Makes a name mean an effect, for those that it plays itself.
sparkwire_result sparkwire_viewer_define(sparkwire_viewer viewer, const char* effect, const char* json);

/// Compiles an effect that it will play itself, so that the first play need not.
sparkwire_result sparkwire_viewer_preload(sparkwire_viewer viewer, const char* effect);

/// Plays one cycle of an effect on this viewer alone, from this frame. With a `key`, the server's event of
/// the same effect and key takes over from it. `event` or NULL.
sparkwire_result sparkwire_viewer_emit(sparkwire_viewer viewer, const char* effect,
                                       const sparkwire_event* event);

/// The same for one that runs until it is stopped, here or by the server. It needs a `key`.
sparkwire_result sparkwire_viewer_start(sparkwire_viewer viewer, const char* effect,
                                        const sparkwire_event* event);

/// What it has played under this key makes no more particles. SPARKWIRE_NOTHING if there is none.
sparkwire_result sparkwire_viewer_stop(sparkwire_viewer viewer, uint64_t key);

/// Takes that away at once. SPARKWIRE_NOTHING if there is none, or the server has confirmed it.
sparkwire_result sparkwire_viewer_cancel(sparkwire_viewer viewer, uint64_t key);

/// A moment that an effect has marked with a name, such as a contact or a death. The host plays a sound of
/// its own for it, or leaves a decal.
typedef struct sparkwire_sound {
    size_t size;
    const char* name;
    double at[3];
    uint64_t id; ///< the same on every viewer
    uint64_t emitter;
    uint64_t tick;
    const char* effect;
    const char* surface; ///< that its particle was touching: a collider's, or a block's name; or empty
    float normal[3];     ///< of that, of length 1; 0 if it was touching nothing
    float speed;         ///< of its particle before any contact, in blocks a second
} sparkwire_sound;

/// Takes the oldest sound that the viewer has reached, or gives SPARKWIRE_NOTHING. The latest 4,096 are kept.
sparkwire_result sparkwire_viewer_next_sound(sparkwire_viewer viewer, sparkwire_sound* sound);

typedef struct sparkwire_viewer_status {
    size_t size;
    double tick; ///< that it shows; -1 before the first has come
    uint32_t tick_rate;
    uint32_t particles; ///< of the timeline, without those that it plays itself
    int32_t connected;  ///< 0 while it has lost its server, or has yet to reach it
    int32_t ended;      ///< the timeline has ended, and all of it has been shown
    int32_t complete;   ///< 0 while the picture lacks something, as for a few frames after a seek or a join
    uint32_t waiting_emitters; ///< to be rebuilt, or for their effect to arrive
    int32_t rewound;           ///< it is showing a server's past
    int32_t earliest_tick;     ///< of a server's that `sparkwire_viewer_rewind` can show; -1 if none is kept
} sparkwire_viewer_status;

sparkwire_result sparkwire_viewer_get_status(sparkwire_viewer viewer, sparkwire_viewer_status* status);

/// Of the timeline's particles, as `sparkwire trace` prints it. Nothing played or placed here changes it.
sparkwire_result sparkwire_viewer_digest(sparkwire_viewer viewer, uint64_t* digest);

/// How much of a line gets through those particles, as `sparkwire_server_sight` says.
sparkwire_result sparkwire_viewer_sight(sparkwire_viewer viewer, const double from[3], const double to[3],
                                        double* visibility);

// A draw list is plain arrays. Its places are measured from the eye, along the world's axes.

/// What a host can draw beyond plain quads and meshes. A list has nothing that needs any other.
enum {
    SPARKWIRE_DRAWS_BLENDS = 1, ///< multiply and subtract; without, those are left out
    SPARKWIRE_DRAWS_MAPPING =
        2, ///< `uvs`, `offset`, `tiling` and ramps; without, their average colour stands in
    SPARKWIRE_DRAWS_SHADING = 4,    ///< dissolving and rims; without, the whole sprite fades
    SPARKWIRE_DRAWS_DECALS = 8,     ///< boxes; without, a decal is a flat quad
    SPARKWIRE_DRAWS_DISTORTION = 16 ///< without, it is left out
};

typedef struct sparkwire_view {
    size_t size;
    double eye[3];
    float right[3], up[3], back[3]; ///< of length 1 and square to each other; all 0 looks along -z
    float aspect;                   ///< width divided by height; 0 is 1
    float field_of_view;            ///< degrees from bottom to top; 0 is 45
    float nearest;                  ///< blocks; 0 is 0.05
    float farthest;                 ///< blocks; 0 is no limit
    float height;      ///< above 0, it is orthographic and shows this many blocks; `nearest` may be negative
    float distance;    ///< blocks from the eye beyond which only essential effects are drawn; 0 is no limit
    int32_t blocks;    ///< list the blocks and colliders too, for a host that does not draw its own
    uint32_t features; ///< the sum of the SPARKWIRE_DRAWS_ constants that hold for the host
    float pixels;      ///< the picture's height, for effects that have `min_pixels`; 0 is 1080
} sparkwire_view;

/// A quad, whose point (x, y) is `position + x * axes[0] + y * axes[1] + x * y * axes[2]` for x and y from
/// -0.5 to 0.5. Or its material's mesh, with each vertex's x, y and z along the three axes. Or a decal's box,
/// whose edges they are.
typedef struct sparkwire_sprite {
    float position[3];
    float axes[3][3];
    float uv[4];          ///< left, top, width and height, as fractions of the texture; negative mirrors
    uint8_t color[4];     ///< red, green, blue and alpha, not premultiplied
    uint8_t end_color[4]; ///< at a quad's right edge; it differs only in a ribbon
    uint32_t material;
    uint16_t light; ///< multiplies red, green and blue; 65535 is 1
    uint16_t glow;  ///< how much of it point lights leave alone
} sparkwire_sprite;

/// More of a sprite, if its material `has_details`.
typedef struct sparkwire_detail {
    /// A point of a quad, from (0, 0) at its top left to (1, 1), or a mesh's uv, is multiplied by `tiling`,
    /// and `offset` is added. The fractional part of that is a place in the sprite's `uv`. A place in the
    /// mask is found alike, but with no `tiling` unless the sprite is a link of a ribbon.
    float offset[2];
    float tiling[2];
    float next_cell[2]; ///< left and top of a flipbook's next frame
    float next_share;   ///< how much of that is mixed in
    float dissolve;     ///< from 0, whole, to 1, gone
    float custom[4];    ///< for a host's own shader
    float emissive;     ///< times its linear colour that it gives off as further light
} sparkwire_detail;

typedef struct sparkwire_vertex {
    float position[3];
    uint8_t color[4];
} sparkwire_vertex;

enum {
    SPARKWIRE_BLEND_ALPHA,
    SPARKWIRE_BLEND_ADDITIVE,
    SPARKWIRE_BLEND_CUTOUT, ///< opaque where the texture's alpha is at least a half, absent elsewhere
    SPARKWIRE_BLEND_OPAQUE,
    SPARKWIRE_BLEND_MULTIPLY,
    SPARKWIRE_BLEND_SUBTRACT,
    SPARKWIRE_BLEND_DISTORT
};

/// A mesh's faces are shaded by the way that each turns, as if they all turned up, or not at all.
enum { SPARKWIRE_SHADING_FACES, SPARKWIRE_SHADING_UP, SPARKWIRE_SHADING_NONE };

typedef struct sparkwire_material {
    size_t size;
    uint32_t texture; ///< for `sparkwire_viewer_texture`, and the same in every frame; 0 is plain white
    int32_t blend;
    int32_t smooth; ///< filter the texture, rather than keep its pixels crisp
    float softness; ///< blocks over which it fades where it meets the scene
    int32_t shading;
    int32_t shadows;
    const sparkwire_vertex* mesh; ///< triangles, anticlockwise from outside; NULL for a quad
    size_t vertex_count;
    const char* tag; ///< for a host's own shader
    // docs/reference/materials.md says how the rest are drawn.
    const float* uvs;     ///< two for each vertex of the mesh, or NULL
    const float* normals; ///< three for each, or NULL
    int32_t two_sided;    ///< the mesh's faces are seen from behind too
    int32_t has_details;
    uint32_t mask, ramp, normal_map; ///< textures; 0 is none
    float distortion;
    float decal_angle; ///< above 0, its sprites are decals' boxes
    float edge_width, edge_emissive;
    uint8_t edge_color[4], rim_color[4];
    float rim_alpha[2]; ///< face-on and edge-on
    float rim_power;
    int32_t ribbon;    ///< its sprites are the links of ribbons
    int32_t essential; ///< they are an essential effect's, which a host should not hide or replace
} sparkwire_material;

/// In the order in which they are drawn. The first two write depth.
enum {
    SPARKWIRE_PASS_BLOCKS,
    SPARKWIRE_PASS_SOLID,
    SPARKWIRE_PASS_TRANSLUCENT_BLOCKS,
    SPARKWIRE_PASS_ALPHA,
    SPARKWIRE_PASS_ADDITIVE,
    SPARKWIRE_PASS_DISTORTION
};

/// A run of `order` that is all quads, all decals or all of one mesh. Its materials may differ, but multiply,
/// subtract and distort each have batches of their own.
typedef struct sparkwire_batch {
    int32_t pass;
    uint32_t first;
    uint32_t count;
} sparkwire_batch;

/// A point light that a particle gives.
typedef struct sparkwire_light {
    float position[3];
    float radius;
    float color[3];
} sparkwire_light;

typedef struct sparkwire_draw_list {
    size_t size;
    const sparkwire_sprite* sprites;
    const uint32_t* order;                      ///< indices of every sprite, in the order to draw them
    const sparkwire_material* const* materials; ///< pointers, so that a material can grow
    const sparkwire_batch* batches;
    const sparkwire_light* lights;
    uint32_t sprite_count;
    uint32_t material_count;
    uint32_t batch_count;
    uint32_t light_count;
    const sparkwire_detail* details; ///< one for each sprite, or NULL if no material has any
} sparkwire_draw_list;

/// What `view` takes in of this moment. The arrays last until this viewer's next list, or its release.
sparkwire_result sparkwire_viewer_draw_list(sparkwire_viewer viewer, const sparkwire_view* view,
                                            sparkwire_draw_list* list);

typedef struct sparkwire_image {
    size_t size;
    uint32_t width;
    uint32_t height;
    const uint8_t* pixels; ///< premultiplied red, green, blue and alpha, in rows from the top left
} sparkwire_image;

/// Decodes a material's texture, so keep it by its number. SPARKWIRE_NOTHING if it has yet to arrive.
sparkwire_result sparkwire_viewer_texture(sparkwire_viewer viewer, uint32_t texture, sparkwire_image* image);

#ifdef __cplusplus
}
#endif

#endif
