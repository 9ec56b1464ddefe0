// One connection to the control port, without its socket: bytes in, and bytes out. Time is the service's.
#pragma once

#include "server/control/control_server.hpp"
#include "server/control/held_answers.hpp"

namespace sparkwire {

class ControlSession {
public:
    explicit ControlSession(ControlServer& control_server);
    ControlSession(const ControlSession&) = delete;
    ControlSession& operator=(const ControlSession&) = delete;
    ~ControlSession();

    /// Takes any bytes. Memory is bounded if they are given only while there is no whole line.
    void receive(std::string_view bytes);

    [[nodiscard]] bool has_line() const { return !closed_ && line_end_ != std::string::npos; }
    [[nodiscard]] bool has_part_of_line() const { return !closed_ && line_start_ < input_.size(); }

    /// As `Service::preparation_for`, for the first command of the next whole line that has one, and has not
    /// been asked about.
    [[nodiscard]] std::shared_ptr<Preparation> preparation_for_line();

    /// Follows the next whole line, and adds its answer to the output.
    void answer_line();

    [[nodiscard]] bool has_output() const { return !output_.empty(); }

    /// It has answers that wait for their ticks to settle. The control server adds them to the output then.
    [[nodiscard]] bool holds_answers() const { return !held_.empty(); }

    /// No more lines should be answered until the output has been taken.
    [[nodiscard]] bool backed_up() const;

    std::string take_output();

    /// It will take no more lines. Hang up once the output has been sent.
    [[nodiscard]] bool closed() const { return closed_; }

private:
    friend class ControlServer;

    void answer_unauthenticated(std::string_view line);
    void admit(Fields& hello);
    void answer_game(std::string_view line);
    void answer_numbered(const Json& json, Fields& fields, std::uint64_t request, std::string_view line);
    void release() { held_.release(control_server_.service_, output_); }
    void notify(std::string_view line);
    /// As `HeldAnswers::add`.
    void say(Reply reply, Tick ticks = 0, std::uint64_t request = 0);
    void hang_up(const Reply& reply);

    ControlServer& control_server_;
    Instant opened_;
    bool trusted_ = false;
    bool closed_ = false;
    Game* game_ = nullptr;
    /// A request that was refused for want of NATS. No later one is followed before it.
    std::optional<std::uint64_t> put_off_;
    bool wants_notices_ = false;
    std::uint64_t lost_notices_ = 0;
    Location where_ = Location::of_file("control");
    std::string input_;
    std::size_t prepared_commands_ = 0; ///< of the next line
    std::size_t line_start_ = 0;
    std::size_t line_end_ = std::string::npos;
    HeldAnswers held_;
    std::string output_;
};

} // namespace sparkwire
