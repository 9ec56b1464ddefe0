#include "server/cluster/command_feed.hpp"

#include "server/cluster/stream_reader.hpp"
#include "server/logging/logging.hpp"
#include "server/producer/producer.hpp"
#include "shared/commands/authority/preparation.hpp"
#include "shared/commands/command_json.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

constexpr std::size_t waiting_command_bytes = 16 * limits::mebibyte;

/// The rest of a tick is left to the control port.
constexpr std::size_t fed_commands_per_tick = limits::commands_per_tick / 2;

std::size_t lines_in(const NatsMessage& message) {
    return std::ranges::count(message.data, '\n') +
           (!message.data.empty() && message.data.back() == '\n' ? 0 : 1);
}

using Preparations = std::map<std::string, std::shared_ptr<Preparation>>;

/// By the names of their files.
Preparations unread_meshes_in(std::string_view text, const Authority& authority) {
    Preparations unread;
    for (std::size_t word = 0; (word = text.find(R"("mesh")", word)) != std::string_view::npos;) {
        const std::size_t start = text.rfind('\n', word) + 1;
        word = std::min(text.find('\n', word), text.size());
        try {
            const Command command = read_command(
                parse_command_line(text.substr(start, word - start), limits::control_line_bytes, {}));
            if (const Json* file = mesh_file_in(command); file != nullptr && !unread.contains(file->text())) {
                if (auto preparation = authority.preparation_for(command)) {
                    unread[file->text()] = std::move(preparation);
                }
            }
        } catch (const Error&) { // following the line will say what is wrong with it
        }
    }
    return unread;
}

} // namespace

CommandFeed::CommandFeed(const Streams& streams, const FailoverRecords& failover_records, std::uint64_t stale,
                         std::uint32_t tick_rate, std::function<void(const std::string&)> on_failure)
    : subject_(streams.commands.subjects), tick_rate_(tick_rate), waiting_(waiting_command_bytes) {
    retry_at_startup(
        [&] { identity_ = streams.nats().state(streams.commands.name).value_or(StreamState()).identity; });
    std::optional<std::uint64_t> followed;
    FailoverState::read(failover_records, "commands", [&](const std::string& /*name*/, const Json& record) {
        followed = member_of(record, "stream").text() == identity_ ? member_of(record, "sequence").bits() : 0;
    });
    followed_ = followed.value_or(stale);
    if (!followed && stale != 0) {
        log_event(spdlog::level::warn, "commands_skipped",
                  fmt::format("{} has {} messages from before this timeline, which are not followed",
                              subject_, stale));
    }
    thread_ = std::jthread(
        [this, &streams, first = followed_ + 1, fail = std::move(on_failure)](const std::stop_token& stop) {
            for (StreamReader reader(streams.nats(), streams.commands, identity_, first);
                 !stop.stop_requested();) {
                try {
                    if (std::optional<NatsMessage> message = reader.next()) {
                        const std::size_t bytes = sizeof(NatsMessage) + message->data.size();
                        waiting_.put(std::move(*message), bytes, stop);
                    }
                } catch (const NatsTrouble& trouble) {
                    log_event(spdlog::level::debug, "commands_unread", trouble.what());
                    std::this_thread::sleep_for(nats_retry_interval);
                } catch (const Error& error) {
                    fail(error.what());
                    return;
                }
            }
        });
}

void CommandFeed::play(Authority& authority) {
    std::size_t lines = 0;
    const Deadline deadline = std::chrono::steady_clock::now() + longest_work_at_once;
    const auto has_room = [&](const NatsMessage& message) {
        if (std::chrono::steady_clock::now() > deadline || waits_for_meshes(message, authority)) {
            return false;
        }
        const std::size_t taken = std::max(lines, authority.commands_in(authority.open_tick()));
        return taken + lines_in(message) <=
                   (lines == 0 ? limits::commands_per_tick : fed_commands_per_tick) ||
               (lines == 0 && lines_in(message) > fed_commands_per_tick);
    };
    while (const std::optional<NatsMessage> message = waiting_.take(has_room)) {
        if (message->sequence != followed_ + 1) {
            outcomes_.second.push_back(
                fmt::format("messages {} to {} on {} were dropped from their stream unread", followed_ + 1,
                            message->sequence - 1, subject_));
        }
        lines += lines_in(*message);
        followed_ = message->sequence;
        follow(*message, authority, deadline);
    }
    authority.failover_state().write("commands", "", [this] {
        return fmt::format(R"("stream":{},"sequence":{})", json_string(identity_), followed_);
    });
}

bool CommandFeed::waits_for_meshes(const NatsMessage& message, const Authority& authority) {
    if (std::exchange(prepared_, message.sequence) != message.sequence) {
        if (Preparations meshes = unread_meshes_in(as_text(message.data), authority); !meshes.empty()) {
            reading_meshes_ = std::async(std::launch::async, [unread = std::move(meshes)] {
                std::ranges::for_each(unread, [](const auto& each) { each.second->run(); });
            });
        }
    }
    return reading_meshes_.valid() &&
           reading_meshes_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
}

void CommandFeed::follow(const NatsMessage& message, Authority& authority, Deadline deadline) {
    Location where = Location::of_file(fmt::format("{} #{}", subject_, message.sequence));
    if (lines_in(message) > fed_commands_per_tick) {
        outcomes_.second.push_back(
            where.describe(fmt::format("a message can have {} lines at most", fed_commands_per_tick)));
        return;
    }
    const std::string_view text(reinterpret_cast<const char*>(message.data.data()), message.data.size());
    for (std::size_t start = 0; start < text.size();) {
        const std::string_view line = text.substr(start, text.find('\n', start) - start);
        start += line.size() + 1;
        ++where.line;
        try {
            if (is_blank(line)) {
                continue;
            }
            const Json json = parse_command_line(line, limits::control_line_bytes, where);
            const Json* wanted = json.find("tick");
            const Tick open = authority.open_tick();
            const Tick tick =
                wanted != nullptr ? wanted->whole(0, open + limits::seconds_ahead * tick_rate_) : 0;
            if (tick > open || std::chrono::steady_clock::now() > deadline) {
                authority.schedule(std::max(tick, open + 1), read_command(json), {no_owner, line});
            } else {
                log_command_warnings(authority.apply(read_command(json), {no_owner, line}), where);
            }
            ++outcomes_.first;
        } catch (const Error& error) {
            outcomes_.second.push_back(error.where().file ? error.what() : where.describe(error.what()));
        }
    }
}

} // namespace sparkwire
