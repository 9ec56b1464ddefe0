// Compares the tables of docs/reference/limits.md with the source. To add a limit, add a row to both.
#include "client/sources/own_meshes.hpp"
#include "server/control/secret_file.hpp"
#include "server/websocket/room.hpp"
#include "shared/effects/meshes/mesh_sampling.hpp"
#include "shared/protocol/log/chunk.hpp"
#include "shared/protocol/wire/datagram.hpp"
#include "shared/simulation/engine/version.hpp"
#include "shared/simulation/text/limits.hpp"
#include "shared/simulation/timeline/attitude.hpp"
#include "sparkwire/camera.hpp"
#include "sparkwire/server_settings.hpp"
#include "tests/support/process.hpp"

#include <catch2/catch.hpp>

#include <charconv>
#include <fstream>
#include <map>
#include <string>
#include <string_view>
#include <vector>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

/// A row's first cell, and the numbers that its second cell must give, in order.
struct ExpectedLimit {
    template <typename... Numbers>
    ExpectedLimit(std::string_view first_cell, Numbers... second_cell)
        : what(first_cell), numbers{static_cast<double>(second_cell)...} {}

    std::string what;
    std::vector<double> numbers;
};

std::vector<ExpectedLimit> expected_limits() {
    return {
        // Files
        {"an effect file", limits::effect_file_bytes},
        {"a scene script", limits::script_file_bytes},
        {"one line of a scene script", limits::script_line_bytes},
        {"files in a folder or an archive", limits::files_in_folder},
        {"an archive, unpacked, with the archives in it", limits::archive_bytes},
        {"nesting of archives", limits::archive_depth},
        {"the archives within one archive, which are held in memory", limits::inner_archive_bytes},
        {"nesting of JSON, or of a `.vox` scene", limits::json_depth},
        {"values in one JSON text", limits::json_values},
        {"a TGA or JPEG file", limits::image_file_bytes},
        {"a texture as a PNG, a compiled effect or a particle's `.obj` file", limits::asset_bytes},
        {"width or height of a texture", limits::image_side},
        {"a `.vox` file", limits::vox_file_bytes},
        {"voxels in a `.vox` file", limits::voxels},
        {"a particle's glTF or GLB file", limits::model_file_bytes},
        {"triangles in a particle's mesh, or in one that particles spawn on", limits::model_triangles},
        {"tests of a line against a triangle, to fill all the meshes that an effect spawns inside",
         most_crossing_tests},
        {"segments of a built-in mesh", limits::mesh_segments},
        {"a collider's OBJ, glTF or GLB file, and a glTF's buffers together", limits::mesh_file_bytes},
        {"triangles in a collider's mesh or heightfield", limits::mesh_triangles},
        {"vertices in a collider's mesh", limits::mesh_vertices},
        {"materials in a collider's mesh, and names in `surfaces`", limits::mesh_materials},
        {"corners of a face in a collider's OBJ file", limits::polygon_corners},
        {"nodes and primitives in a glTF scene, counting each use", limits::gltf_instances},
        {"a coordinate of a vertex in a collider, or in a mesh that is not fitted, positive or negative",
         limits::shape_coordinate},
        {"a side, radius or height of a solid collider", limits::least_solid_size, limits::shape_coordinate},
        {"time that a viewer looks for a mesh in its own files", OwnMeshes::longest_search.count()},
        {"effects and textures that a timeline is using", limits::timeline_asset_bytes},
        {"the same in a reader of the timeline, which keeps them longer", limits::held_asset_bytes},
        {"unused effects and textures cached in memory", limits::cached_asset_bytes},
        // Effects
        {"length of an expression", limits::expression_bytes},
        {"nesting of an expression", limits::expression_depth},
        {"iterations of a `loop`, or dice in one roll", limits::loop_rounds},
        {"operations in one emitter, including the keyframes that move it", limits::operations},
        {"steps to compile one emitter, with its loops unrolled", limits::compile_steps},
        {"instructions in a compiled program", limits::instructions},
        {"world queries in a compiled program, with their `bundle` instructions", limits::bundles},
        {"values stored for each particle or emitter", limits::columns},
        {"temporary values needed at the same time", limits::temporaries},
        {"keys in a curve", limits::curve_keys},
        {"`phases`", limits::phases},
        {"`segments` of a beam", limits::beam_segments},
        {"`branches` of a beam", limits::beam_branches},
        {"`segments` of a tail", limits::tail_segments},
        {"names in `medium`", limits::media},
        {"names in a sub-emitter's `surface`", limits::trigger_surfaces},
        {"emitters in an effect or an animation", limits::parts},
        {"nesting of sub-emitters", limits::generations},
        {"triggers of sub-emitters and sounds, in one emitter and its particles", limits::firings},
        {"textures in an effect", limits::textures},
        {"a chain of effect files that refer to each other", limits::extensions},
        {"descendants of one particle", limits::descendants},
        {"copies in a pattern", frozen::births_per_tick},
        {"copies along one side of a `grid` pattern", limits::grid_side},
        {"particles that one emitter spawns in a tick", frozen::births_per_tick},
        {"the same, if each spawn depends on the previous one", frozen::ordered_births_per_tick},
        {"columns or rows of a `sheet`", limits::sheet_side},
        {"lifetime of a particle together with its descendants (the horizon)", limits::horizon_seconds},
        {"the same, if the effect gives no upper bound (the default horizon)",
         limits::default_horizon_seconds},
        {"emission time of an event", limits::horizon_seconds},
        {"the same, if only an expression ends the emission", limits::default_horizon_seconds},
        {"`reach`", limits::reach},
        {"the reach that is assumed when it cannot be calculated (the default reach)", limits::default_reach},
        {"calculated reach of particles that read the world", limits::default_leash},
        {"the same, when `reach` sets it", limits::leash},
        {"sum of the reaches of nested emitters that read the world", limits::reach},
        {"`view_distance`", limits::view_distance},
        {"a particle's collision radius", frozen::collision_radius},
        {"distance of a world query from the particle's cell, on each axis", frozen::furthest_question},
        {"a coordinate of a sub-emitter or a sound, positive or negative", frozen::furthest_firing},
        {"distance from an emitter to its target, and so the longest beam", frozen::furthest_target},
        {"emission time of a child effect, and the lifetime of its particles", limits::bedrock_child_seconds},
        {"particles that a child effect spawns in a burst, or in a second", limits::bedrock_child_births},
        {"lifetime of a particle that starts child effects", limits::bedrock_parent_seconds},
        {"collision radius", limits::bedrock_collision_radius},
        // Models
        {"a model file", limits::model_file_bytes},
        {"bones", limits::bones},
        {"faces of cubes and meshes", limits::cube_faces},
        {"textures", limits::model_textures},
        {"overlapping or differing particle keyframes in one animation, with their child effects",
         limits::parts - 1},
        {"animations and controller states that one model plays, counting each use",
         limits::animation_tracks},
        {"controllers within controllers", limits::controller_depth},
        {"geometries that inherit from one another", limits::geometry_depth},
        {"length of an animation", limits::animation_seconds},
        {"any other number in a model, positive or negative", limits::model_number},
        {"`scale` in a command", Attitude::largest_scale},
        {"samples of an exported curve between two keyframes", limits::samples_between_keyframes},
        // Worlds
        {"block and item types in use", limits::block_types},
        {"`boxes` of a block type", limits::solids},
        {"chunks, in all worlds together", limits::chunks},
        {"runs of equal blocks in those chunks, or in one tick's commands", limits::block_runs},
        {"`radius` of a `carve`", frozen::carve_radius},
        {"distance from a viewer at which blocks play ambient effects (the ambient range)",
         frozen::ambient_range},
        {"open attractors", limits::attractors},
        {"open and recently closed attractors together, or colliders together", limits::attractor_tracks},
        {"an attractor's `radius`", limits::reach},
        {"an attractor's `strength` and `max_acceleration`", limits::acceleration},
        {"open colliders", limits::colliders},
        {"pieces in open colliders, counting a solid as one and a mesh once for each use",
         limits::collider_pieces},
        {"different pieces in open and recently closed colliders", limits::timeline_pieces},
        {"triangles in those different pieces", limits::timeline_triangles},
        // Timelines
        {"tick rate", limits::tick_rate},
        {"tick number", limits::last_tick},
        {"lowest `--speed`", limits::least_speed},
        {"highest `--speed`", limits::speed},
        {"a coordinate, positive or negative", limits::coordinate},
        {"a name", limits::name_bytes},
        {"commands in a tick, not counting those that end something", limits::commands_per_tick},
        {"commands scheduled for later ticks", limits::scheduled_commands},
        {"how far ahead a command can be scheduled, and any `delay`", limits::seconds_ahead},
        {"numbers that a command passes to its effect", limits::arguments},
        {"names in each list of an audience", limits::audience_names},
        {"effect versions in use", limits::effects},
        {"names created by `define`", limits::effects},
        {"started emitters", limits::named_emitters},
        {"anchors", limits::anchors},
        {"viewers with their own settings", limits::viewers_with_terms},
        {"pins", limits::viewers_with_terms},
        {"entries in one tick, not counting those that end something", limits::entries_per_tick},
        {"total size of those entries", limits::state_bytes},
        {"particles that all essential emitters could have at once", limits::essential_particles},
        {"how far back `sight` can ask", limits::sight_seconds},
        {"live particles in a viewer", limits::particles},
        {"emitters in a viewer", limits::emitters},
        // Timeline state
        {"state size for commands that add something, such as `emit`, `start` and `blocks`",
         limits::state_bytes * limits::state_share_for_growth},
        {"state size for commands that change something, such as `move`, `set` and `audience`",
         limits::state_bytes},
        {"state size in a cluster, in place of the second row if it is smaller",
         ClusterSettings{}.stream_mebibytes / limits::stream_shares * limits::mebibyte},
        {"work to rebuild every emitter, without its particles", limits::state_steps},
        // Logs and records
        {"a record", limits::record_bytes},
        {"entries in a record", limits::entries_per_frame},
        {"decoded size of the lists in a record or a compiled effect", limits::decoded_record_bytes},
        {"the same, compared with the encoded size", limits::record_growth},
        {"ticks covered by one emitter history", limits::history_ticks},
        {"labels in a log", limits::labels},
        {"a log chunk", log_format::largest_chunk_bytes},
        {"ticks in a log chunk", limits::tick_rate},
        {"data queued for the disk", limits::disk_backlog_bytes},
        {"finished log parts queued for the disk", limits::queued_log_parts},
        // Rendering
        {"width or height of an image or a sheet", limits::image_side},
        {"frames in a video", limits::film_frames},
        {"lowest frame rate", limits::least_frame_rate},
        {"highest frame rate", limits::frame_rate},
        {"a camera path file", limits::camera_file_bytes},
        {"keys in a camera path", limits::camera_keys},
        {"a camera's field of view", limits::least_field_of_view, limits::field_of_view},
        {"a camera's distance", OrbitCamera::least_distance, OrbitCamera::greatest_distance},
        {"a texture pack", limits::texture_pack_bytes},
        {"width and height of the atlas that holds one frame's textures", limits::atlas_side},
        {"texels decoded or uploaded in one frame", limits::atlas_texels_per_frame},
        {"vertices of the blocks in view", limits::block_vertices},
        {"vertices of the colliders drawn, at six for each triangle of a mesh", limits::block_vertices},
        {"point lights in one frame", limits::drawn_lights},
        {"`emissive`", limits::emissive},
        // Connections
        {"a datagram", limits::datagram_bytes},
        {"lowest `--byte-rate`", limits::least_byte_rate},
        {"viewers on one server", limits::viewers},
        {"threads that serve one server's viewers", limits::server_threads},
        {"edges in the list that a viewer is given", limits::edges},
        {"silence from the other end (the connection timeout)", longest_wait.count()},
        {"time that `trace` and `render` spend trying to rejoin", limits::rejoin_seconds},
        {"data queued on the server for one viewer (the send queue)", limits::server_backlog_bytes},
        {"frames queued in a stalled viewer", limits::viewer_backlog_bytes},
        {"assets that a viewer is waiting for", limits::effects},
        {"time that a viewer waits while none of those assets arrives", limits::asset_wait_seconds},
        {"effects that a viewer preloads", limits::preloads, limits::cached_asset_bytes},
        {"a viewer's disk cache", limits::cache_bytes},
        // Viewer work and memory
        {"work for one tick", limits::viewer_steps},
        {"memory for the timeline, not counting assets and queued frames", limits::viewer_bytes},
        // Authentication and rate limits
        {"a token", limits::token_bytes},
        {"lifetime of a token that Sparkwire creates", longest_token_seconds},
        {"shortest token key or control secret", limits::least_secret_bytes},
        {"longest control secret", longest_control_secret},
        {"a file that holds a secret", limits::secret_file_bytes},
        {"handshakes", limits::handshakes_per_second},
        {"unfinished handshakes", limits::open_handshakes},
        {"one handshake", longest_wait.count(), limits::handshake_bytes},
        {"datagrams from one viewer that are not replies", limits::unprompted_datagrams_per_second},
        {"joins by one viewer", limits::join_burst, limits::joins_per_session_per_second},
        {"jumps by one viewer", limits::join_burst, limits::joins_per_session_per_second},
        {"first frames, for all joining viewers together", limits::join_byte_rate,
         limits::spectator_join_byte_rate},
        {"frames after jumps, for all viewers together", limits::jump_byte_rate,
         limits::spectator_jump_byte_rate},
        {"`--public-delay`", limits::public_delay_seconds},
        {"kicked viewers that the server remembers", limits::kicks},
        // WebSockets
        {"connections to the WebSocket port", limits::websocket_connections},
        {"new connections", limits::handshakes_per_second},
        {"connections that are still in their TLS or HTTP handshake", limits::open_handshakes},
        {"a connection's TLS and HTTP handshakes together", longest_wait.count()},
        {"the HTTP request", limits::websocket_request_bytes},
        {"how long a WebSocket may have no viewer", longest_wait.count(), limits::open_handshakes},
        {"a message", limits::datagram_bytes},
        {"what a client sends besides its replies", limits::websocket_intake_burst,
         limits::websocket_intake_rate, limits::websocket_frame_cost},
        {"a client's messages that wait for a tick to end", MessageRoom::for_anyone,
         MessageRoom::for_a_viewer, MessageRoom::shared},
        {"messages queued for a slow reader", limits::websocket_backlog_bytes},
        {"how long a write may wait for the client to read", longest_wait.count()},
        {"closing a WebSocket", limits::websocket_close_seconds},
        // Control port
        {"a line, including a whole batch", limits::control_line_bytes},
        {"authenticated connections", limits::control_connections},
        {"unauthenticated connections, counted separately", limits::unauthenticated_connections},
        {"what a connection may use before it authenticates", limits::unauthenticated_seconds,
         limits::unauthenticated_lines, limits::unauthenticated_line_bytes},
        {"replies queued for one connection", limits::reply_backlog_bytes},
        {"notices queued for one connection", limits::notice_backlog_bytes},
        {"named games that are connected or in their grace period", limits::control_connections},
        {"game names whose last request number is remembered", limits::remembered_games},
        {"`--grace`", limits::grace_seconds},
        {"replies cached for one game's retries", limits::cached_replies, limits::cached_reply_bytes},
        // Libraries
        {"lowest `LineSettings::datagram_bytes`", limits::least_line_bytes},
        {"highest `LineSettings::datagram_bytes`", limits::datagram_bytes},
        {"datagrams queued at one end of a `Line`", limits::line_backlog},
        {"local effects that a viewer plays at the same time", limits::local_effects},
        {"prediction keys that a viewer remembers", limits::predictions},
        {"how long a viewer remembers a key (the key lifetime)", limits::prediction_seconds},
        {"entities given to `place` in one frame", limits::anchors},
        {"`ViewerSettings::allowance`", 0, limits::viewer_allowance},
        {"`ViewerSettings::rewind_seconds`, and how far a rewound viewer may fall behind",
         limits::rewind_seconds},
        {"the part of a viewer's memory limit that is kept for `rewind`", 100 * limits::rewind_memory_share},
        {"sounds that a viewer reports for one tick", limits::sounds_per_tick},
        {"notices, and sounds, queued for a C program", limits::c_backlog},
        // Operation
        {"a config file", limits::config_file_bytes},
        {"`.` characters in a config file", limits::config_dots},
        {"diagnostic log lines of one kind", limits::diagnostic_burst, limits::diagnostics_per_second},
        {"one diagnostic log line", limits::diagnostic_bytes},
        {"queued diagnostic log lines", limits::queued_diagnostics},
        {"connections to the metrics port", limits::metrics_connections},
        {"one connection to the metrics port", limits::metrics_connection_seconds,
         limits::metrics_request_bytes},
        {"`--replicas`", limits::replicas},
        // Window
        {"events listed for a replay", limits::index_items},
        {"values of an effect that get a control", limits::properties},
        {"curves plotted", limits::plots},
        {"a burst in the effect browser", limits::browser_burst},

        // An estimate, which has no constant.
        {"keyframe values of one bone and its ancestors", 10'000},

        // These rows give no number.
        {"state size for commands that end something, such as `stop` and `remove`"},
        {"spectators from one address, and handshakes from one address in eight seconds"},
        {"tokens' groups, worlds and caps stored on the timeline"},
    };
}

/// For the text that follows a number: how many bytes or seconds its unit stands for, or else 1.
double limit_unit(std::string_view text) {
    const std::map<std::string_view, double> units{
        {" MiB", 1 << 20}, {" GiB", 1 << 30}, {" MB", 1e6}, {" days", 86'400}};
    for (const auto& [name, size] : units) {
        if (text.starts_with(name)) {
            return size;
        }
    }
    return 1;
}

/// "the latest 16,384, or 1 MiB" gives 16384 and 1048576.
std::vector<double> numbers_in_limit_cell(std::string cell) {
    std::erase(cell, ',');
    std::vector<double> numbers;
    std::string_view rest = cell;
    for (std::size_t start = 0; (start = rest.find_first_of("0123456789")) != std::string_view::npos;) {
        double number = 0;
        const char* const end = std::from_chars(&rest[start], rest.data() + rest.size(), number).ptr;
        rest.remove_prefix(static_cast<std::size_t>(end - rest.data()));
        numbers.push_back(number * limit_unit(rest));
    }
    return numbers;
}

/// The second cell of every row on the page, by the row's first cell.
std::map<std::string, std::string> documented_limits() {
    std::ifstream page(in_source("docs/reference/limits.md"));
    REQUIRE(page.is_open());
    std::map<std::string, std::string> rows;
    for (std::string line; std::getline(page, line);) {
        if (!line.starts_with('|') || line.starts_with("| what | limit |") || line.starts_with("| ---")) {
            continue;
        }
        INFO(line);
        const std::size_t first_end = line.find(" | ");
        REQUIRE(first_end != std::string::npos);
        const std::string rest = line.substr(first_end + 3);
        const bool is_unique =
            rows.emplace(line.substr(2, first_end - 2), rest.substr(0, rest.find('|'))).second;
        CHECK(is_unique);
    }
    return rows;
}

} // namespace

TEST_CASE("The manual gives each limit as the source has it", "[docs]") {
    std::map<std::string, std::string> rows = documented_limits();
    for (const ExpectedLimit& expected : expected_limits()) {
        INFO(expected.what);
        const auto row = rows.extract(expected.what);
        if (row.empty()) {
            FAIL_CHECK("the page has no such row");
        } else {
            CHECK(numbers_in_limit_cell(row.mapped()) == expected.numbers);
        }
    }
    for (const auto& unknown : rows) {
        FAIL_CHECK("this test does not know the row: " << unknown.first);
    }
}
