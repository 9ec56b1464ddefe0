#include "server/producer.hpp"

#include "server/watcher.hpp"
#include "shared/asset/file.hpp"
#include "shared/authority/script.hpp"
#include "shared/catalogue/report.hpp"
#include "shared/log/reader.hpp"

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
                    spdlog::info("reloaded the effects");
                });
            });
        }
        report(catalogue_.take_warnings());
    }

    [[nodiscard]] Opening opening() const override { return opening_; }
    [[nodiscard]] const Assets& assets() const override { return assets_; }
    [[nodiscard]] bool owes_frame() const override { return authority_.has_commands(); }
    [[nodiscard]] std::size_t scheduled() const override { return authority_.scheduled(); }

    std::optional<Frame> next() override {
        report(script_.play(authority_));
        Frame frame = authority_.close_tick();
        report(authority_.take_failures());
        return frame;
    }

    Accepted submit(Command command, Tick tick) override {
        if (std::holds_alternative<GapCommand>(command)) {
            throw Error(R"("gap" is for dumped scripts only)");
        }
        const Tick open = authority_.open_tick();
        if (tick <= open) {
            return {open, authority_.apply(command)};
        }
        if (tick - open > limits::seconds_ahead * opening_.tick_rate) {
            throw Error(fmt::format("tick {} is more than {} seconds ahead of the next, which is {}", tick,
                                    limits::seconds_ahead, open));
        }
        authority_.schedule(tick, std::move(command));
        return {tick};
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

    Accepted submit(Command /*command*/, Tick /*tick*/) override {
        throw Error("the server is broadcasting a log, so it takes no commands");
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
