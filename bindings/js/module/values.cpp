#include "bindings/js/module/values.hpp"

#include "shared/simulation/text/wording.hpp"

#include <fmt/core.h>

#include <charconv>

namespace sparkwire {
namespace {

std::string type_of(const val& value) {
    return value.typeOf().as<std::string>();
}

val sound_object(const Sound& sound) {
    return object_of({{"id", hex_of(sound.id)},
                      {"tick", sound.tick},
                      {"name", sound.name},
                      {"position", array_of(sound.position)},
                      {"emitter", hex_of(sound.emitter)},
                      {"effect", sound.effect},
                      {"normal", array_of(sound.normal)},
                      {"surface", sound.surface},
                      {"speed", sound.speed}});
}

} // namespace

JsValue JsValue::operator[](const std::string& field) const {
    if (is_given() && type_of(value_) != "object") {
        refuse("an object");
    }
    return {is_given() ? value_[field] : val::undefined(), field};
}

Names JsValue::fields() const {
    if (is_given() && type_of(value_) != "object") {
        refuse("an object");
    }
    return is_given()
               ? emscripten::vecFromJSArray<std::string>(val::global("Object").call<val>("keys", value_))
               : Names();
}

std::vector<JsValue> JsValue::items(std::size_t least, std::size_t most) const {
    const val length = is_given() && type_of(value_) == "object" ? value_["length"] : val::undefined();
    const std::size_t count = length.isNumber() ? length.as<std::size_t>() : 0;
    if (!length.isNumber() || count < least || count > most) {
        refuse(least == most ? fmt::format("an array of {} numbers", most)
                             : fmt::format("an array of {} to {} numbers", least, most));
    }
    std::vector<JsValue> given;
    for (std::size_t i = 0; i < count; ++i) {
        given.emplace_back(value_[i], fmt::format("{}[{}]", name_, i));
    }
    return given;
}

std::size_t JsValue::choice(std::span<const char* const> names) const {
    const auto text = as<std::string>();
    const std::vector<std::string_view> choices(names.begin(), names.end());
    const auto found = std::ranges::find(choices, text);
    if (found == choices.end()) {
        throw Error(fmt::format("{} cannot be {}{}", quote(name_), quote(text),
                                suggestion_or_choices(text, choices)));
    }
    return static_cast<std::size_t>(found - choices.begin());
}

void JsValue::refuse(std::string_view wanted) const {
    throw Error(fmt::format("{} must be {}", quote(name_), wanted));
}

void JsValue::read(bool& value) const {
    if (!value_.isTrue() && !value_.isFalse()) {
        refuse("true or false");
    }
    value = value_.isTrue();
}

void JsValue::read(double& value) const {
    if (!value_.isNumber()) {
        refuse("a number");
    }
    value = value_.as<double>();
}

void JsValue::read(float& value) const {
    value = static_cast<float>(as<double>());
}

void JsValue::read(std::uint32_t& value) const {
    const auto number = as<std::uint64_t>();
    if (number > UINT32_MAX) {
        refuse("below 2^32");
    }
    value = static_cast<std::uint32_t>(number);
}

void JsValue::read(std::uint64_t& value) const {
    const bool is_whole =
        type_of(value_) == "bigint" || val::global("Number").call<bool>("isSafeInteger", value_);
    const auto digits = is_whole ? value_.call<std::string>("toString") : std::string();
    if (std::from_chars(digits.data(), digits.data() + digits.size(), value).ec != std::errc()) {
        refuse("a whole number from 0, or a bigint of up to 64 bits");
    }
}

void JsValue::read(std::string& value) const {
    if (!value_.isString()) {
        refuse("a string");
    }
    value = value_.as<std::string>();
}

Caps read_caps(const JsValue& given) {
    Caps caps;
    given["particles"].update(caps.particles);
    given["perEmitter"].update(caps.per_emitter);
    given["byteRate"].update(caps.byte_rate);
    given["off"].update(caps.off);
    given["colliding"].update(caps.colliding);
    given["attractorPairs"].update(caps.attractor_pairs);
    if (const JsValue policy = given["policy"]; policy.is_given()) {
        caps.policy = static_cast<Policy>(policy.choice(policy_names));
    }
    if (const JsValue layers = given["layers"]; layers.is_given()) {
        std::size_t layer = 0;
        for (const JsValue& cap : layers.items(0, layer_count)) {
            cap.update(caps.layers[layer++]);
        }
    }
    return caps;
}

Pose read_pose(const JsValue& given) {
    Pose pose{.at = given["at"].as<Position>()};
    given["yaw"].update(pose.yaw);
    given["pitch"].update(pose.pitch);
    given["roll"].update(pose.roll);
    return pose;
}

View read_view(const JsValue& given) {
    View view;
    given["eye"].update(view.eye);
    given["right"].update(view.right);
    given["up"].update(view.up);
    given["back"].update(view.back);
    given["fieldOfView"].update(view.field_of_view);
    given["nearest"].update(view.nearest);
    given["farthest"].update(view.farthest);
    given["height"].update(view.height);
    return view;
}

DrawSettings read_draw_settings(const JsValue& given) {
    DrawSettings settings;
    given["distance"].update(settings.distance);
    given["blocks"].update(settings.blocks);
    given["pixels"].update(settings.pixels);
    const JsValue features = given["features"];
    DrawFeatures& wanted = settings.features.emplace();
    features["blends"].update(wanted.blends);
    features["mapping"].update(wanted.mapping);
    features["shading"].update(wanted.shading);
    features["decals"].update(wanted.decals);
    features["distortion"].update(wanted.distortion);
    return settings;
}

ViewerSettings read_viewer_settings(const JsValue& given, const val& sounds) {
    ViewerSettings settings{.caps = read_caps(given["caps"])};
    given["name"].update(settings.name);
    given["at"].update(settings.at);
    given["world"].update(settings.world);
    given["allowance"].update(settings.allowance);
    given["rewindSeconds"].update(settings.rewind_seconds);
    if (given["token"].is_given()) {
        settings.token = [ask = given["token"].raw()] {
            const val token = ask();
            if (token.instanceof (val::global("Error"))) {
                throw Error("there is no token: " + token["message"].as<std::string>());
            }
            return JsValue(token, "token").as<std::string>();
        };
    }
    if (given["onSound"].is_given()) {
        settings.on_sound = [sounds](const Sound& sound) { sounds.call<void>("push", sound_object(sound)); };
    }
    return settings;
}

Bytes bytes_in(const val& array) {
    Bytes bytes(array["length"].as<std::size_t>());
    view_of(bytes).call<void>("set", array);
    return bytes;
}

val object_of(std::initializer_list<JsField> fields) {
    val object = val::object();
    for (const JsField& field : fields) {
        object.set(field.name, field.value);
    }
    return object;
}

std::string hex_of(std::uint64_t number) {
    return fmt::format("{:016x}", number);
}

} // namespace sparkwire
