// A collider's file, named by a command that comes through NATS.
#include "tests/support/broker.hpp"
#include "tests/support/control.hpp"
#include "tests/support/meshes.hpp"

#include <catch2/catch.hpp>

using namespace sparkwire;
using namespace sparkwire::test;

TEST_CASE("Commands from NATS keep their order while a mesh is read", "[cluster][meshes]") {
    const Broker broker;
    const Folder folder;
    folder.write("level.obj", obj_text(rough_ground(30)));
    const Process authority(member(broker, "authority", {"--effects", folder.path()}));
    await_ticks(authority, 1);
    const ControlSocket game(authority);
    for (const char* text : {R"({"op":"collider","id":"a","mesh":"level.obj"})"
                             "\n"
                             R"({"op":"collider","id":"b","mesh":"level.obj"})",
                             R"({"op":"close","id":"a"})"}) {
        CHECK_THAT(broker.publish("sparkwire.default.commands", "", text), Catch::Contains(R"("seq")"));
    }
    std::string handles;
    await(
        [&] {
            handles = game.ask(R"({"op":"handles"})");
            return handles.find(R"("colliders": ["b"])") != std::string::npos;
        },
        [&] { return handles; });
}
