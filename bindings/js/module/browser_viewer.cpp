#include "bindings/js/module/browser_viewer.hpp"

#include "bindings/js/module/listing.hpp"
#include "client/sources/line_source.hpp"
#include "client/sources/log_source.hpp"
#include "shared/platform/content.hpp"
#include "shared/platform/warn.hpp"
#include "shared/simulation/text/wording.hpp"

namespace sparkwire {
namespace {

/// A Uint8Array, which stays in JavaScript's memory.
class ArrayBytes : public ByteSource {
public:
    explicit ArrayBytes(val array) : array_(std::move(array)) {}

    std::uint64_t size() override { return static_cast<std::uint64_t>(array_["length"].as<double>()); }

    Bytes read(std::uint64_t offset, std::size_t count) override {
        const auto start = static_cast<double>(offset);
        return bytes_in(array_.call<val>("subarray", start, start + static_cast<double>(count)));
    }

private:
    val array_;
};

float finite_number(const JsValue& given) {
    const auto number = given.as<float>();
    if (!std::isfinite(number)) {
        given.refuse("finite");
    }
    return number;
}

/// An array sets a vector's parts, and a colour's, since only the effect knows which it has.
void add_value(const std::string& name, const JsValue& given, std::span<const char* const> spellings,
               SentEffects::Values& values) {
    if (given.raw().isTrue() || given.raw().isFalse()) {
        values[name] = static_cast<float>(given.as<bool>());
    } else if (given.raw().isNumber()) {
        values[name] = finite_number(given);
    } else if (given.is_given()) {
        const std::vector<JsValue> parts = given.items(3, 4);
        for (const char* letters : spellings) {
            for (std::size_t i = 0; i < parts.size(); ++i) {
                values[name + "." + letters[i]] = finite_number(parts[i]);
            }
        }
    }
}

SentEffects::Values values_in(const JsValue& event) {
    constexpr std::array spellings{"xyzw", "rgba"};
    SentEffects::Values values;
    for (const char* field : {"normal", "velocity", "count"}) {
        add_value(std::string("variable.event.") + field, event[field], std::span(spellings).first(1),
                  values);
    }
    const JsValue params = event["params"];
    for (const std::string& name : params.fields()) {
        add_value("variable." + lower_case(name), params[name], spellings, values);
    }
    return values;
}

} // namespace

BrowserViewer::BrowserViewer(const JsValue& source, const ViewerSettings& settings)
    : viewer_(std::make_unique<Viewer::Parts>(
          settings, [&](const JoinSettings& join, Line& line) { return open(source, join, line); })) {}

std::unique_ptr<Source> BrowserViewer::open(const JsValue& source, JoinSettings join, Line& line) {
    std::string name = "the server";
    source["name"].update(name);
    if (const JsValue log = source["log"]; log.is_given()) {
        const auto read = [bytes = log.raw(), name](LogReader::OnDamage on_damage) {
            return LogReader({std::make_unique<ArrayBytes>(bytes), Location::of_file(name)}, make_asset,
                             std::move(on_damage));
        };
        LogReader survey = read(ignore_warning);
        const std::optional<Frame> first = survey.next();
        if (!first) {
            throw Error(survey.where(), "it has no tick that can be played");
        }
        first_tick_ = first->tick;
        last_tick_ = survey.last_tick();
        return play_log([read] { return read(warn); }, false);
    }
    join.on_preload = [this](const Define& define) { effects_.note_preload(define); };
    if (const JsValue bytes = source["datagramBytes"]; bytes.is_given()) {
        return connect_by_line({bytes.as<std::uint32_t>()}, join, nullptr, line);
    }
    return connect_by_socket(name, join, line);
}

void BrowserViewer::receive(const val& datagram) {
    viewer_.line().receive(bytes_in(datagram));
}

val BrowserViewer::take() {
    const std::optional<Bytes> datagram = viewer_.line().take();
    return datagram ? view_of(*datagram).call<val>("slice") : val::null();
}

void BrowserViewer::advance(const val& seconds) {
    viewer_.advance(std::chrono::duration<double>(JsValue(seconds, "seconds").as<double>()));
}

void BrowserViewer::seek(const val& tick) {
    viewer_.seek(JsValue(tick, "tick").as<double>());
}

bool BrowserViewer::settle(const val& tick) {
    return viewer_.settle(JsValue(tick, "tick").as<Tick>(), {});
}

bool BrowserViewer::rewind(const val& tick) {
    return viewer_.rewind(JsValue(tick, "tick").as<double>());
}

void BrowserViewer::look_from(const val& at, const val& world) {
    std::optional<std::string> name;
    JsValue(world, "world").update(name);
    viewer_.look_from(JsValue(at, "at").as<Position>(), name);
}

void BrowserViewer::set_caps(const val& caps) {
    viewer_.set_caps(read_caps({caps, "caps"}));
}

void BrowserViewer::place(const val& entity, const val& pose) {
    viewer_.place(JsValue(entity, "entity").as<std::uint64_t>(), read_pose({pose, "pose"}));
}

bool BrowserViewer::play(const val& effect, const val& event, bool once) {
    const JsValue given(event, "event");
    EmitCommand command{JsValue(effect, "effect").as<std::string>()};
    given["at"].update(command.at);
    given["seed"].update(command.seed);
    given["entity"].update(command.entity);
    if (given["key"].is_given()) {
        command.prediction.emplace(Prediction{given["key"].as<std::uint64_t>()});
    }
    if (const JsValue target = given["target"]; target.is_given()) {
        GivenTarget& aim = command.options.edit().target.emplace();
        target["at"].update(aim.at);
        target["entity"].update(aim.entity);
    }
    const SentEffects::Values values = values_in(given);
    Viewer::Parts& parts = *viewer_.parts_;
    return parts.play(command, once, [&](Start& start) {
        return effects_.resolve(command.effect, values, parts.playhead, start);
    });
}

bool BrowserViewer::stop(const val& key) {
    return viewer_.stop(JsValue(key, "key").as<std::uint64_t>());
}

bool BrowserViewer::cancel(const val& key) {
    return viewer_.cancel(JsValue(key, "key").as<std::uint64_t>());
}

val BrowserViewer::draw_list(const val& view, const val& aspect, const val& settings) {
    return list_object(viewer_.draw_list(read_view({view, "view"}), JsValue(aspect, "aspect").as<float>(),
                                         read_draw_settings({settings, "settings"})));
}

val BrowserViewer::texture(const val& material, const val& map) {
    constexpr std::array<const char*, texture_maps.size()> map_names{"texture", "mask", "ramp", "normalMap"};
    const std::span<const Material> materials = viewer_.parts_->list.materials();
    const JsValue index(material, "material");
    if (index.as<std::uint32_t>() >= materials.size()) {
        index.refuse("the index of a material in the last draw list");
    }
    const std::optional<Image> image = viewer_.texture(
        materials[index.as<std::uint32_t>()].only(texture_maps[JsValue(map, "map").choice(map_names)]));
    return image ? object_of({{"width", image->width},
                              {"height", image->height},
                              {"pixels", view_of(image->pixels).call<val>("slice")}})
                 : val::null();
}

val BrowserViewer::status() {
    const std::optional<Link> link = viewer_.parts_->playhead.source().link();
    return object_of({{"tick", or_null(viewer_.tick())},
                      {"tickRate", viewer_.tick_rate()},
                      {"earliestTick", or_null(link ? viewer_.earliest_tick() : first_tick_)},
                      {"latestTick", or_null(link ? link->newest : last_tick_)},
                      {"rewound", viewer_.rewound()},
                      {"complete", viewer_.complete()},
                      {"ended", viewer_.ended()},
                      {"waitingEmitters", viewer_.waiting_emitters()},
                      {"particleCount", viewer_.particle_count()}});
}

val BrowserViewer::link() {
    const std::optional<Link> link = viewer_.parts_->playhead.source().link();
    return link ? object_of({{"connected", link->connected},
                             {"roundTrip", link->round_trip},
                             {"delay", link->delay},
                             {"bytesReceived", static_cast<double>(link->bytes_received)},
                             {"rejoins", static_cast<double>(link->rejoins)}})
                : val::null();
}

double BrowserViewer::sight(const val& from, const val& to) {
    return viewer_.sight(JsValue(from, "from").as<Position>(), JsValue(to, "to").as<Position>());
}

} // namespace sparkwire
