#include "server/control/control_session.hpp"

#include "server/control/requests.hpp"
#include "server/control/secret_file.hpp"
#include "shared/commands/command_json.hpp"
#include "shared/platform/dtls/secret.hpp"
#include "shared/simulation/text/limits.hpp"

#include <fmt/core.h>

namespace sparkwire {
namespace {

/// Room for all of a driven tick's, which wait for a line that comes after them.
constexpr std::size_t most_held_answers = 16 * limits::mebibyte;

/// Room for a secret and a name, even with every byte escaped.
static_assert(limits::unauthenticated_line_bytes >= 8 * longest_control_secret);

/// The highest that every language's numbers hold exactly.
constexpr std::uint64_t highest_request = std::uint64_t{1} << 53;

/// A web page can make a browser post to any loopback port, with commands in the body.
bool is_http_request(std::string_view line) {
    return line.starts_with("POST ") || line.starts_with("GET ") || line.starts_with("OPTIONS ");
}

bool is_hello(const Json& json) {
    const Json* op = json.find("op");
    return op != nullptr && op->is(Json::Kind::text) && op->text() == "hello";
}

/// What is wrong with a line that is not JSON goes unsaid, since the message could quote a secret.
std::optional<Json> hello_in(std::string_view line, const Location& where) try {
    Json json = parse_command_line(line, limits::unauthenticated_line_bytes, where);
    return is_hello(json) ? std::optional(std::move(json)) : std::nullopt;
} catch (const Error&) {
    return std::nullopt;
}

} // namespace

ControlSession::ControlSession(ControlServer& control_server)
    : control_server_(control_server), opened_(control_server.service_.now()) {
    control_server_.add_session(*this);
}

ControlSession::~ControlSession() {
    control_server_.forget(*this);
    if (game_ != nullptr) {
        control_server_.games_.detach(*game_);
    }
}

void ControlSession::receive(std::string_view bytes) {
    if (closed_) {
        return;
    }
    input_.erase(0, std::exchange(line_start_, 0));
    input_ += bytes;
    line_end_ = input_.find('\n');
    if (has_line()) {
        return;
    }
    if (!trusted_ && input_.size() > limits::unauthenticated_line_bytes) {
        control_server_.turn_away(*this, "this port needs its secret before any command");
    }
    // Of a line that is too long, keep only enough to tell that it is.
    input_.resize(std::min(input_.size(), limits::control_line_bytes + 1));
}

std::shared_ptr<Preparation> ControlSession::preparation_for_line() try {
    const std::string_view line = std::string_view(input_).substr(line_start_, line_end_ - line_start_);
    const auto has = [&](std::string_view word) { return line.find(word) != std::string_view::npos; };
    if (!trusted_ || !(has(R"("play")") || has(R"("mesh")"))) { // most lines are parsed only once
        return nullptr;
    }
    const Json json = parse_command_line(line, limits::control_line_bytes, where_);
    const Json* batch = json.find("commands");
    const std::span<const Json> commands = batch != nullptr ? batch->items() : std::span(&json, 1);
    while (prepared_commands_ < commands.size()) {
        Fields fields(commands[prepared_commands_++], "this command");
        fields.find("request");
        fields.find("tick");
        if (auto preparation = control_server_.service_.preparation_for(read_command(fields, {}))) {
            return preparation;
        }
    }
    return nullptr;
} catch (const Error&) {
    return nullptr; // answering the line will say what is wrong with it
}

void ControlSession::answer_line() {
    const std::string_view line = std::string_view(input_).substr(line_start_, line_end_ - line_start_);
    line_start_ = line_end_ + 1;
    line_end_ = input_.find('\n', line_start_);
    ++where_.line;
    prepared_commands_ = 0;
    if (!trusted_) {
        answer_unauthenticated(line);
    } else if (line.size() > limits::control_line_bytes || !is_blank(line)) {
        answer_game(line);
    }
}

void ControlSession::answer_unauthenticated(std::string_view line) {
    if (is_http_request(line)) {
        control_server_.turn_away(*this, "this port takes lines of JSON over plain TCP, not HTTP");
    } else if (const std::optional<Json> hello = hello_in(line, where_)) {
        Fields fields(*hello, R"("hello")");
        fields.find("op");
        const Json* secret = fields.find("secret");
        if (secret != nullptr && secret->is(Json::Kind::text) &&
            same_secret(secret->text(), control_server_.secret_)) {
            admit(fields);
        } else {
            control_server_.turn_away(*this, "that is not this port's secret");
        }
    } else if (where_.line >= limits::unauthenticated_lines) {
        control_server_.turn_away(*this, "this port needs its secret before any command");
    } else if (!is_blank(line)) {
        ++control_server_.service_.command_counters().unauthenticated;
        say(Reply::refusal(Refusal::unauthenticated, "this port needs its secret before any command; " +
                                                         control_server_.how_to_greet_));
    }
}

// A faulty hello ends the session, or the lines behind it would be followed on other terms than they
// were sent on.
void ControlSession::admit(Fields& hello) try {
    std::optional<std::string> name;
    bool restart = false;
    hello.read("game", name, read_name);
    hello.read("restart", restart, &Json::boolean);
    hello.read("notices", wants_notices_, &Json::boolean);
    hello.refuse_unknown();
    if (control_server_.trusted_.size() == limits::control_connections) {
        throw Error(fmt::format("the port already has {} connections", limits::control_connections));
    }
    const Service& service = control_server_.service_;
    Reply reply;
    reply.add("tick", service.open_tick()).add("tick_rate", service.tick_rate());
    if (name) {
        const Games::Attachment attachment = control_server_.games_.attach(*name, restart);
        game_ = &attachment.game;
        if (restart) {
            control_server_.hang_up_on(*game_);
        }
        reply.add("resumed", attachment.resumed ? "true" : "false")
            .add("last_request", game_->reply_cache.last());
    }
    control_server_.forget(*this);
    control_server_.trusted_.push_back(this);
    trusted_ = true;
    where_.line = 0; // so that the lines of a file which follows keep their numbers
    // A driven game would not close a tick before it had this.
    say(reply, restart && !service.settings().driven ? service.ticks_to_settle() : 0);
} catch (const Error& error) {
    hang_up(Reply::refusal(error));
}

void ControlSession::answer_game(std::string_view line) try {
    const Json json = parse_command_line(line, limits::control_line_bytes, where_);
    if (is_hello(json)) {
        json.fail(R"(this connection has already said "hello")");
    }
    Fields fields(json, "this command");
    const Json* number = fields.find("request");
    if (number != nullptr && game_ == nullptr) {
        number->fail(R"("request" needs a connection whose "hello" named a "game")");
    }
    const std::uint64_t request = number != nullptr ? number->bits() : 0;
    if (number != nullptr && (request == 0 || request > highest_request)) {
        number->expected(fmt::format("a whole number from 1 to {}", highest_request));
    }
    if (request != 0) {
        answer_numbered(json, fields, request, line);
        return;
    }
    Service& service = control_server_.service_;
    const Tick open = service.open_tick();
    const Tick ticks = service.ticks_to_settle();
    const std::uint64_t accepted = service.command_counters().accepted;
    Reply reply = follow_request(json, fields, service, game_);
    const bool has_effect = accepted != service.command_counters().accepted || open != service.open_tick();
    say(std::move(reply), has_effect ? ticks : 0);
} catch (const Error& error) {
    say(Reply::refusal(error));
}

void ControlSession::answer_numbered(const Json& json, Fields& fields, std::uint64_t request,
                                     std::string_view line) {
    Service& service = control_server_.service_;
    ReplyCache& reply_cache = game_->reply_cache;
    put_off_ = put_off_ == request ? std::nullopt : put_off_;
    if (std::optional<Reply> repeat = reply_cache.recall(request, line)) {
        say(std::move(*repeat), reply_cache.ticks_for(request), request);
        return;
    }
    const Tick ticks = service.ticks_to_settle();
    const auto keep = [&](const Reply& reply) {
        reply_cache.keep(request, line, reply, ticks); // a refusal too, or its retry could undo a later line
        control_server_.games_.note(*game_);
    };
    const std::optional<std::string> fault = service.settles_late() ? service.fault() : std::nullopt;
    Reply reply =
        fault ? Reply::refusal(Refusal::unavailable, *fault + ", so the server takes no commands for now")
        : put_off_ && request > *put_off_
            ? Reply::refusal(Refusal::unavailable,
                             fmt::format("request {} was put off, so send that again first", *put_off_))
            : follow_request(json, fields, service, game_, keep);
    // This one is not kept, so that the line can be sent again with the same number.
    if (reply.code == Refusal::unavailable) {
        put_off_ = std::min(request, put_off_.value_or(request));
        say(std::move(reply), 0, request);
        return;
    }
    keep(reply);
    say(std::move(reply), ticks, request);
}

bool ControlSession::backed_up() const {
    return output_.size() >= limits::reply_backlog_bytes || held_.bytes() >= most_held_answers;
}

std::string ControlSession::take_output() {
    if (lost_notices_ != 0) {
        output_ += fmt::format("{{\"notice\": \"lost\", \"count\": {}}}\n", std::exchange(lost_notices_, 0));
    }
    return std::exchange(output_, {});
}

void ControlSession::notify(std::string_view line) {
    if (wants_notices_ && output_.size() < limits::notice_backlog_bytes) {
        output_ += line;
    } else if (wants_notices_) {
        ++lost_notices_;
    }
}

void ControlSession::say(Reply reply, Tick ticks, std::uint64_t request) {
    held_.add(std::move(reply), ticks, request);
    release();
}

void ControlSession::hang_up(const Reply& reply) {
    say(reply);
    closed_ = true;
    control_server_.forget(*this);
}

} // namespace sparkwire
