#include "tests/support/transfers.hpp"

#include "shared/effects/assets/image.hpp"
#include "shared/platform/file.hpp"
#include "sparkwire/error.hpp"

#include <fmt/core.h>

#include <cmath>

namespace sparkwire::test {
namespace {

constexpr Seconds transfer_step{0.005};

double seconds_since(Instant began, const Network& network) {
    const double seconds = Seconds(network.now() - began).count();
    if (seconds > 100) {
        throw Error("the transfer did not end");
    }
    return seconds;
}

} // namespace

Scene crowded_scene(std::size_t bytes) {
    constexpr std::size_t bytes_each = 54;
    std::string script;
    for (std::size_t i = 0; i < bytes / bytes_each; ++i) {
        script += fmt::format(R"({{"tick":0,"op":"start","id":{},"effect":"e","at":[{},0,{}]}})"
                              "\n",
                              i, i % 20, i / 20 % 20);
    }
    return {{{"e", R"({"rate": 1, "lifetime": 1})"}}, script};
}

std::unique_ptr<Scene> textured_scene(std::size_t count, std::size_t bytes, Tick tick) {
    std::map<std::string, std::string> files;
    std::string script;
    SeededRandom rng(1);
    const auto side = static_cast<std::uint32_t>(std::sqrt(bytes / 4));
    for (std::size_t i = 0; i < count; ++i) {
        Image noise{side, side, Bytes(4 * side * side)};
        std::ranges::generate(noise.pixels, [&] { return rng.below(256); });
        files[fmt::format("{}.png", i)] = as_text(encode_png(noise));
        files[fmt::format("e{}", i)] = fmt::format(R"({{"rate": 10, "texture": "{}.png"}})", i);
        script += fmt::format(R"({{"tick":{0},"op":"start","id":{1},"effect":"e{1}"}})"
                              "\n",
                              tick, i);
    }
    return std::make_unique<Scene>(files, script);
}

Transfer time_join(const Timeline& timeline, const Conditions& link, std::uint64_t seed) {
    Network network(timeline, seed);
    network.fast_forward(1);
    network.start();
    const Instant began = network.now();
    Network::Client& client = network.join(link);
    Transfer transfer;
    for (; !client.end.take_frame(false); transfer.seconds = seconds_since(began, network)) {
        network.wait(transfer_step);
    }
    transfer.sent_bytes = client.sent_bytes;
    transfer.bytes_up = client.bytes_up;
    return transfer;
}

Transfer time_fetch(const Timeline& timeline, const Conditions& link, std::uint64_t seed) {
    std::vector<Define> lacking;
    Tick named = 0;
    for (const Frame& frame : timeline.frames) {
        for (const Entry& entry : frame.entries) {
            if (const auto* define = std::get_if<Define>(&entry)) {
                lacking.push_back(*define);
                named = frame.tick;
            }
        }
    }
    Network network(timeline, seed);
    Network::Client& client = network.join(link);
    network.start();
    while (network.server().history().tick() < named) {
        network.wait(transfer_step);
    }
    const Instant began = network.now();
    Transfer transfer{.sent_bytes = client.sent_bytes, .bytes_up = client.bytes_up};
    int steps = 0;
    for (Tick newest = 0; !lacking.empty(); transfer.seconds = seconds_since(began, network)) {
        network.wait(transfer_step);
        while (const std::optional<Frame> frame = client.end.take_frame(false)) {
            newest = frame->tick;
        }
        const Tick behind = *network.server().history().tick() - newest;
        transfer.most_behind = std::max(transfer.most_behind, behind);
        transfer.mean_behind += (behind - transfer.mean_behind) / ++steps;
        std::erase_if(lacking, [&](const Define& define) { return client.end.has(define); });
    }
    transfer.sent_bytes = client.sent_bytes - transfer.sent_bytes;
    transfer.bytes_up = client.bytes_up - transfer.bytes_up;
    return transfer;
}

} // namespace sparkwire::test
