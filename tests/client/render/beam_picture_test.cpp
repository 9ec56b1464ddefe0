// Pictures of beams.
#include "tests/client/render/effect_fixture.hpp"

using namespace sparkwire;
using namespace sparkwire::test;

TEST_CASE_METHOD(EffectFixture, "a beam is an unbroken band from its emitter to its target",
                 "[render][beam]") {
    view.height = 8;
    show(R"({"beam": {"segments": 16, "sag": 1}, "size": 0.4, "color": "#ff0000", "glow": 1})", 2,
         R"({"tick":0,"op":"start","id":"b","effect":"e","at":[-3,0,0],"target":[3,0,0]})");
    for (int step = -11; step <= 11; ++step) {
        const double x = step / 4.0;
        const double y = x * x / 9 - 1;
        CAPTURE(x);
        CHECK((at(x, y + 0.15) == red && at(x, y - 0.15) == red));
        CHECK((at(x, y + 0.3) == black && at(x, y - 0.3) == black));
    }
    CHECK((at(-3.2, 0.1) == black && at(3.2, 0.1) == black));
}
