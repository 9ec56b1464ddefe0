// No command replaces a file that it reads.
#include "client/editor/draft.hpp"
#include "client/sources/disk_cache.hpp"
#include "shared/effects/assets/archive.hpp"
#include "shared/effects/assets/image.hpp"
#include "shared/platform/content.hpp"
#include "shared/platform/file.hpp"
#include "shared/platform/input_guard.hpp"
#include "sparkwire/server.hpp"
#include "tests/support/playing.hpp"
#include "tests/support/process.hpp"

#include <catch2/catch.hpp>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;

namespace {

class GivenFiles : public Folder {
public:
    const std::string png{as_text(encode_png({1, 1, {255, 0, 0, 255}}))};
    const std::string texture = write("fx/spark.png", png);
    const std::string effect = write("fx/spark.json", R"({"burst": 5, "texture": "spark.png"})");
    const std::string script = write("scene.jsonl", R"({"tick":0,"op":"emit","effect":"spark"})");

    /// The command fails with `complaint`, and `input` is as it was.
    void check_kept(const std::string& input, const std::vector<std::string>& command,
                    const std::string& complaint = "it is being read") const {
        const Bytes before = read_file(input, limits::mebibyte);
        const Outcome outcome = run(command);
        CAPTURE(command);
        CHECK(outcome.status == 1);
        CHECK_THAT(outcome.err, Contains(complaint));
        CHECK((read_file(input, limits::mebibyte) == before));
    }
};

} // namespace

TEST_CASE_METHOD(GivenFiles, "A picture or a video replaces no input, by any name", "[inputs][linux]") {
    std::filesystem::create_symlink(texture, path("link.png"));
    std::filesystem::create_hard_link(texture, path("hard.png"));
    std::filesystem::create_hard_link(effect, path("hard.gif"));
    const auto render = [&](const std::string& output, std::vector<std::string> more = {"--tick", "1"}) {
        more.insert(more.begin(), {"sparkwire", "render", effect, "--size", "16x16", "-o", output});
        return more;
    };
    check_kept(texture, render(texture));
    check_kept(texture, render(path("link.png")), "it is being read as ");
    check_kept(texture, render(path("hard.png")));
    check_kept(effect, render(path("hard.gif"), {"--ticks", "0:1"}));
    const std::string replacement = write("pack/" + std::string(64, 'a') + ".png", png);
    check_kept(replacement, render(replacement, {"--tick", "1", "--textures", path("pack")}));

    write("old0.png", "old");
    write("old1.png", "old");
    write("old2.png", "old");
    REQUIRE(run(render(path("old#.png"), {"--ticks", "0:2"})).status == 0);
    REQUIRE(run(render(path("new#.png"), {"--ticks", "0:2"})).status == 0);
    for (const std::string number : {"0", "1", "2"}) {
        CHECK(read("old" + number + ".png") == read("new" + number + ".png"));
    }
}

TEST_CASE_METHOD(GivenFiles, "A contact sheet's first page does not replace a later effect's texture",
                 "[inputs]") {
    const std::string late = write("fx/page0.png", png);
    write("fx/zap.json", R"({"burst": 5, "texture": "page0.png"})");
    check_kept(late, {"sparkwire", "render", path("fx"), "--size", "16x16", "--grid", "1x1", "--tick", "1",
                      "-o", path("fx/page#.png")});
}

TEST_CASE_METHOD(GivenFiles, "A recording replaces no input, even one that has yet to be read", "[inputs]") {
    const auto serve = [&](const std::string& output, std::vector<std::string> more) {
        more.insert(more.begin(), {"sparkwire-server", "--listen", "127.0.0.1:0", "--ticks", "2", "--effects",
                                   path("fx"), "--record", output, "--overwrite"});
        return more;
    };
    check_kept(script, serve(script, {"--script", script}));
    check_kept(texture, serve(texture, {}), "is not a log");
    const std::string config = write("config.swlog", "tick-rate = 20");
    check_kept(config, serve(config, {"--config", config}));
    const std::string key = write("key.swlog", std::string(32, 'k'));
    check_kept(key, serve(key, {"--token-key", key}));
    check_kept(texture, {"sparkwire", "trace", effect, "--ticks", "0", "--record", texture, "--overwrite"});

    const std::string log = path("match");
    REQUIRE(run(serve(log, {})).status == 0);
    REQUIRE(run(serve(log, {})).status == 0);
    std::filesystem::create_hard_link(log, path("hard.swlog"));
    check_kept(log,
               {"sparkwire", "trace", log, "--ticks", "0", "--record", path("hard.swlog"), "--overwrite"});
}

TEST_CASE_METHOD(GivenFiles, "Rotation does not delete the part that is being replayed", "[inputs]") {
    const std::vector<std::string> server{
        "sparkwire-server", "--listen",           "127.0.0.1:0",   "--speed", "100",
        "--record",         path("logs/m.swlog"), "--rotate-time", "1"};
    std::filesystem::create_directory(path("logs"));
    const auto serve = [&](std::vector<std::string> more) {
        more.insert(more.begin(), server.begin(), server.end());
        const Outcome outcome = run(more);
        CAPTURE(outcome.err);
        REQUIRE(outcome.status == 0);
    };
    serve({"--ticks", "50"});
    const std::vector<std::filesystem::path> parts = files_in(path("logs"));
    REQUIRE(parts.size() == 3);
    for (const std::filesystem::path& part : parts) {
        last_write_time(part, last_write_time(part) - std::chrono::hours(1));
    }
    serve({"--replay", parts[0].string(), "--keep-time", "60"});
    CHECK(exists(parts[0]));
    CHECK(!exists(parts[1]));
}

TEST_CASE_METHOD(GivenFiles, "An export replaces no input, and then no other file either",
                 "[inputs][linux]") {
    const std::string text = bedrock({}, "", "demo:puff");
    const std::string source = write("pack/particles/puff.particle.json", text);
    write("pack/manifest.json", "mine");
    check_kept(source, {"sparkwire", "export", source, "-o", path("pack"), "--overwrite"});
    CHECK(read("pack/manifest.json") == "mine");

    write_archive(path("pack.zip"), {{"particles/puff.particle.json", Bytes(text.begin(), text.end())}});
    std::filesystem::create_symlink(path("pack.zip"), path("link.zip"));
    check_kept(path("pack.zip"),
               {"sparkwire", "export", path("pack.zip"), "-o", path("link.zip"), "--overwrite"});
    std::filesystem::create_hard_link(source, path("hard.zip"));
    check_kept(source,
               {"sparkwire", "export", path("pack/particles"), "-o", path("hard.zip"), "--overwrite"});
}

TEST_CASE_METHOD(GivenFiles, "A token replaces no key", "[inputs]") {
    REQUIRE(run({"sparkwire-server", "keygen", path("keys")}).status == 0);
    for (const std::filesystem::path& file : files_in(path("keys"))) {
        const std::string key = file.string();
        check_kept(key, {"sparkwire-server", "token", "--keys", path("keys"), "--viewer", "ana", "-o", key,
                         "--overwrite"});
    }
}

TEST_CASE_METHOD(GivenFiles, "The editor and the cache replace what they have read", "[inputs]") {
    const InputGuard guard;
    Draft draft(effect);
    for (const std::string burst : {"6", "7", "8"}) {
        draft.reread();
        draft.replace(draft.json().find("burst")->where(), burst);
        draft.save();
        CHECK_THAT(read("fx/spark.json"), Contains(burst));
    }

    DiskCache cache(path("cache"), limits::mebibyte);
    const Asset asset = make_asset({1, 2, 3});
    write("cache/" + to_hex(asset.hash), "damaged");
    CHECK(!cache.find(asset.hash));
    cache.store(asset);
    CHECK(cache.find(asset.hash));
}

TEST_CASE_METHOD(GivenFiles, "A library's host may read a log, and then record over it", "[inputs]") {
    const std::string log = path("match.swlog");
    Timeline({.source = "fire"}, 3).record(log);
    CHECK(Timeline({.source = log}, 3).frames.size() == 4);
    Server server({.record = log, .overwrite = true, .driven = true});
    server.advance();
    server.stop();
    server.wait();
    CHECK_THAT(run({"sparkwire", "log", "info", log}).out, Contains("0 to 0"));
}
