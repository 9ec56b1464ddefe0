#include "server/cluster/nats.hpp"

#if SPARKWIRE_HAS_NATS

#include "shared/secure/secret.hpp"
#include "shared/text/number.hpp"
#include "shared/text/wording.hpp"

#include <fmt/core.h>
#include <nats/nats.h>

namespace sparkwire {
namespace {

constexpr std::int64_t answer_milliseconds = 1500;
constexpr const char* id_header = "Nats-Msg-Id";
constexpr const char* parts_header = "Sparkwire-Parts";

template <class Object, void (*destroy)(Object*)>
class Owned {
public:
    Owned() = default;
    Owned(const Owned&) = delete;
    Owned& operator=(const Owned&) = delete;
    ~Owned() { destroy(object_); }

    Object** out() { return &object_; }
    operator Object*() const { return object_; }
    Object* operator->() const { return object_; }

private:
    Object* object_ = nullptr;
};

using OwnedMessage = Owned<natsMsg, natsMsg_Destroy>;
using OwnedStreamInfo = Owned<jsStreamInfo, jsStreamInfo_Destroy>;

/// The client's own words, without the place in its source that it puts first.
std::string words_for(natsStatus status) {
    natsStatus last = NATS_OK;
    const char* said = nats_GetLastError(&last);
    const std::string_view text =
        said != nullptr && *said != '\0' && last == status ? said : natsStatus_GetText(status);
    const std::size_t place = text.starts_with('(') ? text.find("): ") : std::string_view::npos;
    const std::string_view words = place == std::string_view::npos ? text : text.substr(place + 3);
    return printable(words.empty() ? natsStatus_GetText(status) : words);
}

void require_ok(natsStatus status) {
    if (status == NATS_TIMEOUT || status == NATS_NO_RESPONDERS) {
        throw NatsTrouble("NATS JetStream is unreachable, is not enabled, or has no quorum");
    }
    if (status != NATS_OK) {
        throw NatsTrouble("NATS says: " + words_for(status));
    }
}

NatsMessage copy_of(natsMsg* message, std::uint64_t sequence) {
    const auto header = [message](const char* name) {
        const char* value = nullptr;
        return std::string(natsMsgHeader_Get(message, name, &value) == NATS_OK ? value : "");
    };
    const auto* data = reinterpret_cast<const std::uint8_t*>(natsMsg_GetData(message));
    return {natsMsg_GetSubject(message), Bytes(data, data + natsMsg_GetDataLength(message)),
            header(id_header), parse_number<std::uint32_t>(header(parts_header)).value_or(1), sequence};
}

class OrderedSubscription : public NatsSubscription {
public:
    OrderedSubscription(jsCtx* jetstream, const StreamShape& stream, std::uint64_t sequence) {
        jsSubOptions options;
        jsSubOptions_Init(&options);
        options.Stream = stream.name.c_str();
        options.Ordered = true;
        options.Config.DeliverPolicy = js_DeliverByStartSequence;
        options.Config.OptStartSeq = sequence;
        require_ok(js_SubscribeSync(subscription_.out(), jetstream, stream.subjects.c_str(), nullptr,
                                    &options, nullptr));
    }

    std::optional<NatsMessage> next(std::chrono::milliseconds patience) override {
        OwnedMessage message;
        const natsStatus status = natsSubscription_NextMsg(message.out(), subscription_, patience.count());
        if (status == NATS_TIMEOUT) {
            return std::nullopt;
        }
        require_ok(status);
        Owned<jsMsgMetaData, jsMsgMetaData_Destroy> about;
        require_ok(natsMsg_GetMetaData(about.out(), message));
        return copy_of(message, about->Sequence.Stream);
    }

private:
    Owned<natsSubscription, natsSubscription_Destroy> subscription_;
};

class NatsClient : public Nats {
public:
    explicit NatsClient(const ClusterSettings& settings) {
        Owned<natsOptions, natsOptions_Destroy> options;
        require_ok(natsOptions_Create(options.out()));
        std::vector<const char*> urls;
        std::ranges::transform(settings.urls, std::back_inserter(urls),
                               [](const std::string& url) { return url.c_str(); });
        require_ok(natsOptions_SetServers(options, urls.data(), static_cast<int>(urls.size())));
        natsOptions_SetName(options, "sparkwire");
        // So that permissions can keep an edge from reading what is delivered to the authority.
        natsOptions_SetCustomInboxPrefix(
            options, settings.role == ClusterSettings::Role::authority ? "_INBOX.authority" : "_INBOX.edge");
        natsOptions_SetMaxReconnect(options, -1);
        natsOptions_SetReconnectWait(options, 250);
        natsOptions_SetPingInterval(options, 1000);
        natsOptions_SetMaxPingsOut(options, 4);
        natsOptions_SetSendAsap(options, true);
        natsOptions_SetFailRequestsOnDisconnect(options, true);
        // Its own handler writes to standard error, and each call reports its failure anyway.
        natsOptions_SetErrorHandler(
            options, [](natsConnection*, natsSubscription*, natsStatus, void*) {}, nullptr);
        identify(options, settings);
        if (const natsStatus status = natsConnection_Connect(connection_.out(), options); status != NATS_OK) {
            throw Error(fmt::format("cannot connect to NATS at {}{}: {}", printable(settings.urls.front()),
                                    settings.urls.size() > 1 ? " or the rest" : "", words_for(status)));
        }
        jsOptions patience;
        jsOptions_Init(&patience);
        patience.Wait = answer_milliseconds;
        require_ok(natsConnection_JetStream(jetstream_.out(), connection_, &patience));
    }

    std::optional<StreamState> state(const std::string& stream) override {
        OwnedStreamInfo info;
        jsErrCode code{};
        const natsStatus status = js_GetStreamInfo(info.out(), connected(), stream.c_str(), nullptr, &code);
        if (code == JSStreamNotFoundErr) {
            return std::nullopt;
        }
        require(status);
        return StreamState{info->State.LastSeq, info->Config->MaxBytes,
                           info->Config->Description != nullptr ? info->Config->Description : ""};
    }

    void add_stream(const StreamShape& shape) override {
        const char* subjects = shape.subjects.c_str();
        jsStreamConfig config;
        jsStreamConfig_Init(&config);
        config.Name = shape.name.c_str();
        const std::string identity = "Sparkwire " + new_secret().substr(0, 16);
        config.Description = identity.c_str();
        config.Subjects = &subjects;
        config.SubjectsLen = 1;
        config.Replicas = shape.replicas;
        config.MaxBytes = shape.most_bytes;
        config.MaxMsgsPerSubject = shape.one_for_each_subject ? 1 : -1;
        require(js_AddStream(nullptr, connected(), &config, nullptr, nullptr));
    }

    void resize(const StreamShape& shape) override {
        OwnedStreamInfo info;
        require(js_GetStreamInfo(info.out(), connected(), shape.name.c_str(), nullptr, nullptr));
        info->Config->MaxBytes = shape.most_bytes;
        require(js_UpdateStream(nullptr, connected(), info->Config, nullptr, nullptr));
    }

    std::optional<std::uint64_t> publish(const NatsMessage& message,
                                         std::optional<std::uint64_t> after) override {
        OwnedMessage sent;
        require(natsMsg_Create(sent.out(), message.subject.c_str(), nullptr,
                               reinterpret_cast<const char*>(message.data.data()),
                               static_cast<int>(message.data.size())));
        if (message.parts != 1) {
            require(natsMsgHeader_Set(sent, parts_header, std::to_string(message.parts).c_str()));
        }
        jsPubOptions options;
        jsPubOptions_Init(&options);
        options.MsgId = message.id.empty() ? nullptr : message.id.c_str();
        options.ExpectLastSeq = after.value_or(0);
        options.ExpectNoMessage = after == 0U; // the client takes a last sequence of 0 for no condition
        Owned<jsPubAck, jsPubAck_Destroy> ack;
        jsErrCode code{};
        const natsStatus status = js_PublishMsg(ack.out(), connected(), sent, &options, &code);
        if (code == JSStreamWrongLastSequenceErr) {
            return std::nullopt;
        }
        require(status);
        return ack->Sequence;
    }

    std::optional<NatsMessage> message(const std::string& stream, std::uint64_t sequence) override {
        OwnedMessage found;
        const natsStatus status =
            js_GetMsg(found.out(), connected(), stream.c_str(), sequence, nullptr, nullptr);
        return stored(status, found);
    }

    std::optional<NatsMessage> last_message(const std::string& stream, const std::string& subject) override {
        OwnedMessage found;
        const natsStatus status =
            js_GetLastMsg(found.out(), connected(), stream.c_str(), subject.c_str(), nullptr, nullptr);
        return stored(status, found);
    }

    std::unique_ptr<NatsSubscription> subscribe(const StreamShape& stream, std::uint64_t sequence) override {
        return std::make_unique<OrderedSubscription>(connected(), stream, sequence);
    }

private:
    static void identify(natsOptions* options, const ClusterSettings& settings) {
        if (settings.password) {
            require_ok(natsOptions_SetUserInfo(options, settings.user.c_str(), settings.password->c_str()));
        }
        if (settings.credentials) {
            require_ok(
                natsOptions_SetUserCredentialsFromFiles(options, settings.credentials->c_str(), nullptr));
        }
        if (settings.authorities ||
            std::ranges::any_of(settings.urls, [](const auto& url) { return url.starts_with("tls://"); })) {
            require_ok(natsOptions_SetSecure(options, true));
        }
        if (settings.authorities) {
            if (const natsStatus status =
                    natsOptions_LoadCATrustedCertificates(options, settings.authorities->c_str());
                status != NATS_OK) {
                throw Error(Location::of_file(settings.authorities->string()), words_for(status));
            }
        }
    }

    /// What was sent with no connection would wait in the client, and arrive long after it was given up on.
    [[nodiscard]] jsCtx* connected() const {
        if (natsConnection_Status(connection_) != NATS_CONN_STATUS_CONNECTED) {
            throw NatsTrouble("NATS is unreachable");
        }
        return jetstream_;
    }

    /// A request that the user may not make gets no answer, and the reason goes to the connection.
    void require(natsStatus status) const {
        const char* said = nullptr;
        if (status == NATS_TIMEOUT && natsConnection_GetLastError(connection_, &said) == NATS_NOT_PERMITTED) {
            throw NatsTrouble("NATS says: " + printable(said));
        }
        require_ok(status);
    }

    [[nodiscard]] std::optional<NatsMessage> stored(natsStatus status, natsMsg* found) const {
        if (status == NATS_NOT_FOUND) {
            return std::nullopt;
        }
        require(status);
        return copy_of(found, natsMsg_GetSequence(found));
    }

    Owned<natsConnection, natsConnection_Destroy> connection_;
    Owned<jsCtx, jsCtx_Destroy> jetstream_;
};

} // namespace

std::unique_ptr<Nats> connect_to_nats(const ClusterSettings& settings) {
    return std::make_unique<NatsClient>(settings);
}

} // namespace sparkwire

#else

std::unique_ptr<sparkwire::Nats> sparkwire::connect_to_nats(const ClusterSettings& /*settings*/) {
    throw Error("this build has no NATS client, so it cannot be part of a cluster; install libnats-dev and "
                "build again");
}

#endif
