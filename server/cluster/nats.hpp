// The little of NATS JetStream that a cluster uses. Every call waits for its answer, so none is made on the
// thread that ticks.
#pragma once

#include "sparkwire/error.hpp"
#include "sparkwire/server_settings.hpp"

#include <chrono>
#include <memory>

namespace sparkwire {

/// NATS did not do as it was asked. It may later.
class NatsTrouble : public Error {
public:
    using Error::Error;
};

struct NatsMessage {
    std::string subject;
    Bytes data;
    std::string id;          ///< by which NATS knows it if it is sent again
    std::uint32_t parts = 1; ///< how many messages it takes to carry what this one belongs to
    std::uint64_t sequence = 0;
};

struct StreamShape {
    std::string name;
    std::string subjects;
    std::uint32_t replicas = 1;
    std::int64_t most_bytes = -1; ///< beyond which the oldest messages go
    bool one_for_each_subject = false;
};

struct StreamState {
    std::uint64_t last_sequence = 0;
    std::int64_t most_bytes = -1;
    /// Drawn at random when it was made, so one that was deleted and made anew is not taken for the same.
    std::string identity;
};

class NatsSubscription {
public:
    virtual ~NatsSubscription() = default;

    /// Nothing if none comes in time.
    virtual std::optional<NatsMessage> next(std::chrono::milliseconds patience) = 0;
};

/// Safe from any thread. It reconnects by itself, for ever. Every function throws a `NatsTrouble` meanwhile.
class Nats {
public:
    virtual ~Nats() = default;

    /// Nothing if there is no such stream.
    virtual std::optional<StreamState> state(const std::string& stream) = 0;

    /// The same for one that must still be the one that it was. Throws an Error, for good, if it is not.
    StreamState state(const std::string& stream, const std::string& identity) {
        const std::optional<StreamState> found = state(stream);
        if (!found || found->identity != identity) {
            throw Error("the stream " + stream + " has been deleted");
        }
        return *found;
    }

    virtual void add_stream(const StreamShape& shape) = 0;

    /// Changes only its `most_bytes`.
    virtual void resize(const StreamShape& shape) = 0;

    /// Returns its sequence. With `after`, it is stored only if that is the stream's last, and otherwise the
    /// result is nothing.
    virtual std::optional<std::uint64_t> publish(const NatsMessage& message,
                                                 std::optional<std::uint64_t> after) = 0;

    /// Each is nothing if the stream has no such message.
    virtual std::optional<NatsMessage> message(const std::string& stream, std::uint64_t sequence) = 0;
    virtual std::optional<NatsMessage> last_message(const std::string& stream,
                                                    const std::string& subject) = 0;

    /// To a whole stream, from the first message that it still has of `sequence` or later.
    virtual std::unique_ptr<NatsSubscription> subscribe(const StreamShape& stream,
                                                        std::uint64_t sequence) = 0;
};

/// Throws an Error if no server lets it in, or if this build has no NATS client.
std::unique_ptr<Nats> connect_to_nats(const ClusterSettings& settings);

} // namespace sparkwire
