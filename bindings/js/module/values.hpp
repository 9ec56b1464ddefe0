// Reads what JavaScript passes. Each function throws an Error that names the field if a value does not fit.
#pragma once

#include "sparkwire/viewer.hpp"

#include <emscripten/val.h>

namespace sparkwire {

using emscripten::val;

/// A value, and what messages call it.
class JsValue {
public:
    JsValue(val value, std::string name) : value_(std::move(value)), name_(std::move(name)) {}

    /// It is neither `undefined` nor `null`.
    [[nodiscard]] bool is_given() const { return !value_.isUndefined() && !value_.isNull(); }
    [[nodiscard]] const val& raw() const { return value_; }

    /// A field of an object. No field of a value that is not given is given.
    [[nodiscard]] JsValue operator[](const std::string& field) const;
    [[nodiscard]] Names fields() const;
    [[nodiscard]] std::vector<JsValue> items(std::size_t least, std::size_t most) const;

    /// For `bool`, `float`, `double`, `std::uint32_t`, `std::uint64_t`, `std::string` and arrays of those.
    template <class Value>
    [[nodiscard]] Value as() const {
        Value value{};
        read(value);
        return value;
    }

    /// Leaves `value` as it is unless this is given.
    template <class Value>
    void update(Value& value) const {
        if (is_given()) {
            read(value);
        }
    }

    /// The index of this text among `names`.
    [[nodiscard]] std::size_t choice(std::span<const char* const> names) const;

    [[noreturn]] void refuse(std::string_view wanted) const;

private:
    void read(bool& value) const;
    void read(float& value) const;
    void read(double& value) const;
    void read(std::uint32_t& value) const;
    void read(std::uint64_t& value) const;
    void read(std::string& value) const;

    template <class Item, std::size_t count>
    void read(std::array<Item, count>& value) const {
        const std::vector<JsValue> given = items(count, count);
        for (std::size_t i = 0; i < count; ++i) {
            given[i].read(value[i]);
        }
    }

    template <class Value>
    void read(std::optional<Value>& value) const {
        read(value.emplace());
    }

    val value_;
    std::string name_;
};

Caps read_caps(const JsValue& given);
Pose read_pose(const JsValue& given);
View read_view(const JsValue& given);
DrawSettings read_draw_settings(const JsValue& given);

/// `sounds` is an array, to which each sound is added.
ViewerSettings read_viewer_settings(const JsValue& given, const val& sounds);

/// A copy of a Uint8Array.
Bytes bytes_in(const val& array);

/// A typed array over our own memory, which lasts only until the next call into this module.
template <class Number = std::uint8_t, class Items>
val view_of(const Items& items) {
    return val(emscripten::typed_memory_view(std::size(items) * sizeof(*std::data(items)) / sizeof(Number),
                                             reinterpret_cast<const Number*>(std::data(items))));
}

template <class Items>
val array_of(const Items& items) {
    return val::array(std::begin(items), std::end(items));
}

template <class Value>
val or_null(const std::optional<Value>& value) {
    return value ? val(*value) : val::null();
}

/// A field of an object that is being made for JavaScript.
struct JsField {
    template <class Value>
    JsField(const char* its_name, const Value& its_value) : name(its_name), value(its_value) {}

    const char* name;
    val value;
};

val object_of(std::initializer_list<JsField> fields);

/// 16 hexadecimal digits, since JavaScript's numbers have too few bits.
std::string hex_of(std::uint64_t number);

} // namespace sparkwire
