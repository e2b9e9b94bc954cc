#include "arguments.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "model/text.hpp"

namespace sonde::cli {
namespace {

struct Parser {
  Arguments& arguments;
  Command command = list;

  void add_seconds(CLI::App& app, const char* name, std::optional<double>& to,
                   const char* help) const {
    app.add_option_function<double>(
           name,
           [&to, name](double seconds) {
             if (!(seconds > 0))
               throw InputError(std::string(name) + " must be more than 0 seconds");
             to = seconds;
           },
           help)
        ->type_name("SECONDS");
  }

  void add_common(CLI::App& app) const {
    app.add_flag("--json", arguments.json, "Print JSON, in base units");
    app.add_flag("--refresh", arguments.refresh, "Probe again, whatever the cache holds");
    app.add_option("--backends", arguments.backends, "Use only these backends")
        ->type_name("A,B")
        ->allow_extra_args(false);
    add_seconds(app, "--timeout", arguments.timeout, "How long a plugin may take to answer (30)");
  }

  void add_devices(CLI::App& app) const {
    app.add_option("device", arguments.devices, "Ids, such as cuda:0, or keys");
  }

  CLI::Option* add_case(CLI::App& app) const {
    app.add_option("--shape", arguments.shape, "Such as 512x512x512; the operation has a default")
        ->type_name("SHAPE");
    app.add_option("--dtype", arguments.type, "Such as f32 or bf16")->type_name("TYPE");
    app.add_option("--implementation", arguments.implementation, "Only this implementation")
        ->type_name("NAME");
    return app
        .add_option("--op", arguments.operation, "One of the operations that sonde ops lists")
        ->type_name("OP");
  }

  // A command's options are made only if it is called: making them all costs more than a warm list.
  void add(CLI::App& parent, const char* name, const char* help, Command run,
           const std::function<void(CLI::App&)>& add_options = {}) {
    CLI::App* app = parent.add_subcommand(name, help);
    app->preparse_callback([=, this](std::size_t /*words*/) {
      command = run;
      if (add_options) add_options(*app);
      add_common(*app);
    });
  }

  void add_commands(CLI::App& top) {
    const auto add_physical = [this](CLI::App& app) {
      app.add_flag("--physical", arguments.physical, "One row for each chip, with its routes");
    };
    add_common(top);
    add_physical(top);
    add(top, "list", "List the devices (the default)", list, add_physical);
    add(top, "show", "Show all that is known of devices", show,
        [this](CLI::App& app) { add_devices(app); });
    add(top, "bench", "Measure ceilings", bench, [this](CLI::App& app) {
      add_devices(app);
      app.add_option("--only", arguments.only, "Only ceilings that match, such as 'compute.*'")
          ->type_name("GLOB")
          ->delimiter(',')
          ->allow_extra_args(false);
      app.add_flag("--full", arguments.full, "Add curves over size and other details");
      add_seconds(app, "--budget", arguments.budget, "The most time for each device");
    });
    add(top, "ops", "Show which device runs which operation", ops, [this](CLI::App& app) {
      add_devices(app);
      app.add_flag("--measure", arguments.measure, "Time and verify each");
      app.add_option("--dtype", arguments.type, "The operations that have this type, in it")
          ->type_name("TYPE");
      add_seconds(app, "--budget", arguments.budget, "The most time for each device's operations");
    });
    add(top, "compare", "Time an operation on every device", compare, [this](CLI::App& app) {
      add_devices(app);
      add_case(app)->required();
      app.add_option("--iterations", arguments.iterations,
                     "In each launch; by default, sized by time")
          ->check(CLI::Range(1, 1 << 20));
    });
    add(top, "status", "Show free memory, load, clocks and throttling", status,
        [this](CLI::App& app) { add_devices(app); });
    add(top, "cache", "Look at or clear the cache", cache_info, [this](CLI::App& app) {
      add(app, "info", "Show where it is and how large", cache_info);
      add(app, "clear", "Drop what can be probed or measured again", cache_clear);
    });
    add(top, "plugin", "Look at the plugins", plugin_list, [this](CLI::App& app) {
      add(app, "list", "List the plugin files, and why any was refused", plugin_list);
    });
  }
};

// The innermost command that was typed.
const CLI::App& reached(const CLI::App& app) {
  return app.get_subcommands().empty() ? app : reached(*app.get_subcommands().front());
}

}  // namespace

Command parse_arguments(int count, char** words, Arguments& arguments) {
  if (count == 1) return list;
  CLI::App top("Finds out what each compute device can really do, and which should run a job.",
               "sonde");
  top.set_version_flag("--version", "sonde " SONDE_VERSION);
  top.require_subcommand(0, 1);
  Parser parser{arguments};
  parser.add_commands(top);
  try {
    top.parse(count, words);
  } catch (const CLI::Success& request) {
    top.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    const CLI::App& app = reached(top);
    std::vector<std::string> choices;
    for (const CLI::App* command : app.get_subcommands({})) choices.push_back(command->get_name());
    if (choices.empty()) {
      for (const CLI::Option* option : app.get_options({})) choices.push_back(option->get_name());
    }
    const bool unknown = error.get_exit_code() == static_cast<int>(CLI::ExitCodes::ExtrasError);
    throw InputError(error.what() + (unknown ? "; choose from " + join(choices, ", ") : ""));
  }
  return parser.command;
}

}  // namespace sonde::cli
