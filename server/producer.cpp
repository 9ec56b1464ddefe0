#include "server/producer.hpp"

#include "server/journal.hpp"
#include "server/watcher.hpp"
#include "shared/asset/file.hpp"
#include "shared/authority/script.hpp"
#include "shared/log/reader.hpp"
#include "shared/messages/report.hpp"

#include <random>

namespace sparkwire {
namespace {

std::uint64_t new_timeline() {
    std::random_device entropy;
    return std::uniform_int_distribution<std::uint64_t>(1)(entropy);
}

class LiveProducer : public Producer {
public:
    LiveProducer(const ServerSettings& settings, const Post& post)
        : opening_{new_timeline(), settings.tick_rate}, catalogue_(settings.effects, settings.tick_rate),
          authority_(catalogue_, assets_, settings.seed) {
        if (settings.script) {
            script_ = Script::load(*settings.script);
            report(catalogue_.take_warnings());
            report(script_.rehearse(catalogue_));
        }
        if (settings.control || settings.watch) {
            catalogue_.load_all();
        }
        if (settings.watch) {
            watcher_.emplace(catalogue_, [this, post](Catalogue changed) {
                post([this, reloaded = std::move(changed)]() mutable {
                    catalogue_ = std::move(reloaded);
                    journal(spdlog::level::info, "reloaded", "reloaded the effects");
                });
            });
        }
        report(catalogue_.take_warnings());
    }

    [[nodiscard]] Opening opening() const override { return opening_; }
    [[nodiscard]] const Assets& assets() const override { return assets_; }
    Authority* authority() override { return &authority_; }

    std::optional<Frame> next() override {
        for (const std::string& failure : script_.play(authority_)) {
            journal(spdlog::level::warn, "script_failed", failure);
        }
        return authority_.close_tick();
    }

private:
    Opening opening_;
    Catalogue catalogue_;
    Assets assets_;
    Authority authority_;
    Script script_;
    std::optional<Watcher> watcher_;
};

class LogProducer : public Producer {
public:
    explicit LogProducer(const std::filesystem::path& path) : log_(path) {}

    [[nodiscard]] Opening opening() const override {
        Opening opening = log_.opening();
        opening.timeline = timeline_;
        return opening;
    }

    [[nodiscard]] const Assets& assets() const override { return log_.assets(); }
    [[nodiscard]] bool damaged() const override { return damaged_; }

    std::optional<Frame> next() override {
        std::optional<Frame> frame = log_.next();
        const Warnings damage = log_.take_damage();
        report(damage);
        damaged_ = damaged_ || !damage.empty();
        return frame;
    }

private:
    LogReader log_;
    bool damaged_ = false;
    std::uint64_t timeline_ = new_timeline(); ///< each broadcast starts over, so to viewers it is a new one
};

} // namespace

std::unique_ptr<Producer> make_producer(const ServerSettings& settings, const Post& post) {
    if (!settings.replay) {
        return std::make_unique<LiveProducer>(settings, post);
    }
    if (settings.record) {
        refuse_same_file(*settings.replay, *settings.record);
    }
    return std::make_unique<LogProducer>(*settings.replay);
}

} // namespace sparkwire
