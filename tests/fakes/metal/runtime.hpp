// An Objective-C runtime that checks lifetimes. The log says "holding" when the first object is
// made, and "clean" when a pool ends with none left.
#pragma once

#include <cstddef>
#include <memory>

#include "encoding.hpp"
#include "machine.hpp"

namespace fake_metal {

using NSInteger = long;
using NSUInteger = unsigned long;
using Flag = signed char;

struct Class;

// What an id points to. It outlasts its state, so that a late message is caught.
struct Object {
  const Class* type = nullptr;  // Null for a class.
  int references = 1;
  struct State {
    virtual ~State() = default;
  };
  std::unique_ptr<State> state = nullptr;
};
using Id = Object*;
using State = Object::State;
using Selector = const std::string*;

struct Method {
  void (*function)();
  std::string encoding;
  bool has_large_result;
  std::uint64_t first_macos;
};

// Ends the process unless the object is alive.
State& state_of(Id object);

template <class Type>
Type& as(Id object) {
  auto* found = dynamic_cast<Type*>(&state_of(object));
  require(found != nullptr, "an object of the wrong class");
  return *found;
}

struct Class : Object {
  std::string name;
  std::map<std::string, Method> methods;  // A class method's selector follows a +.

  // `body` takes the receiver's state, or its id, and then the message's arguments.
  template <class Body>
  Class& add(const std::string& selector, Body /*body*/, std::uint64_t first_macos = 0) {
    methods.emplace(selector, method_from<Body>(&Body::operator(), first_macos));
    return *this;
  }

 private:
  template <class Body, class Result, class Self, class... Arguments>
  static Method method_from(Result (Body::* /*call*/)(Self, Arguments...) const,
                            std::uint64_t first_macos) {
    auto* function = +[](Id self, Selector /*selector*/, Arguments... arguments) -> Result {
      if constexpr (std::is_same_v<Self, Id>) {
        return Body{}(self, arguments...);
      } else {
        return Body{}(as<std::remove_reference_t<Self>>(self), arguments...);
      }
    };
    return {reinterpret_cast<void (*)()>(function), encoding_of_method<Result, Arguments...>(),
            std::is_class_v<Result>, first_macos};
  }
};

// Made when first named.
Class& class_for(const std::string& name);

// The caller owns it.
Id adopt(const std::string& class_name, std::unique_ptr<State> state);
template <class Type, class... Arguments>
Id create(const std::string& class_name, Arguments&&... arguments) {
  return adopt(class_name, std::make_unique<Type>(std::forward<Arguments>(arguments)...));
}
Id retain(Id object);
void release(Id object);
Id autorelease(Id object);

struct Releaser {
  void operator()(Id object) const { release(object); }
};
using Held = std::unique_ptr<Object, Releaser>;

}  // namespace fake_metal
