#include "sparkwire/messages.hpp"

#include "shared/platform/report.hpp"
#include "shared/simulation/text/wording.hpp"

#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/base_sink.h>
#include <spdlog/sinks/stdout_color_sinks.h>

#include <mutex>
#include <utility>

namespace sparkwire {
namespace {

using MessageHandler = std::function<void(Severity, std::string_view)>;

class HandlerSink : public spdlog::sinks::base_sink<std::mutex> {
public:
    explicit HandlerSink(MessageHandler handler) : handler_(std::move(handler)) {}

private:
    void sink_it_(const spdlog::details::log_msg& message) override {
        const int level = std::clamp(message.level, spdlog::level::debug, spdlog::level::err);
        handler_(static_cast<Severity>(level - spdlog::level::debug),
                 printable({message.payload.data(), message.payload.size()}));
    }
    void flush_() override {}

    MessageHandler handler_;
};

class PrintableMessage : public spdlog::custom_flag_formatter {
public:
    void format(const spdlog::details::log_msg& message, const std::tm& /*time*/,
                spdlog::memory_buf_t& out) override {
        out.append(printable({message.payload.data(), message.payload.size()}));
    }

    [[nodiscard]] std::unique_ptr<custom_flag_formatter> clone() const override {
        return std::make_unique<PrintableMessage>();
    }
};

/// It is never destroyed, since a game's server may be a global that outlasts it.
std::shared_ptr<spdlog::logger>& current_logger() {
    static auto* const logger = [] {
        auto made = std::make_shared<spdlog::logger>("sparkwire",
                                                     std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
        set_text_pattern(*made, "sparkwire: %^%l%$: %v");
        return new std::shared_ptr(std::move(made));
    }();
    return *logger;
}

} // namespace

void set_text_pattern(spdlog::logger& logger, const std::string& pattern) {
    auto formatter = std::make_unique<spdlog::pattern_formatter>();
    formatter->add_flag<PrintableMessage>('v').set_pattern(pattern);
    logger.set_formatter(std::move(formatter));
}

spdlog::logger& messages() {
    return *current_logger();
}

void warn(const std::string& warning) {
    messages().warn("{}", warning);
}

std::shared_ptr<spdlog::logger> send_messages_to(std::shared_ptr<spdlog::logger> logger) {
    return std::exchange(current_logger(), std::move(logger));
}

void set_message_handler(MessageHandler handler) {
    if (!handler) {
        throw Error("a message handler cannot be null");
    }
    send_messages_to(
        std::make_shared<spdlog::logger>("sparkwire", std::make_shared<HandlerSink>(std::move(handler))));
}

} // namespace sparkwire
