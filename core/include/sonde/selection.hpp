// Which devices should run a job.
#pragma once

#include <sonde/prediction.hpp>

namespace sonde {

struct Step {
  Case what;  // With no shape, the device need only support it.
  double count = 1;
  bool reuse = false;  // Repeats share their data. If false, each has its own, as layers do.
};

struct Job {
  std::vector<Step> steps = {};
  std::uint64_t memory_bytes = 0;  // Needed on each device or, with Constraints::split, in total.
  std::uint64_t bytes_to_device = 0;
  std::uint64_t bytes_to_host = 0;
};

// Reads {"operations": [{"op", "dtype", "shape", "with", "count", "reuse"}], "memory", "to_device",
// "to_host"}. Throws InputError.
SONDE_FUNCTION Job parse_job(std::string_view text);
// Adds the cost of copying each step's inputs to the device and its output back, once.
SONDE_FUNCTION void add_transfers(Job& job);

struct Constraints {
  bool gpu_only = false;
  // The device must compute in, or have a kernel for, each of these types.
  std::vector<DataType> types = {};
  std::vector<std::string> backends = {};  // The only routes to take.
  // The device must have each of these properties, and none may be false.
  std::vector<std::string> properties = {};
  // The operations that the host implements, by backend. If it is not empty, it alone says what
  // is supported.
  std::map<std::string, std::vector<std::string>> host_operations = {};
  double headroom = 0;  // The share of free memory to leave unused.
  // Ids, keys, backends or kinds. A device that qualifies goes before those named later, whatever
  // their times.
  std::vector<std::string> prefer = {};
  std::uint32_t count = 1;  // How many distinct chips to select.
  // This process's rank in its job. Each rank gets its own card.
  std::optional<std::uint32_t> rank = {};
  bool split = false;
  bool best_effort = false;  // Take the device that supports most of the steps.

  // Free bytes, by device id or key. The drivers are not asked about those chips, unless `live` is
  // set.
  std::map<std::string, std::uint64_t> free_memory = {};
  // A selection asks the drivers whether each card is free, and reuses their answers for up to a
  // second. Set this to ask every time.
  bool live = false;
  // Measures only the missing ceilings that could change the choice, once, for up to 3 seconds.
  static constexpr double as_needed = -1;
  double budget_seconds = as_needed;  // For taking missing measurements. 0 takes none.
  bool offline = false;               // Ask no driver: every device counts as idle.
};

struct Selection {
  struct Ranked {
    std::string id;
    Prediction time;  // The whole job's time, or a nominal job's if no step has a shape.
    std::vector<std::string> missing = {};  // Operations that it lacks, with best_effort.
    std::uint64_t placed_bytes = 0;
  };
  struct Rejected {
    std::string id;
    std::string reason;
    Cause cause = Cause::constraint;
  };

  std::vector<std::string> selected;  // Empty if nothing qualifies.
  std::string reason;                 // Why nothing qualifies.
  std::vector<Ranked> ranking;  // One route to each physical device that qualifies, best first.
  std::vector<Rejected> rejected;
  // A backend that failed, a faster chip that was passed over, or a doubt about those selected.
  Problems warnings = {};
  bool nominal = false;  // No step has a shape, so the times only order the devices.
};

// The time of one step of a job or a model.
struct StepTime {
  std::string name;  // The step's role in a model, such as ffn_down. Empty in a job.
  std::string id;    // The device that runs the step.
  Case what;
  double count = 1;
  Prediction time = {};    // The total for all its repeats.
  double timed_share = 1;  // Below 1 if only a slice of the case was timed.
};

// One job, on each of several devices.
struct JobPredictions {
  struct Entry {
    std::string id;
    std::optional<bool> fits = {};  // Empty if its memory is unknown.
    std::optional<std::uint64_t> available_bytes = {};
    std::optional<Prediction> time = {};  // With its launch and transfers.
    std::vector<StepTime> steps = {};     // The longest first.
    Problem reason = {};                  // Why it has no time, or cannot take the job now.
  };
  std::uint64_t memory_bytes = 0;
  std::vector<Entry> entries;  // The best first.
  Problems warnings = {};
};

struct Fit {
  bool fits = false;
  std::optional<std::uint64_t> available_bytes = {};  // Empty if unknown, and then nothing fits.
  std::int64_t margin_bytes = 0;  // Bytes left over; negative if the request does not fit.
};

}  // namespace sonde
