#include "shared/commands/authority/authority.hpp"
#include "shared/commands/authority/model_compilation.hpp"
#include "shared/commands/command_json.hpp"

#include <catch2/catch.hpp>

#include <thread>

using namespace sparkwire;

namespace {

Command play_stoker() {
    return read_command(Json::parse(R"({"op":"play","id":"a","model":"stoker","animation":"idle"})", {}));
}

} // namespace

TEST_CASE("A model that is compiled on another thread is not compiled again, and plays the same",
          "[compilation]") {
    Catalogue catalogue({}, default_tick_rate);
    Catalogue unprepared = catalogue;
    Assets assets;
    Authority authority(catalogue, assets, 0);
    const std::shared_ptr<ModelCompilation> compilation = authority.compilation_for(play_stoker());
    if (compilation == nullptr) {
        FAIL("there is nothing to compile");
        return;
    }
    std::thread(&ModelCompilation::run, compilation).join();

    SECTION("in the same catalogue") {
        authority.take(*compilation);
        CHECK(authority.compilation_for(play_stoker()) == nullptr);
        CHECK(catalogue.model_effect("stoker", {"idle"}).effect ==
              compilation->catalogue.model_effect("stoker", {"idle"}).effect);
        Authority plain(unprepared, assets, 0);
        authority.apply(play_stoker());
        plain.apply(play_stoker());
        CHECK(authority.close_tick() == plain.close_tick());
    }
    SECTION("unless the files have been read again meanwhile") {
        catalogue = Catalogue({}, default_tick_rate);
        authority.take(*compilation);
        CHECK(authority.compilation_for(play_stoker()) != nullptr);
    }
}
