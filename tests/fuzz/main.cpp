// libFuzzer's entry points. It ignores arguments that begin with two dashes, so those are ours:
// --target=NAME chooses the target, and --seeds=FOLDER first writes its seeds there.
#include "shared/platform/file.hpp"
#include "tests/fuzz/target.hpp"

#include <iostream>

using namespace sparkwire;
using namespace sparkwire::fuzz;

namespace {

const FuzzTarget* chosen = nullptr;

std::size_t write_mutation(ByteSpan input, ByteSpan other, std::span<std::uint8_t> out, unsigned seed) {
    SeededRandom rng(seed);
    Pieces pieces = split(as_text(input));
    mutate(pieces, split(as_text(other)), rng);
    const std::string text = join(pieces).substr(0, out.size());
    std::ranges::copy(text, out.begin());
    return text.size();
}

} // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** arguments) {
    const auto option = [&](std::string_view prefix) {
        for (const std::string_view argument : std::span(*arguments, static_cast<std::size_t>(*count))) {
            if (argument.starts_with(prefix)) {
                return argument.substr(prefix.size());
            }
        }
        return std::string_view();
    };
    for (const FuzzTarget* target :
         {&texts, &files, &meshes, &commands, &logs, &viewer, &server, &handshake}) {
        chosen = target->name == option("--target=") ? target : chosen;
    }
    if (chosen == nullptr) {
        std::cerr << "--target= must be texts, files, meshes, commands, logs, viewer, server or handshake\n";
        std::exit(2);
    }
    if (const std::filesystem::path folder = option("--seeds="); !folder.empty()) {
        SeededRandom rng(1);
        std::size_t number = 0;
        for (const std::string& seed : chosen->seeds(rng)) {
            write_file(folder / ("seed-" + std::to_string(number++)), as_bytes(seed));
        }
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    try {
        chosen->run(as_text({data, size}));
    } catch (const Error&) { // a refusal
    }
    return 0;
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t room,
                                               unsigned seed) {
    return write_mutation({data, size}, {}, {data, room}, seed);
}

extern "C" std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* data, std::size_t size,
                                                 const std::uint8_t* other, std::size_t other_size,
                                                 std::uint8_t* out, std::size_t room, unsigned seed) {
    return write_mutation({data, size}, {other, other_size}, {out, room}, seed);
}
