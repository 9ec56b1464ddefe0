// A compiled effect states how many built-in values it has, so one with fewer than today's still plays.
#include "proto/effect_generated.h"
#include "shared/effects/catalogue/catalogue.hpp"
#include "shared/platform/content.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>
#include <fmt/core.h>

using namespace sparkwire;
using namespace sparkwire::test;

namespace {

/// The particles of an effect whose list of channels is cut to `channels`.
std::vector<Particle> played_with(const std::string& effect, flatbuffers::uoffset_t channels) {
    const Scene scene({{"e", effect}}, "");
    Bytes bytes = *Catalogue({scene.folder().path()}, default_tick_rate).loaded("e").compiled.bytes;
    const void* list = proto::GetEffect(bytes.data())->parts()->Get(0)->channels();
    flatbuffers::WriteScalar(&bytes[static_cast<const std::uint8_t*>(list) - bytes.data()], channels);
    return Playing({}, fmt::format(R"({{"tick":0,"op":"define","effect":"e","compiled":"{}"}}
{{"tick":0,"op":"start","id":"a","effect":"e"}})",
                                   to_base64(bytes)))
        .at(9);
}

} // namespace

TEST_CASE("An effect that lacks the last channels plays as one that leaves them at their defaults",
          "[timeline]") {
    const std::string plain = R"({"rate": 30, "lifetime": 1, "velocity": {"spread": 2})";
    const std::string with_glow = plain + R"(, "glow": 1, "light": 4})";
    const std::vector<Particle> expected = played_with(plain + "}", channel::first_optional);
    REQUIRE(!expected.empty());
    CHECK(played_with(with_glow, channel::first_optional) != expected);
    CHECK(played_with(with_glow, channel::first_optional - 2) == expected);
}
