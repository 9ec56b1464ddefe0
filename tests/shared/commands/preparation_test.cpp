#include "shared/commands/authority/authority.hpp"
#include "shared/commands/authority/preparation.hpp"
#include "shared/commands/command_json.hpp"
#include "tests/support/control.hpp"
#include "tests/support/meshes.hpp"

#include <catch2/catch.hpp>

#include <thread>

using namespace sparkwire;

namespace {

Command play_stoker() {
    return read_command(Json::parse(R"({"op":"play","id":"a","model":"stoker","animation":"idle"})", {}));
}

} // namespace

TEST_CASE("A model that is compiled on another thread is not compiled again, and plays the same",
          "[preparation]") {
    Catalogue catalogue({}, default_tick_rate);
    Catalogue unprepared = catalogue;
    Assets assets;
    Authority authority(catalogue, assets, 0);
    const std::shared_ptr<Preparation> preparation = authority.preparation_for(play_stoker());
    if (preparation == nullptr) {
        FAIL("there is nothing to compile");
        return;
    }
    std::thread(&Preparation::run, preparation).join();

    SECTION("in the same catalogue") {
        authority.take(*preparation);
        CHECK(authority.preparation_for(play_stoker()) == nullptr);
        CHECK(catalogue.model_effect("stoker", {"idle"}).effect ==
              preparation->catalogue.model_effect("stoker", {"idle"}).effect);
        Authority plain(unprepared, assets, 0);
        authority.apply(play_stoker());
        plain.apply(play_stoker());
        CHECK(authority.close_tick() == plain.close_tick());
    }
    SECTION("unless the files have been read again meanwhile") {
        catalogue = Catalogue({}, default_tick_rate);
        authority.take(*preparation);
        CHECK(authority.preparation_for(play_stoker()) != nullptr);
    }
}

TEST_CASE("Each mesh of a control line is read on another thread once, even a faulty one",
          "[compilation][meshes]") {
    const test::Folder folder;
    folder.write("a.obj", test::obj_text(test::rough_ground(2)));
    folder.write("bad.obj", "v 1");
    ServerSettings settings{.driven = true};
    settings.effects = {folder.path()};
    test::ControlFixture fixture(settings);
    test::ControlClient game(fixture, "");
    game.receive(
        R"({"op":"batch","commands":[{"op":"collider","id":"a","mesh":"a.obj"},{"op":"collider","id":"b","mesh":"bad.obj"},)"
        R"({"op":"collider","id":"c","mesh":"a.obj"},{"op":"collider","id":"d","mesh":"absent.obj"}]})"
        "\n");
    Names read;
    while (const std::shared_ptr<Preparation> preparation = game.preparation_for_line()) {
        std::thread(&Preparation::run, preparation).join();
        fixture.service.take(*preparation);
        read.push_back(std::get<Json>(preparation->subject).text());
    }
    CHECK(read == Names{"a.obj", "bad.obj"});
    CHECK_THROWS_WITH(fixture.service.collider_mesh(Json::of("bad.obj")),
                      Catch::Contains("bad.obj:1: a vertex needs"));
}
