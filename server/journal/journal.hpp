// The server's log of what happens to it. Anything that a peer can cause goes through here, where each kind
// of event has a limit on its rate.
#pragma once

#include "shared/transport/bucket.hpp"

#include <spdlog/common.h>

#include <initializer_list>
#include <map>
#include <optional>
#include <string_view>

namespace sparkwire {

/// Something that the message says, as a field of its own in JSON.
struct Fact {
    std::string_view key;
    std::string_view value;
};

/// `event` names the kind of happening, and is a constant. Safe from any thread.
void journal(spdlog::level::level_enum level, std::string_view event, std::string_view message,
             std::initializer_list<Fact> facts = {});

/// Says how many lines were left out of each flood that has ended. Call it now and then.
void poll_journal();

struct JournalSettings {
    bool json = false;
    spdlog::level::level_enum level = spdlog::level::info;
};

/// Sends the whole process's log to standard error, through a thread of its own, so that a slow reader cannot
/// hold up a tick. Until then lines go to `messages`.
void open_journal(const JournalSettings& settings);

/// Waits a moment for the last lines to be written, and returns false if they were not.
bool close_journal();

/// Which lines of one kind of event are written.
class JournalGate {
public:
    /// Nothing if this line is to be left out; or else how many were left out before it.
    std::optional<std::uint64_t> pass(Bucket::Time now);

    /// How many have been left out and not yet told of, if their flood has ended.
    std::uint64_t take_left_out(Bucket::Time now);

private:
    Bucket bucket_{1, 20};
    std::uint64_t left_out_ = 0;
    Bucket::Time last_left_out_;
};

} // namespace sparkwire
