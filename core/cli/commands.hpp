// The commands, apart from how their arguments are parsed.
#pragma once

#include <sonde/sonde.hpp>

#include "model/json.hpp"
#include "report/table.hpp"

namespace sonde::cli {

struct Arguments {
  bool json = false;
  bool refresh = false;
  std::vector<std::string> backends;
  std::optional<double> timeout;
  std::string snapshot;

  std::vector<std::string> devices;
  bool physical = false;
  std::vector<std::string> only;
  bool full = false;
  std::optional<double> sustained;
  std::optional<double> budget;
  bool measure = false;
  std::string operation;
  std::string shape;
  std::string type;
  std::string implementation;
  std::uint32_t iterations = 0;
  bool no_measure = false;
  std::string file;
  std::vector<std::string> operations;
  std::string memory;
  bool transfer = false;
  Constraints constraints;
  bool explain = false;
  std::string format = "id";
  std::string export_format;
  bool recorded = false;
  std::string language = "c";
  std::string output;
  std::vector<std::string> files;
  std::optional<std::string> baseline;
  std::uint32_t gpus = 0;
  std::vector<std::string> minimums;
  double tolerance = 0.1;
};

// A command fills `json` or `page`, as the arguments ask, and gives the exit status.
struct Call {
  const Arguments& arguments;
  const Options& options;  // Of the registry.
  Registry& registry;
  Page& page;
  json::value& json;
  Page& remarks;  // For standard error.
};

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
int record(const Call& call);
int select(const Call& call);
int advise(const Call& call);

int diff(const Call& call);
int check(const Call& call);
int survey_fleet(const Call& call);

int export_machine(const Call& call);
std::vector<std::string> export_formats();

}  // namespace sonde::cli
