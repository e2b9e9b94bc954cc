// A method's type as text, in the manner of Objective-C's type encodings.
#pragma once

#include <set>
#include <string>
#include <type_traits>

namespace fake_metal {

template <class Type>
std::string encoding_of() {
  using Target = std::remove_pointer_t<Type>;
  if constexpr (std::is_void_v<Type>) {
    return "v";
  } else if constexpr (std::is_enum_v<Type>) {
    return encoding_of<std::underlying_type_t<Type>>();
  } else if constexpr (std::is_pointer_v<Type> && std::is_class_v<Target>) {
    return std::is_const_v<Target> ? ":" : "@";
  } else if constexpr (std::is_pointer_v<Type>) {
    return "^" + encoding_of<std::remove_const_t<Target>>();
  } else if constexpr (std::is_class_v<Type>) {
    return "{" + std::to_string(sizeof(Type)) + "}";
  } else {
    const char* kind = std::is_signed_v<Type> ? "i" : "u";
    return (std::is_floating_point_v<Type> ? "f" : kind) + std::to_string(8 * sizeof(Type));
  }
}

template <class Result, class... Arguments>
std::string encoding_of_method() {
  return (encoding_of<Result>() + ... + (" " + encoding_of<Arguments>()));
}

// Of every method of the fake that has this selector.
std::set<std::string> encodings_for(const std::string& selector);

}  // namespace fake_metal
