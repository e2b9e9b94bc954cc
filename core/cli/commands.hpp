// The commands, apart from how their arguments are parsed.
#pragma once

#include <sonde/sonde.hpp>

namespace sonde::cli {

struct Arguments {
  bool json = false;
  bool refresh = false;
  std::vector<std::string> backends;
  std::optional<double> timeout;
  std::string snapshot;
  std::vector<std::string> beside;

  std::vector<std::string> devices;
  bool physical = false;
  std::optional<std::vector<std::string>> reference;
  std::vector<std::string> only;
  bool full = false;
  std::optional<double> sustained;
  std::optional<double> budget;
  bool measure = false;
  std::string operation;
  std::string shape;
  std::string type;
  std::vector<std::string> with;
  std::string implementation;
  std::uint32_t iterations = 0;
  bool no_measure = false;
  std::string file;
  std::vector<std::string> operations;
  std::string memory;
  bool tests_memory = false;
  bool transfer = false;
  Constraints constraints;
  bool explain = false;
  std::string format = "id";
  std::string export_format;
  bool recorded = false;
  std::string language = "c";
  std::string output = "-";
  std::vector<std::string> files;
  std::optional<std::string> baseline;
  std::uint32_t gpus = 0;
  std::vector<std::string> minimums;
  std::optional<double> tolerance;
  bool anonymous = false;
  std::vector<std::string> host_operations;
  std::optional<std::string> job;
  std::optional<std::string> model;
  ModelUse use;
};

// A command gives its answer and its remarks, and returns the exit status.
struct Call {
  const Arguments& arguments;
  Registry& registry;
  Format format;
  std::string& out;
  std::string& remarks;  // For standard error.

  template <class... Answer>
  void answer(const Answer&... parts) const {
    out = registry.labelled(report(parts..., format), format);
  }
  void remark(std::string_view text) const { remarks += "sonde: " + printable(text) + "\n"; }
  void warn(const Problems& warnings) const {
    for (const Problem& warning : warnings) remark(warning);
  }
  void warn_of_damage(const Machine& machine) const {
    for (const Backend& backend : machine.backends) {
      for (const Problem& problem : backend.problems) {
        if (problem.cause == Cause::damaged_records) remark(problem);
      }
    }
  }
  // Says that the answer is from a snapshot, where the answer itself is for a program to read.
  void remark_on_origin() const {
    if (format != Format::json) remarks += registry.labelled("", Format::text);
  }
  // The seconds for measuring what is lacking.
  double budget() const {
    return arguments.no_measure ? 0 : arguments.budget.value_or(usual_budget_seconds);
  }
};

// With the type, shape, attributes and implementation that were typed. The operation may be a
// host's own.
Case typed_case(const Call& call, const std::string& operation);

using Command = int (*)(const Call&);

int list(const Call& call);
int show(const Call& call);
int status(const Call& call);
int doctor(const Call& call);
int plugin_list(const Call& call);
int plugin_new(const Call& call);
int plugin_check(const Call& call);
int cache_info(const Call& call);
int cache_clear(const Call& call);

int bench(const Call& call);
int ops(const Call& call);
int compare(const Call& call);

int predict(const Call& call);
int predict_model(const Call& call);
int select_model(const Call& call);
int record(const Call& call);
int select(const Call& call);
int advise(const Call& call);

int diff(const Call& call);
int check(const Call& call);
int fleet(const Call& call);

int export_machine(const Call& call);

}  // namespace sonde::cli
