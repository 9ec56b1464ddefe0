#include "sparkwire/messages.hpp"

#include "sparkwire/error.hpp"

#include <spdlog/sinks/base_sink.h>
#include <spdlog/spdlog.h>

#include <mutex>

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
                 {message.payload.data(), message.payload.size()});
    }
    void flush_() override {}

    MessageHandler handler_;
};

} // namespace

void set_message_handler(MessageHandler handler) {
    if (!handler) {
        throw Error("a message handler cannot be null");
    }
    spdlog::set_default_logger(
        std::make_shared<spdlog::logger>("sparkwire", std::make_shared<HandlerSink>(std::move(handler))));
}

} // namespace sparkwire
