// A server's usual producer, whose ticks settle only once the world's stream has them.
#include "server/cluster/command_feed.hpp"
#include "server/cluster/roles.hpp"
#include "server/cluster/timeline_reader.hpp"
#include "server/cluster/timeline_writer.hpp"
#include "server/journal/journal.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

/// A world's timeline, as its predecessors have left it.
struct Legacy {
    /// Reads every message before this sequence.
    Legacy(const Streams& streams, std::uint64_t end) {
        TimelineReader reader(streams, assets);
        bool has_timeline = false;
        persevere([&] { has_timeline = reader.find_checkpoint(); });
        if (!has_timeline) {
            return;
        }
        Replica replica(assets, {});
        while (!is_closed && reader.read_to() + 1 < end) {
            persevere([&] {
                if (const std::optional<Passage> passage = reader.next()) {
                    replica.record(*passage);
                    is_closed = passage->closes;
                }
            });
        }
        if (!replica.tick()) {
            throw Error(
                fmt::format("the stream {} has lost part of its last checkpoint; delete it to begin afresh",
                            streams.timeline.name));
        }
        checkpoint = replica.checkpoint();
    }

    Assets assets;
    std::optional<Passage> checkpoint;
    bool is_closed = false;
};

class ClusterAuthority : public Producer {
public:
    ClusterAuthority(const ServerSettings& settings, const Post& post, std::function<void()> wake)
        : live_(make_live_producer(settings, post)), opening_(live_->opening()), streams_(*settings.cluster),
          pen_(streams_) {
        Authority& own = *live_->authority();
        own.serve_only(settings.cluster->world);
        Legacy legacy(streams_, pen_.last());
        commands_.emplace(streams_, legacy.checkpoint ? legacy.checkpoint->memos : Memos(),
                          opening_.tick_rate);
        if (legacy.is_closed) {
            legacy.checkpoint.reset();
        }
        if (legacy.checkpoint) {
            resume(*legacy.checkpoint, legacy.assets);
        } else {
            journal(spdlog::level::info, "timeline_begun", "beginning a timeline of " + streams_.world);
        }
        writer_.emplace(streams_, pen_, assets(), opening_, legacy.checkpoint, std::move(wake));
    }

    [[nodiscard]] Opening opening() const override { return opening_; }
    [[nodiscard]] const Assets& assets() const override { return live_->assets(); }
    Authority* authority() override { return live_->authority(); }

    bool tick() override {
        commands_->play(*authority());
        live_->tick();
        writer_->push(live_->take().value(), authority()->take_memos());
        return true;
    }

    std::optional<Frame> take() override { return writer_->take(); }
    void finish(Ending ending) override { writer_->finish(ending); }
    [[nodiscard]] std::optional<Ending> ending() const override { return writer_->ending(); }
    std::pair<std::size_t, Warnings> take_outcomes() override { return commands_->take_outcomes(); }
    [[nodiscard]] std::optional<std::string> fault() const override { return writer_->fault(); }
    [[nodiscard]] Memos take_inheritance() override { return std::exchange(inheritance_, {}); }

    void check() const override {
        if (const std::optional<std::string> failure = writer_->failure()) {
            throw Error(*failure);
        }
        if (!writer_->ending()) {
            throw Error("the stream has not acknowledged the last ticks: " +
                        fault().value_or("NATS is not answering"));
        }
    }

private:
    void resume(Passage& checkpoint, const Assets& its_assets) {
        Opening& theirs = checkpoint.opening.value();
        if (theirs.tick_rate != opening_.tick_rate) {
            throw Error(
                fmt::format("{} has a timeline of {} ticks a second, so its authority needs that --tick-rate",
                            streams_.world, theirs.tick_rate));
        }
        theirs.speed = opening_.speed;
        opening_ = theirs;
        for (const std::string& warning :
             authority()->resume(checkpoint.frames.front(), its_assets, checkpoint.memos)) {
            journal(spdlog::level::warn, "not_resumed", warning);
        }
        inheritance_ = checkpoint.memos;
        journal(spdlog::level::info, "timeline_resumed",
                fmt::format("carrying on {} from tick {}", streams_.world, authority()->open_tick()));
    }

    std::unique_ptr<Producer> live_;
    Opening opening_;
    Streams streams_;
    Pen pen_;
    Memos inheritance_;
    std::optional<CommandFeed> commands_;
    std::optional<TimelineWriter> writer_;
};

} // namespace

std::unique_ptr<Producer> make_cluster_authority(const ServerSettings& settings, const Post& post,
                                                 std::function<void()> wake) {
    return std::make_unique<ClusterAuthority>(settings, post, std::move(wake));
}

} // namespace sparkwire
