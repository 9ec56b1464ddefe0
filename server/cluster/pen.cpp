#include "server/cluster/pen.hpp"

#include "server/journal/journal.hpp"
#include "shared/secure/secret.hpp"

#include <fmt/core.h>

#include <thread>
#include <utility>

namespace sparkwire {

Pen::Pen(const Streams& streams) : streams_(streams), name_(new_secret().substr(0, 16)) {
    persevere([this] { streams_.create(); });
    persevere([this] { await_silence(); });
    persevere([this] { write({streams_.beat}); });
}

void Pen::await_silence() {
    const StreamState first = streams_.nats().state(streams_.timeline.name).value_or(StreamState());
    identity_ = first.identity;
    last_ = first.last_sequence;
    room_ = static_cast<std::uint64_t>(std::max<std::int64_t>(first.most_bytes, 0));
    if (last_ == 0 ||
        streams_.nats().message(streams_.timeline.name, last_).value_or(NatsMessage()).subject ==
            streams_.left) {
        return;
    }
    journal(spdlog::level::info, "waiting",
            fmt::format("making sure that no other authority has {}", streams_.world));
    for (int round = 0; round < 2 * lease / heartbeat; ++round) {
        std::this_thread::sleep_for(heartbeat / 2);
        if (state().last_sequence != last_) {
            throw Error("another authority is writing " + streams_.world);
        }
    }
}

void Pen::write(NatsMessage message) {
    Nats& nats = streams_.nats();
    // A stream that has been made anew will come to the same sequence, so after any break it is looked at
    // first.
    if (const auto wrote = std::exchange(wrote_, std::nullopt);
        !wrote || std::chrono::steady_clock::now() - *wrote > 2 * heartbeat) {
        state();
    }
    message.id = fmt::format("{}-{}", name_, last_ + 1);
    const std::optional<std::uint64_t> stored = nats.publish(message, last_);
    // NATS knows a repeat by its id for two minutes only, so an earlier try may be what is in the way.
    if (stored != last_ + 1) {
        if (!stored && state().last_sequence <= last_) {
            throw NatsTrouble(
                fmt::format("the stream {} lacks messages that it has acknowledged; if that lasts, "
                            "restart the authority",
                            streams_.timeline.name));
        }
        if (nats.message(streams_.timeline.name, last_ + 1).value_or(NatsMessage()).id != message.id) {
            throw Error(has_written_ ? "another authority has taken over " + streams_.world +
                                           ", so this one has stopped"
                                     : "another authority is writing " + streams_.world);
        }
    }
    has_written_ = true;
    wrote_ = std::chrono::steady_clock::now();
    ++last_;
}

} // namespace sparkwire
