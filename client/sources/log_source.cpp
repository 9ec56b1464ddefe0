#include "client/sources/log_source.hpp"

#include "shared/platform/warn.hpp"

#include <thread>

namespace sparkwire {
namespace {

class LogSource : public Source {
public:
    LogSource(OpenLog open, bool follow) : open_(std::move(open)), log_(open_()), follow_(follow) {}

    [[nodiscard]] std::unique_ptr<Source> reread() const override {
        return std::make_unique<LogSource>(open_, follow_);
    }
    [[nodiscard]] Opening opening() const override { return log_.opening(); }
    [[nodiscard]] const Assets& assets() const override { return log_.assets(); }
    [[nodiscard]] bool ended() const override { return ended_; }
    [[nodiscard]] bool damaged() const override { return log_.damaged(); }

    std::optional<Frame> next(std::chrono::milliseconds patience) override {
        std::optional<Frame> frame = log_.next();
        if (!frame && !log_.closed() && follow_) {
            std::this_thread::sleep_for(std::min(patience, follow_interval));
            return std::nullopt;
        }
        const bool was_ended = std::exchange(ended_, !frame);
        if (ended_ && !was_ended && !log_.closed() && !damaged()) {
            warn(log_.where().describe("the log is unfinished: it is still being written, or was cut short"));
        }
        return frame;
    }

    bool skip_to(Tick tick) override {
        const bool skipped = log_.skip_to(tick);
        ended_ = ended_ && !skipped;
        return skipped;
    }

private:
    static constexpr std::chrono::milliseconds follow_interval{50};

    OpenLog open_;
    LogReader log_;
    bool follow_;
    bool ended_ = false;
};

} // namespace

std::unique_ptr<Source> play_log(OpenLog open, bool follow) {
    return std::make_unique<LogSource>(std::move(open), follow);
}

} // namespace sparkwire
