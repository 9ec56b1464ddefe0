// Turns a timeline back into a scene script that plays the same, and needs no effect files to.
#pragma once

#include "shared/simulation/history/history.hpp"

#include <deque>
#include <functional>

namespace sparkwire {

class Dumper {
public:
    explicit Dumper(std::function<void(const std::string& line)> print) : print_(std::move(print)) {}

    /// Takes the frame that `history` has just recorded.
    void write(const Frame& frame, const History& history, const Assets& assets);

private:
    /// An emitter that the script knows by name.
    struct Named {
        EffectNumber effect = 0;
        NameKey world = 0;
    };

    void say(std::string_view op, const std::string& fields);
    void remove(Id id);
    void clear(const Clear& entry);
    void set_parameters(const SetParameters& change, const History& history);
    void start_afresh(Tick tick);
    void restore(const Entry& entry, const History& history, const Assets& assets);
    void begin(const Start& start, const EmitterHistory* history, const Definition& definition,
               const Assets& assets);
    /// Returns the field, once the script has the target's anchor.
    std::string aim(const Start& start, const EmitterHistory* history);
    /// Returns the script's name for it, in quotes.
    std::string define(const Define& define, const Assets& assets);
    void forget_effect(EffectNumber number);
    void place_anchor(const Move& move);
    void set_terms(const Terms& terms);
    void set_pin(const Pin& pin);
    void forget_ended(const History& history);

    std::function<void(const std::string& line)> print_;
    Tick tick_ = 0;
    Tick next_tick_ = 0;
    Id last_number_ = 0;
    std::map<EffectNumber, std::string> defined_; ///< with the script's names for them
    std::deque<std::string> free_names_;
    std::map<Id, Move> anchors_;
    /// Those that may still have particles, with their anchors and their targets' anchors.
    std::map<Id, std::array<Id, 2>> emitters_;
    std::map<Id, Named> running_;
};

} // namespace sparkwire
