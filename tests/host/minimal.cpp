// The least that a device needs: one emitter in a fixed pool of 50, with no history, world or network.
// It plays the first emitter of the recording that it is given, and prints the heap that this takes.
#include "shared/simulation/simulation.hpp"
#include "shared/timeline/record.hpp"

#include <fcntl.h>
#include <malloc.h>
#include <unistd.h>

#include <cstdio>

using namespace sparkwire;

namespace {

constexpr std::uint32_t pool_size = 50;

struct FirstEmitter {
    Assets assets;
    Define define;
    Start start;
};

void read_first_emitter(const char* path, FirstEmitter& first) {
    RecordReader reader;
    std::array<std::uint8_t, 4096> block{};
    const int file = open(path, O_RDONLY);
    for (ssize_t size = 0; (size = read(file, block.data(), block.size())) > 0;) {
        reader.feed(ByteSpan(block).first(static_cast<std::size_t>(size)));
    }
    close(file);
    reader.next(); // the opening
    const ContentHash hash = std::get<Pointer>(reader.next().value()).hash;
    first.assets.insert({hash, std::make_shared<Bytes>(std::get<AssetContent>(reader.next().value()).bytes)});
    const Frame frame = std::get<Frame>(reader.next().value());
    first.define = std::get<Define>(frame.entries.at(0));
    first.start = std::get<Start>(frame.entries.at(1));
}

std::size_t heap_in_use() {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

} // namespace

int main(int argc, char** argv) try {
    FirstEmitter first;
    read_first_emitter(argc > 1 ? argv[1] : "", first);

    const std::size_t before = heap_in_use();
    Definitions definitions;
    definitions.add(first.define, first.assets);
    const std::size_t for_effect = heap_in_use() - before;

    Simulation simulation(definitions,
                          {.caps = {.particles = pool_size, .policy = Policy::drop_new}, .fixed_pool = true});
    simulation.start(first.start);
    const auto heap_after = [&](Tick ticks) {
        while (simulation.next_tick() < ticks) {
            simulation.run_tick();
        }
        return heap_in_use() - before - for_effect + sizeof simulation;
    };
    const std::size_t early = heap_after(200);
    const std::size_t late = heap_after(2000);
    std::printf("%zu particles take %zu bytes after 200 ticks and %zu after 2000, and their effect %zu\n",
                simulation.particle_count(), early, late, for_effect);
    return simulation.particle_count() == pool_size && late == early ? 0 : 1;
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}
