#include "client/window/readout.hpp"

#include "client/viewer/viewer.hpp"

#include <cmath>

namespace sparkwire {
namespace {

constexpr double rate_seconds = 2;

std::string rounded(const Rate& rate) {
    return with_commas(static_cast<std::uint64_t>(std::llround(rate.per_second())));
}

} // namespace

void Rate::observe(std::uint64_t total, std::chrono::duration<double> elapsed) {
    const double now = samples_.empty() ? 0 : samples_.back().seconds + elapsed.count();
    samples_.push_back({now, total});
    while (samples_.size() > 2 && now - samples_[1].seconds >= rate_seconds) {
        samples_.pop_front();
    }
}

double Rate::per_second() const {
    if (samples_.empty() || samples_.back().seconds == samples_.front().seconds) {
        return 0;
    }
    return static_cast<double>(samples_.back().total - samples_.front().total) /
           (samples_.back().seconds - samples_.front().seconds);
}

void Readout::observe(const Viewer& viewer, std::chrono::duration<double> elapsed) {
    frame_rate_.observe(++frames_, elapsed);
    if (const auto link = viewer.source().link()) {
        byte_rate_.observe(link->bytes_received, elapsed);
    }
}

std::vector<Row> Readout::rows(const Viewer& viewer) const {
    const Simulation& simulation = viewer.simulation();
    std::string particles = with_commas(simulation.particle_count());
    if (viewer.caps().particles != no_cap) {
        particles += " of " + with_commas(viewer.caps().particles);
    }
    const std::optional<Tick> tick = viewer.tick();
    std::vector<Row> rows{
        {"tick", tick ? with_commas(*tick) : "waiting"},
        {"particles", particles},
        {"emitters", with_commas(simulation.emitter_count())},
        {"dropped", with_commas(simulation.counters().dropped() + simulation.counters().evicted)}};
    if (const std::optional<Link> link = viewer.source().link()) {
        const ViewerCounters counters = viewer.counters();
        rows.push_back({"bytes a second", rounded(byte_rate_)});
        rows.push_back({"delay", std::to_string(std::lround(link->delay * 1000)) + " ms"});
        for (const auto& [label, count] :
             {std::pair("late", counters.late), {"withheld", counters.withheld}, {"gaps", counters.gaps}}) {
            if (count != 0) {
                rows.push_back({label, with_commas(count)});
            }
        }
    }
    return rows;
}

Row Readout::frame_rate() const {
    return {"frames a second", rounded(frame_rate_)};
}

std::string with_commas(std::uint64_t number) {
    std::string text = std::to_string(number);
    for (std::size_t end = text.size(); end > 3; end -= 3) {
        text.insert(end - 3, ",");
    }
    return text;
}

} // namespace sparkwire
