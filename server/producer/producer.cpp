#include "server/producer/producer.hpp"

#include "server/logging/logging.hpp"
#include "server/producer/watcher.hpp"
#include "server/viewers/notices/kick_file.hpp"
#include "shared/commands/script/script.hpp"
#include "shared/platform/file.hpp"
#include "shared/platform/report.hpp"
#include "shared/recording/log_file.hpp"

#include <random>

namespace sparkwire {

namespace {

std::uint64_t new_timeline() {
    std::random_device entropy;
    return std::uniform_int_distribution<std::uint64_t>(1)(entropy);
}

/// One whose ticks settle as they close, and whose kicks are kept in its state folder.
class LoneProducer : public Producer {
public:
    explicit LoneProducer(const ServerSettings& settings)
        : forgets_tokens_(!settings.state && settings.admission.token_key) {
        if (settings.state && !settings.cluster) {
            std::ranges::move(kicks_.emplace(*settings.state, settings.admission.audience).read(),
                              std::back_inserter(notices_));
        }
    }

    std::optional<Frame> take() override { return std::exchange(closed_, std::nullopt); }
    void finish(Ending /*nobody goes on with it*/) override { ending_ = Ending::closed; }
    [[nodiscard]] std::optional<Ending> ending() const override { return closed_ ? std::nullopt : ending_; }
    std::vector<ViewerNotice> take_notices() override { return std::exchange(notices_, {}); }

    void share(const ViewerNotice& notice) override try {
        const auto* kick = std::get_if<Kick>(&notice);
        if (kick != nullptr && kicks_) {
            kicks_->append(*kick);
        } else if (kick != nullptr && std::exchange(forgets_tokens_, false)) {
            log_event(spdlog::level::warn, "kick_not_kept",
                      "the token key is in no file, so kicks last only until a restart; give --state FOLDER, "
                      "or `state` in the settings");
        }
    } catch (const Error& error) {
        throw Error(fmt::format("the viewer is kicked, but only until a restart: {}; give --state a folder "
                                "that the server can write in",
                                error.what()));
    }

protected:
    std::optional<Frame> closed_;

private:
    std::optional<Ending> ending_;
    std::optional<KickFile> kicks_;
    std::vector<ViewerNotice> notices_;
    bool forgets_tokens_; ///< and has not said so
};

class LiveProducer : public LoneProducer {
public:
    LiveProducer(const ServerSettings& settings, const Post& post)
        : LoneProducer(settings), opening_{new_timeline(), settings.tick_rate, settings.speed},
          catalogue_(settings.effects, settings.tick_rate, settings.archives),
          player_(catalogue_, settings.seed), terms_(settings.terms) {
        player_.authority().longest_scheduled_work = longest_work_at_once;
        if (settings.script) {
            player_.script = Script::load(*settings.script);
            report(catalogue_.take_warnings());
            report(player_.script.dry_run(catalogue_));
        }
        if (settings.control || settings.watch || settings.cluster) {
            catalogue_.load_all();
        }
        report(player_.authority().note_reload()); // so that viewers fetch the essential effects
        if (settings.watch) {
            watcher_.emplace(catalogue_, [this, post](Catalogue changed) {
                post([this, reloaded = std::move(changed)]() mutable {
                    catalogue_ = std::move(reloaded);
                    report(player_.authority().note_reload());
                    log_event(spdlog::level::info, "reloaded", "reloaded the effects");
                });
            });
        }
        report(catalogue_.take_warnings());
    }

    [[nodiscard]] Opening opening() const override { return opening_; }
    [[nodiscard]] const Assets& assets() const override { return player_.assets(); }
    Authority* authority() override { return &player_.authority(); }

    bool tick() override {
        closed_ = player_.close_tick(
            [](const std::string& cause) { log_event(spdlog::level::warn, "script_failed", cause); });
        if (closed_->fresh && !terms_.settings.empty()) { // first, so that commands can override them
            closed_->entries.insert(closed_->entries.begin(), terms_);
        }
        return true;
    }

private:
    Opening opening_;
    Catalogue catalogue_;
    ScriptPlayer player_;
    Terms terms_; ///< that a timeline begins with
    std::optional<Watcher> watcher_;
};

class LogProducer : public LoneProducer {
public:
    explicit LogProducer(const ServerSettings& settings)
        : LoneProducer(settings), path_(settings.replay.value()), log_(read_log(path_)),
          speed_(settings.speed) {}

    [[nodiscard]] Opening opening() const override {
        Opening opening = log_.opening();
        opening.timeline = timeline_;
        opening.speed = speed_;
        return opening;
    }

    [[nodiscard]] const Assets& assets() const override { return log_.assets(); }

    void check() const override {
        if (log_.damaged()) {
            throw Error(Location::of_file(path_.string()), "the log is damaged");
        }
    }

    bool tick() override {
        closed_ = log_.next();
        return closed_.has_value();
    }

private:
    std::filesystem::path path_;
    LogReader log_;
    double speed_;
    std::uint64_t timeline_ = new_timeline(); ///< each broadcast starts over, so to viewers it is a new one
};

} // namespace

std::unique_ptr<Producer> make_live_producer(const ServerSettings& settings, const Post& post) {
    return std::make_unique<LiveProducer>(settings, post);
}

std::unique_ptr<Producer> make_log_producer(const ServerSettings& settings) {
    if (settings.record) {
        refuse_same_file(*settings.replay, *settings.record);
    }
    return std::make_unique<LogProducer>(settings);
}

} // namespace sparkwire
