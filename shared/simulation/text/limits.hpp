// Every limit on input. docs/reference/limits.md explains them to users; change both together.
//
// Stored logs and effect files were accepted under these, so those that a reader checks may rise but never
// fall. None decides a particle's values: shared/simulation/engine/version.hpp has the numbers that do.
#pragma once

#include <cstddef>
#include <cstdint>

namespace sparkwire::limits {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

// Files
inline constexpr std::size_t effect_file_bytes = 4 * mebibyte;
inline constexpr std::size_t script_file_bytes = 256 * mebibyte;
inline constexpr std::size_t files_in_folder = 200'000;
inline constexpr std::size_t archive_bytes = 2048 * mebibyte;
inline constexpr std::size_t archive_depth = 4;
/// These are held in memory.
inline constexpr std::size_t inner_archive_bytes = 1024 * mebibyte;
inline constexpr std::size_t json_depth = 256;
inline constexpr std::size_t json_values = 2'000'000;
inline constexpr std::size_t asset_bytes = 16 * mebibyte;
inline constexpr std::size_t image_file_bytes = 128 * mebibyte;
inline constexpr std::size_t mesh_file_bytes = 512 * mebibyte; ///< of a collider, with a glTF's buffers
inline constexpr std::size_t vox_file_bytes = 4 * asset_bytes;
inline constexpr std::size_t timeline_asset_bytes = 768 * mebibyte;
/// A reader keeps an effect a little longer than its authority does.
inline constexpr std::size_t held_asset_bytes = 1024 * mebibyte;
inline constexpr std::size_t cached_asset_bytes = 128 * mebibyte;
inline constexpr std::uint32_t image_side = 8192;

// Effects
inline constexpr std::size_t expression_bytes = 65'536;
inline constexpr std::size_t expression_depth = 512;
inline constexpr std::size_t loop_rounds = 1024;
inline constexpr std::size_t operations = 60'000;
inline constexpr std::size_t instructions = 2 * operations;
inline constexpr std::size_t compile_steps = 1'000'000;
inline constexpr std::size_t curve_keys = 256;
inline constexpr std::size_t columns = 512;
inline constexpr std::size_t temporaries = 4096;
inline constexpr std::uint32_t default_horizon_seconds = 60;
inline constexpr std::uint32_t horizon_seconds = 600;
inline constexpr std::uint32_t default_reach = 128;
inline constexpr std::uint32_t reach = 4096;
inline constexpr std::size_t parts = 256;
inline constexpr std::size_t firings = 1024;
inline constexpr std::size_t textures = 512;
inline constexpr std::size_t generations = 4;
inline constexpr std::size_t extensions = 16;
inline constexpr std::size_t phases = 16;
inline constexpr std::uint32_t beam_segments = 1024;
inline constexpr std::uint32_t beam_branches = 64;
inline constexpr std::size_t media = 16;
inline constexpr std::size_t trigger_surfaces = 64;
inline constexpr float grid_side = 100;
inline constexpr std::uint32_t sheet_side = 4096; ///< columns or rows
inline constexpr std::size_t bundles = 64;
inline constexpr float descendants = 1'000'000;
inline constexpr std::size_t model_triangles = 16'384;
inline constexpr std::uint32_t mesh_segments = 128; ///< round a built-in mesh
inline constexpr std::size_t tail_segments = 32;
inline constexpr std::size_t voxels = 4'000'000;
inline constexpr float bedrock_collision_radius = 0.5F;
// Bedrock has no way to bound a family, so these do. Five generations fit within the longest horizon.
inline constexpr float bedrock_parent_seconds = 100;
inline constexpr float bedrock_child_seconds = 60;
inline constexpr float bedrock_child_births = 10'000; ///< in a burst, or in a second

// Models
inline constexpr std::size_t model_file_bytes = 64 * mebibyte;
inline constexpr std::size_t bones = 4096;
inline constexpr std::size_t cube_faces = 100'000;
inline constexpr std::size_t model_textures = 256;
inline constexpr std::size_t animation_tracks = 4096; ///< that one model plays, through all its controllers
inline constexpr std::size_t controller_depth = 16;
inline constexpr std::size_t geometry_depth = 16;
inline constexpr float animation_seconds = 100'000;
inline constexpr float model_number = 1e9;
inline constexpr float samples_between_keyframes = 240;

// Worlds
inline constexpr std::size_t block_types = 65'000;
inline constexpr std::size_t solids = 16;
inline constexpr std::size_t chunks = 262'144;
inline constexpr std::size_t block_runs = 8'000'000;
inline constexpr std::uint32_t default_leash = 256;
inline constexpr std::uint32_t leash = 1024;
inline constexpr std::size_t attractors = 1024;
inline constexpr std::size_t attractor_tracks = 1024 * attractors; ///< open or recently closed
inline constexpr float acceleration = 1'000'000;
inline constexpr std::size_t mesh_triangles = 2'000'000; ///< of one collider
inline constexpr std::size_t mesh_vertices = 3 * mesh_triangles;
inline constexpr std::size_t mesh_materials = 4096;
inline constexpr std::size_t polygon_corners = 1024;
inline constexpr std::size_t gltf_instances = 1'000'000; ///< nodes and primitives, counting each use
inline constexpr double least_solid_size = 0.001;
inline constexpr std::size_t colliders = 4096;
/// Of the open colliders. A solid counts as one, and a piece once for each collider that has it.
inline constexpr std::size_t collider_pieces = 16'384;
/// Each different piece counts once, until no particle can need it.
inline constexpr std::size_t timeline_pieces = 32'768;
inline constexpr std::size_t timeline_triangles = 8'000'000;
inline constexpr std::size_t piece_triangles = 4096;
inline constexpr double shape_coordinate = 500'000; ///< blocks from a collider's origin

// Timelines
inline constexpr std::uint32_t tick_rate = 1000;
inline constexpr double least_speed = 0.001;
inline constexpr double speed = 1e6;
inline constexpr std::uint32_t last_tick = 2'000'000'000;
inline constexpr std::uint32_t history_ticks = 4 * horizon_seconds * tick_rate;
inline constexpr double coordinate = 1e9;
inline constexpr std::uint32_t view_distance = 1'000'000;
inline constexpr std::size_t name_bytes = 256;
inline constexpr std::size_t control_line_bytes = 65'536;
inline constexpr std::size_t script_line_bytes = 32 * mebibyte;
inline constexpr std::size_t commands_per_tick = 20'000;
inline constexpr std::uint32_t seconds_ahead = 60;
inline constexpr std::size_t scheduled_commands = 100'000;
inline constexpr std::size_t entries_per_frame = 1'000'000;
inline constexpr std::size_t arguments = 64;
inline constexpr std::size_t audience_names = 4096;
inline constexpr std::size_t labels = 64;
inline constexpr std::size_t effects = 65'536;
inline constexpr std::size_t named_emitters = 100'000;
inline constexpr std::size_t anchors = 100'000;
inline constexpr std::size_t viewers_with_terms = 100'000;
inline constexpr std::uint32_t particles = 4'000'000;
/// That the essential emitters of a timeline could have between them.
inline constexpr std::uint32_t essential_particles = 100'000;
inline constexpr std::uint32_t sight_seconds = 1; ///< how far back a server can be asked
inline constexpr std::size_t emitters = 1'000'000;
inline constexpr std::size_t record_bytes = 64 * mebibyte;
/// Of a checkpoint, and of one tick. The rest of a record is for the command that reaches the limit.
inline constexpr std::size_t state_bytes = 60 * mebibyte;
inline constexpr double state_share_for_growth = 0.8;
/// To rebuild every emitter without its particles, as a server does that takes a timeline up.
inline constexpr std::uint64_t state_steps = 300'000'000'000;
/// The rest of a frame has room to end everything.
inline constexpr std::size_t entries_per_tick = entries_per_frame / 4;

inline constexpr std::size_t record_growth = 32;
inline constexpr std::size_t decoded_record_bytes = 256 * mebibyte;
inline constexpr std::size_t disk_backlog_bytes = 256 * mebibyte;
/// Each has a thread and a descriptor. With this many waiting for the disk, the open part runs on.
inline constexpr std::size_t queued_log_parts = 64;

// Pictures
inline constexpr std::uint32_t atlas_side = 8192;
inline constexpr std::uint64_t atlas_texels_per_frame = std::uint64_t{8} * atlas_side * atlas_side;
inline constexpr std::size_t block_vertices = 32'000'000;
inline constexpr float emissive = 1000;
inline constexpr std::size_t drawn_lights = 16;
inline constexpr std::size_t texture_pack_bytes = 1024 * mebibyte;
inline constexpr std::size_t film_frames = 1'000'000;
inline constexpr double least_frame_rate = 0.01;
inline constexpr double frame_rate = 1000;
inline constexpr std::size_t camera_file_bytes = 16 * mebibyte;
inline constexpr std::size_t camera_keys = 100'000;
inline constexpr double least_field_of_view = 1;
inline constexpr double field_of_view = 170; ///< degrees

// The window
inline constexpr std::size_t index_items = 1'000'000;
inline constexpr std::size_t properties = 2000;
inline constexpr std::size_t plots = 32;
inline constexpr std::uint32_t browser_burst = 65'536;

// Connections
inline constexpr std::size_t datagram_bytes = 1200;
inline constexpr std::size_t least_line_bytes = 256;
inline constexpr std::size_t line_backlog = 1024;
inline constexpr std::size_t viewers = 16'384;
inline constexpr std::size_t server_threads = 64;
inline constexpr std::size_t edges = 64; ///< that one viewer is given
inline constexpr std::uint32_t least_byte_rate = 1000;
inline constexpr std::size_t server_backlog_bytes = 16 * mebibyte;
inline constexpr std::size_t viewer_backlog_bytes = 256 * mebibyte;
inline constexpr std::uint64_t viewer_steps = 30'000'000'000;
inline constexpr std::size_t viewer_bytes = 1024 * mebibyte;
inline constexpr double viewer_allowance = 1000;
/// That a viewer keeps to wind back through, and the part of its memory that they may take.
inline constexpr std::uint32_t rewind_seconds = 600;
inline constexpr double rewind_memory_share = 0.25;
inline constexpr std::size_t cache_bytes = 512 * mebibyte;
inline constexpr std::uint32_t rejoin_seconds = 20;
inline constexpr std::uint32_t asset_wait_seconds = 60;
/// Any other effect is fetched when it is first needed.
inline constexpr std::size_t preloads = 8192;
inline constexpr std::size_t sounds_per_tick = 4096;
inline constexpr std::size_t c_backlog = 4096; ///< notices, or sounds, that wait for a C program

// What a viewer plays itself
inline constexpr std::size_t local_effects = 256;
inline constexpr std::size_t predictions = 4096;
inline constexpr double prediction_seconds = 5;

// Admission
inline constexpr std::size_t token_bytes = 768;
inline constexpr std::size_t least_secret_bytes = 32;
inline constexpr std::size_t secret_file_bytes = 65'536;
inline constexpr std::uint32_t handshakes_per_second = 400;
inline constexpr std::size_t open_handshakes = 1024;
inline constexpr std::size_t handshake_bytes = 8192;
inline constexpr std::uint32_t unprompted_datagrams_per_second = 200;
inline constexpr std::uint32_t joins_per_session_per_second = 2;
inline constexpr std::uint32_t join_burst = 4 * joins_per_session_per_second;
inline constexpr double join_byte_rate = 12e6;
inline constexpr double jump_byte_rate = 2e6;
inline constexpr double spectator_join_byte_rate = 2e6;
inline constexpr double spectator_jump_byte_rate = 500e3;
inline constexpr std::uint32_t public_delay_seconds = 600;
inline constexpr std::size_t kicks = 100'000;

// WebSockets
inline constexpr std::size_t websocket_connections = 20'000;
inline constexpr std::size_t websocket_request_bytes = 16'384; ///< which may hold a site's cookies
inline constexpr std::size_t websocket_backlog_bytes = 262'144;
/// Bytes that a client may send besides its replies, and what each message, control frame and read counts
/// beyond its own.
inline constexpr double websocket_intake_burst = 262'144;
inline constexpr double websocket_intake_rate = 65'536;
inline constexpr std::size_t websocket_frame_cost = 128;
inline constexpr std::uint32_t websocket_close_seconds = 1;

// Operation
inline constexpr std::size_t control_connections = 256;
inline constexpr std::size_t unauthenticated_connections = 256;
inline constexpr std::uint32_t unauthenticated_seconds = 10;
inline constexpr unsigned unauthenticated_lines = 16;
inline constexpr std::size_t unauthenticated_line_bytes = 8192;
inline constexpr std::size_t reply_backlog_bytes = mebibyte;
inline constexpr std::size_t notice_backlog_bytes = 2 * mebibyte;
inline constexpr std::size_t remembered_games = 4096;
inline constexpr double grace_seconds = 86'400;
inline constexpr std::size_t cached_replies = 16'384;
inline constexpr std::size_t cached_reply_bytes = mebibyte;
inline constexpr std::size_t config_file_bytes = mebibyte;
/// toml++ bounds the nesting of values but not of dotted keys, and it walks and frees tables by recursion.
inline constexpr std::ptrdiff_t config_dots = 2048;
inline constexpr double diagnostic_burst = 20; ///< lines of one kind
inline constexpr double diagnostics_per_second = 1;
inline constexpr std::size_t diagnostic_bytes = 2000; ///< of one line
inline constexpr std::size_t queued_diagnostics = 4096;
inline constexpr std::size_t metrics_connections = 64;
inline constexpr std::uint32_t metrics_connection_seconds = 5;
inline constexpr std::size_t metrics_request_bytes = 8192;
inline constexpr std::uint32_t replicas = 5;
/// A checkpoint, the ticks after it and one more tick each take at most one share of a cluster's stream, and
/// kicks the other. So the latest whole checkpoint is never dropped while the next is being written.
inline constexpr std::uint64_t stream_shares = 5;

} // namespace sparkwire::limits
