// Tuning an effect's text, and saving it.
#include "client/editor/draft.hpp"
#include "tests/support/playing.hpp"

#include <catch2/catch.hpp>

using namespace sparkwire;
using namespace sparkwire::test;
using Catch::Contains;

namespace {

/// Of a file whose rate has been changed from 1 to 2.
Draft changed_draft(const std::string& path) {
    Draft draft(path);
    draft.reread();
    draft.replace(draft.json().find("rate")->where(), "2");
    return draft;
}

} // namespace

TEST_CASE("Saving changes the tuned values, and not another byte", "[tools]") {
    const Folder folder;
    const auto text = [](const std::string& first, const std::string& size, const std::string& name) {
        return "\xef\xbb\xbf// für später\r\n{" + first + "\r\n\t/* größe */ \"size\": [" + size +
               "/*x*/, 2], // é\r\n\t\"name\": " + name + ", \"rate\": 1}";
    };
    Draft draft(folder.write("a.json", text("", "1e-1", R"("a\"b")")));
    draft.reread();
    draft.replace(draft.json().find("size")->items()[0].where(), "0.75");
    draft.replace(draft.json().find("name")->where(), R"("c")");
    draft.add("drag", "3");
    CHECK(draft.edited());
    draft.save();
    CHECK(!draft.edited());
    CHECK(folder.read("a.json") == text("\r\n\t\"drag\": 3,", "0.75", R"("c")"));
}

TEST_CASE("Saving never replaces what has not been read", "[tools]") {
    const Folder folder;
    Draft draft = changed_draft(folder.write("a.json", R"({"rate": 1})"));
    folder.write("a.json", R"({"rate": 1} // from an editor)");
    CHECK_THAT(error_of([&] { draft.save(); }), Contains("a.json: it has changed since it was read"));
    CHECK_THAT(error_of([&] { draft.save_as(folder.path("a.json")); }), Contains("there is such a file"));
    CHECK(folder.read("a.json") == R"({"rate": 1} // from an editor)");

    draft.reread();
    CHECK(draft.conflicts());
    draft.save_as(folder.path("b.json"));
    CHECK(folder.read("b.json") == R"({"rate": 2})");
}

TEST_CASE("Saving keeps a link and a file's permissions, and respects a read-only file", "[tools][linux]") {
    namespace fs = std::filesystem;
    const Folder folder;
    const fs::perms own = fs::perms::owner_read | fs::perms::owner_write;
    fs::permissions(folder.write("real.json", R"({"rate": 1})"), own);
    fs::create_symlink("real.json", folder.path("link.json"));
    changed_draft(folder.path("link.json")).save();
    CHECK(fs::is_symlink(folder.path("link.json")));
    CHECK(folder.read("real.json") == R"({"rate": 2})");
    CHECK(fs::status(folder.path("real.json")).permissions() == own);

    fs::permissions(folder.write("locked.json", R"({"rate": 1})"), fs::perms::owner_read);
    CHECK_THAT(error_of([&] { changed_draft(folder.path("locked.json")).save(); }), Contains("read-only"));
    CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 3);
}
