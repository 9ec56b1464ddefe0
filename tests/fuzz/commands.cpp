// Commands: a scene script on to its particles, or the control protocol on to a server's timeline. A piece is
// a line of the script ('l'), or of the connection that its kind numbers; 'x' closes those and lets time
// pass.
#include "shared/log/dumper.hpp"
#include "tests/fuzz/target.hpp"
#include "tests/support/control.hpp"

namespace sparkwire::fuzz {
namespace {

const test::Cast& commanded_cast() {
    static const test::Cast cast = [] {
        Dice dice(5);
        return test::random_cast(dice);
    }();
    return cast;
}

void converse(const Pieces& pieces, const test::Scene& scene) {
    ServerSettings settings{.driven = true};
    settings.effects = {scene.folder().path()};
    settings.admission.token_key = test::Exchange::secret;
    test::Exchange exchange(settings);
    std::array<std::optional<Conversation>, 2> conversations;
    for (const Piece& piece : pieces) {
        if (piece.kind == 'x') {
            conversations[0].reset();
            conversations[1].reset();
            exchange.wait(std::chrono::seconds(1 + 100 * piece.bytes.size()));
            continue;
        }
        std::optional<Conversation>& conversation = conversations[piece.kind & 1];
        if (!conversation) {
            conversation.emplace(exchange.switchboard);
        }
        for (conversation->receive(piece.bytes + "\n"); conversation->has_line();) {
            conversation->answer_line();
            spend(0); // a tick that ran out of work is no fit state to go on from
            for (const std::string& line : test::lines_of(conversation->take_output())) {
                insist(test::error_of([&] { Json::parse(line, {}); }) == "no error", "each answer is JSON");
            }
        }
    }
}

void run_commands(std::string_view input) {
    static const test::Scene scene(commanded_cast().files, "");
    const Pieces pieces = split(input);
    if (!input.starts_with('l')) {
        attempt([&] { converse(pieces, scene); });
        return;
    }
    std::string script;
    for (const Piece& piece : pieces) {
        script += piece.bytes + "\n";
    }
    scene.folder().write("scene.jsonl", script);
    play(scene.source(), static_cast<std::uint8_t>(input.size()));
}

Pieces lines_in(const std::string& script, char kind = 'l') {
    Pieces pieces;
    for (const std::string& line : test::lines_of(script)) {
        pieces.push_back({kind, line});
    }
    return pieces;
}

std::vector<std::string> command_seeds(Dice& dice) {
    std::vector<std::string> seeds;
    const Piece hello{'0', test::hello_line(test::Exchange::secret, R"(,"game":"a","notices":true)")};
    for (
        const char* line :
        {R"({"op":"batch","request":1,"tick":1,"commands":[{"op":"emit","effect":"e0"},{"op":"move","id":1,"at":[0,1,0]}]})",
         R"({"op":"start","request":2,"id":"s","effect":"e1"})", R"({"op":"kick","id":"ana","reason":"r"})",
         R"({"op":"token","id":"ana","lifetime":9,"worlds":["w"],"groups":["g"],"caps":{"budget":1}})",
         R"({"op":"pin","id":"ana","at":[1,2,3]})", R"({"op":"stats"})", R"({"op":"shutdown"})"}) {
        seeds.push_back(join({hello,
                              {'0', line},
                              {'1', line},
                              {'0', R"({"op":"tick"})"},
                              {'x'},
                              hello,
                              {'0', line},
                              {'0', R"({"op":"handles"})"},
                              {'x', "x"}}));
    }
    for (int round = 0; round < 2; ++round) {
        Pieces pieces = lines_in(test::random_script(dice, commanded_cast(), 0), '0');
        pieces.insert(pieces.begin(), hello);
        pieces.insert(pieces.end(), 3, {'0', R"({"op":"tick"})"});
        seeds.push_back(join(pieces));
    }
    // Most of the time goes on compiling effects, so a seed is a few lines of a script, or of its log's dump.
    const auto add_in_parts = [&](const std::string& script) {
        const Pieces lines = lines_in(script);
        for (auto first = lines.begin(); lines.end() - first >= 4; first += 4) {
            seeds.push_back(join({first, first + 4}));
        }
    };
    for (int round = 0; round < 2; ++round) {
        const std::string script = test::random_script(dice, commanded_cast(), 8);
        const test::Timeline timeline(test::Scene(commanded_cast().files, script).source(), 8);
        History history(timeline.source->assets());
        std::string dump;
        Dumper dumper([&](const std::string& line) { dump += line + "\n"; });
        for (const Frame& frame : timeline.frames) {
            history.record(frame);
            if (frame.tick >= 7) {
                dumper.write(frame.tick == 7 ? history.snapshot() : frame, history,
                             timeline.source->assets());
            }
        }
        seeds.push_back(join(lines_in(round == 0 ? script : dump)));
        add_in_parts(script);
        add_in_parts(dump);
    }
    return seeds;
}

} // namespace

const FuzzTarget commands{"commands", run_commands, command_seeds};

} // namespace sparkwire::fuzz
