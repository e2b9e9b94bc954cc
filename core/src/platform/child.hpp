// A child process that answers lines on a private socket, and both ends of that conversation.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "platform/descriptor.hpp"

namespace sonde::platform {

inline constexpr std::size_t max_message_bytes = 16 << 20;

// The child gave no complete answer, and is of no further use.
class ChildError : public std::runtime_error {
 public:
  explicit ChildError(const std::string& what, bool late = false)
      : std::runtime_error(what), timed_out(late) {}
  bool timed_out;
};

class Child {
 public:
  using OnOutput = std::function<void(std::string_view)>;

  // Each of `changes` is NAME=VALUE, or NAME to unset it. `on_output` gets all that it prints.
  Child(const std::vector<std::string>& command, const std::vector<std::string>& changes,
        OnOutput on_output);
  // Kills it, and whatever it started.
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  // Sends a line and waits for one. `while_waiting` is called often, and may throw.
  std::string ask(const std::string& line, double deadline_seconds,
                  const std::function<void()>& while_waiting);

 private:
  bool receive();
  bool drain_output();
  bool has_ended();
  [[noreturn]] void throw_ended();

  pid_t id_ = -1;
  Descriptor socket_;
  Descriptor output_;
  OnOutput on_output_;
  std::string received_;
  std::string last_output_;
  std::string ending_;  // Set once it has ended.
};

// In the child: answers each line until the parent goes, and then ends the process, even if
// `answer` is stuck.
[[noreturn]] void serve_parent(const std::function<std::string(std::string_view)>& answer);

}  // namespace sonde::platform
