// The little of a snapshot that a fleet is judged by. Thousands of these are held at once.
#pragma once

#include <mutex>
#include <sonde/model.hpp>
#include <unordered_map>

namespace sonde::fleet {

// What like devices have in common, kept once for all of them.
struct Model {
  struct Ceiling {
    std::string name;
    Unit unit = Unit::seconds;
  };

  std::string backend;
  std::string name;
  std::string driver;
  bool is_cpu = false;
  bool is_software = false;
  bool is_native = false;
  std::int64_t machine_threads = 0;  // Of a CPU.
  std::int64_t usable_threads = 0;
  std::vector<Ceiling> ceilings;
};

// Any thread may call it.
class Models {
 public:
  const Model* shared(const Model& model);

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, Model> known_;
};

struct Member {
  const Model* model = nullptr;
  int ordinal = 0;
  std::size_t chip = 0;  // A hash, like the next.
  std::size_t uuid = 0;  // 0 if it has none.
  // One for each of the model's ceilings. 0 where it was disturbed, or is otherwise of no use.
  std::vector<float> figures;

  std::string id() const { return model->backend + ":" + std::to_string(ordinal); }
};

struct Node {
  std::string file;
  std::string host;
  std::int64_t taken_at = 0;
  std::vector<Member> members;
};

// Of one snapshot, or of several that follow each other. Throws InputError.
std::vector<Node> summarise(std::string_view text, Models& models);

}  // namespace sonde::fleet
