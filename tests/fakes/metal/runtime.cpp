#include "runtime.hpp"

#include <deque>

namespace fake_metal {
namespace {

std::deque<Object> objects;
std::size_t living = 0;
bool is_holding = false;
thread_local std::vector<std::vector<Id>> pools;

std::map<std::string, Class>& classes() {
  static std::map<std::string, Class> all;
  return all;
}

const Method* method_for(Id receiver, Selector selector) {
  const auto find = [](const Class& type, const std::string& name) -> const Method* {
    const auto found = type.methods.find(name);
    const bool exists = found != type.methods.end() && found->second.first_macos <= macos_version();
    return exists ? &found->second : nullptr;
  };
  if (receiver->type == nullptr) return find(*static_cast<Class*>(receiver), "+" + *selector);
  state_of(receiver);
  const Method* own = find(*receiver->type, *selector);
  return own != nullptr ? own : find(class_for("NSObject"), *selector);
}

[[maybe_unused]] const Class& root_class =
    class_for("NSObject")
        .add("init", [](Id self) { return self; })
        .add("retain", [](Id self) { return retain(self); })
        .add("release", [](Id self) { release(self); })
        .add("respondsToSelector:",
             [](Id self, Selector asked) -> Flag { return method_for(self, asked) != nullptr; })
        .add("isKindOfClass:", [](Id self, Id type) -> Flag { return self->type == type; });

Id answer_for_nil() { return nullptr; }

}  // namespace

State& state_of(Id object) {
  require(object != nullptr, "nil where an object is needed");
  if (!object->state) breach("use of a freed " + object->type->name);
  return *object->state;
}

Class& class_for(const std::string& name) {
  Class& type = classes()[name];
  type.name = name;
  return type;
}

Id adopt(const std::string& class_name, std::unique_ptr<State> state) {
  require(!pools.empty(), "an object was made with no autorelease pool");
  if (!is_holding) log("holding");
  is_holding = true;
  ++living;
  return &objects.emplace_back(Object{&class_for(class_name), 1, std::move(state)});
}

Id retain(Id object) {
  state_of(object);
  ++object->references;
  return object;
}

void release(Id object) {
  state_of(object);
  if (--object->references > 0) return;
  object->state.reset();
  --living;
}

Id autorelease(Id object) {
  require(!pools.empty(), "an object was autoreleased with no pool");
  pools.back().push_back(object);
  return object;
}

std::set<std::string> encodings_for(const std::string& selector) {
  std::set<std::string> found;
  for (const auto& [name, type] : classes()) {
    for (const std::string& form : {selector, "+" + selector}) {
      if (type.methods.contains(form)) found.insert(type.methods.at(form).encoding);
    }
  }
  return found;
}

extern "C" {

Id objc_getClass(const char* name) { return classes().contains(name) ? &class_for(name) : nullptr; }

Selector sel_registerName(const char* name) {
  static std::set<std::string> names;
  return &*names.emplace(name).first;
}

// A token is the pool's depth.
std::size_t objc_autoreleasePoolPush() {
  pools.emplace_back();
  return pools.size();
}

void objc_autoreleasePoolPop(std::size_t token) {
  require(token == pools.size(), "pools ended out of order");
  for (std::vector<Id>& pool = pools.back(); !pool.empty(); pool.pop_back()) release(pool.back());
  pools.pop_back();
  if (!is_holding || living > 0) return;
  log("clean");
  is_holding = false;
}

// What the objc_msgSend functions below jump to.
[[gnu::visibility("hidden"), gnu::used]] void* fake_metal_lookup(Id receiver, Selector selector,
                                                                 [[maybe_unused]] bool is_stret) {
  if (receiver == nullptr) return reinterpret_cast<void*>(answer_for_nil);
  const Method* method = method_for(receiver, selector);
  if (method == nullptr) breach("unrecognized selector " + *selector);
#if defined(__x86_64__)
  if (method->has_large_result != is_stret) breach("the wrong objc_msgSend for " + *selector);
#endif
  return reinterpret_cast<void*>(method->function);
}
}

// As Apple's do, they leave the arguments where the caller put them. No method here takes a float.
#if defined(__x86_64__)
asm(R"(
.macro fake_metal_send name, receiver, selector, stret
.globl \name
.type \name, @function
\name:
  push %rdi; push %rsi; push %rdx; push %rcx; push %r8; push %r9; push %rax
  mov \receiver, %rdi; mov \selector, %rsi; mov $\stret, %edx
  call fake_metal_lookup
  mov %rax, %r11
  pop %rax; pop %r9; pop %r8; pop %rcx; pop %rdx; pop %rsi; pop %rdi
  jmp *%r11
.endm
.pushsection .text
fake_metal_send objc_msgSend, %rdi, %rsi, 0
fake_metal_send objc_msgSend_stret, %rsi, %rdx, 1
.popsection
)");
#elif defined(__aarch64__)
asm(R"(
.pushsection .text
.balign 4
.globl objc_msgSend
.type objc_msgSend, %function
objc_msgSend:
  stp x0, x1, [sp, #-80]!; stp x2, x3, [sp, #16]; stp x4, x5, [sp, #32]; stp x6, x7, [sp, #48]
  stp x8, x30, [sp, #64]
  mov w2, #0
  bl fake_metal_lookup
  mov x16, x0
  ldp x8, x30, [sp, #64]
  ldp x6, x7, [sp, #48]; ldp x4, x5, [sp, #32]; ldp x2, x3, [sp, #16]; ldp x0, x1, [sp], #80
  br x16
.popsection
)");
#endif

}  // namespace fake_metal
