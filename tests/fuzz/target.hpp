// What the fuzz targets share. docs/internals/testing.md says how to run them.
#pragma once

#include "sparkwire/error.hpp"
#include "tests/laws/generator.hpp"

namespace sparkwire::fuzz {

using test::SeededRandom;

struct FuzzTarget {
    std::string_view name;
    /// It may throw an Error. Anything else that it throws is a fault.
    void (*run)(std::string_view input);
    std::vector<std::string> (*seeds)(SeededRandom& rng);
};

extern const FuzzTarget texts, files, meshes, commands, logs, viewer, server, handshake;

/// An input is a list of pieces, each changed by itself. The first byte of each says what it is.
struct Piece {
    char kind = 0;
    std::string bytes;
};
using Pieces = std::vector<Piece>;

Pieces split(std::string_view input);
std::string join(const Pieces& pieces);

/// Changes a piece in a way that suits it, perhaps with something from `other`.
void mutate(Pieces& pieces, const Pieces& other, SeededRandom& rng);

/// Enough for any seed, and soon spent. So a target that times out has found work that nothing counts.
inline constexpr CostLimits small_cost_limits{.work = 1'000'000'000, .memory = 64 * limits::mebibyte};

/// Runs `action` within `small_cost_limits`, and lets it throw an Error.
void attempt(const std::function<void()>& action);

/// Aborts unless it holds.
void assert_that(bool holds, const char* claim);

/// Reads every particle, lists them for drawing, and checks the budget.
void inspect(const Playhead& shown);

PlayheadSettings viewer_settings(std::uint8_t choice);

/// Plays a few ticks, and seeks forth and back.
void play(const SourceSettings& source, std::uint8_t choice);

/// A file in a folder that lasts as long as the program.
std::string scratch_file(const std::string& name, std::string_view content);

/// A short random timeline, once for each of its effects and without the others. Its pieces are 'a' for that
/// effect and 'r' for each record. Records name an asset by its place among the pieces, so that it can be
/// changed without losing its hash.
std::vector<Pieces> timeline_pieces(SeededRandom& rng, bool from_snapshot);

/// Puts the hashes back, and returns the assets.
std::vector<Asset> restore_hashes(Pieces& pieces);

/// With its length in front.
Bytes whole_record(const Piece& piece);

} // namespace sparkwire::fuzz
