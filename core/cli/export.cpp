// `sonde export`: the machine in each format.
#include <algorithm>

#include "commands.hpp"
#include "platform/files.hpp"
#include "report/formats/formats.hpp"

namespace sonde::cli {
namespace {

struct Format {
  std::string_view name;
  std::string (*write)(Registry& registry);
};

template <auto Write>
std::string of_machine(Registry& registry) {
  return Write(registry.snapshot().machine);
}

constexpr Format export_table[] = {
    {"json", [](Registry& registry) { return json_text(snapshot_of(registry)) + "\n"; }},
    {"html", page_of},
    {"csv",
     [](Registry& registry) {
       return formats::csv(registry.snapshot().machine, registry.support(default_cases()));
     }},
    {"prometheus", of_machine<formats::prometheus>},
    {"nfd", of_machine<formats::nfd>},
    {"slurm", of_machine<formats::slurm>},
};

}  // namespace

std::vector<std::string> export_formats() {
  std::vector<std::string> names;
  for (const Format& format : export_table) names.emplace_back(format.name);
  return names;
}

int export_machine(const Call& call) {
  const Arguments& arguments = call.arguments;
  if (arguments.json && arguments.export_format != "json")
    throw InputError("--json and --format " + arguments.export_format + " exclude each other");
  const Format& format = *std::ranges::find(export_table, arguments.export_format, &Format::name);
  if (!arguments.output.empty()) {
    platform::write_output(arguments.output, format.write(call.registry));
    call.json = json::object{{"file", arguments.output}};
  } else if (arguments.json) {
    call.json = snapshot_of(call.registry);
  } else {
    call.page.document(format.write(call.registry));
  }
  return 0;
}

}  // namespace sonde::cli
