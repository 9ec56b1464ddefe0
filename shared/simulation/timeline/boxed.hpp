#pragma once

#include <memory>

namespace sparkwire {

/// A `T` that is kept on the heap, and only once it has been edited. It is copied as a value is.
template <class T>
class Boxed {
public:
    Boxed() = default;
    Boxed(T value) : value_(std::make_unique<T>(std::move(value))) {}
    Boxed(const Boxed& other) : value_(other ? std::make_unique<T>(*other.value_) : nullptr) {}
    Boxed(Boxed&&) noexcept = default;

    Boxed& operator=(Boxed other) noexcept {
        value_.swap(other.value_);
        return *this;
    }

    /// False if it is still the default.
    explicit operator bool() const { return value_ != nullptr; }

    const T* operator->() const {
        static const T* const unedited = new T;
        return value_ ? value_.get() : unedited;
    }

    bool operator==(const Boxed& other) const {
        return value_ && other.value_ ? *value_ == *other.value_ : value_ == other.value_;
    }

    T& edit() { return *(value_ ? value_ : value_ = std::make_unique<T>()); }

private:
    std::unique_ptr<T> value_;
};

} // namespace sparkwire
