#include "arguments.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <iostream>

#include "manual_outline.hpp"
#include "model/text.hpp"

namespace sonde::cli {
namespace {

bool reads_snapshots(Command command) {
  constexpr Command readers[] = {list, show, ops, compare, predict, select, advise, export_machine};
  return std::ranges::count(readers, command) > 0;
}

InputError snapshot_refusal(const CLI::App& app) {
  return InputError{app.get_name() +
                    " takes no --snapshot, which is for list, show, ops, compare, "
                    "predict, select, advise and export; the others need the live machine or name "
                    "their own files"};
}

struct Parser {
  Arguments& arguments;
  Command command = list;
  bool with_every_option = false;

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
    if (!reads_snapshots(command)) return;
    app.add_option_function<std::string>(
           "--snapshot",
           [this](const std::string& path) {
             // Or a shell variable that is not set would pass this machine off as another.
             if (path.empty()) throw InputError("--snapshot needs a file");
             arguments.snapshot = path;
           },
           "Answer from this export, and not from this machine; - for standard input")
        ->type_name("FILE");
  }

  void add_devices(CLI::App& app) const {
    app.add_option("device", arguments.devices, "Ids, such as cuda:0, or keys");
  }

  void add_one_device(CLI::App& app, bool required) const {
    app.add_option_function<std::string>(
           "device", [this](const std::string& name) { arguments.devices = {name}; },
           "An id such as cuda:0, a key, or auto for the best")
        ->required(required);
  }

  void add_budget(CLI::App& app) const {
    add_seconds(app, "--budget", arguments.budget,
                "The most time for measuring what is lacking (3)");
    app.add_flag("--no-measure", arguments.no_measure, "Use only what is known already")
        ->excludes("--budget");
  }

  void add_select(CLI::App& app) const {
    Constraints& constraints = arguments.constraints;
    const auto add_list = [&](const char* name, std::vector<std::string>& to, const char* help) {
      return app.add_option(name, to, help)->delimiter(',')->allow_extra_args(false);
    };
    add_list("--op", arguments.operations, "Operations that the job runs")->type_name("OP");
    add_shape(app);
    app.add_option("--job", arguments.file, "A JSON file of operations, memory and transfers")
        ->type_name("FILE")
        ->excludes("--op");
    app.add_flag("--transfer", arguments.transfer,
                 "Count moving the inputs in and the output back");
    app.add_option("--memory", arguments.memory, "That the job needs on each device, such as 8GiB")
        ->type_name("SIZE");
    app.add_option("--headroom", constraints.headroom,
                   "The share of free memory to leave, such as 0.1");
    app.add_flag("--split", constraints.split, "Spread --memory over the fastest devices");
    app.add_flag("--gpu", constraints.gpu_only, "Only real GPUs");
    add_list("--prefer", constraints.prefer, "Devices, backends or kinds to take first")
        ->type_name("A,B");
    app.add_option("--count", constraints.count, "How many distinct physical devices")
        ->check(CLI::Range(1, 1 << 20));
    app.add_option("--rank", constraints.rank, "This process's number in its job")
        ->check(CLI::Range(0, 1 << 30));
    app.add_flag("--best-effort", constraints.best_effort,
                 "Take the device that supports most of the operations");
    app.add_flag("--explain", arguments.explain, "Show the ranking and each rejection");
    app.add_option("--format", arguments.format, "How to name the devices")
        ->transform(CLI::IsMember({"id", "torch", "env"}, CLI::ignore_case));
    add_budget(app);
  }

  void add_decisions(CLI::App& top) {
    add(top, "select", "Choose the devices for a job", select,
        [this](CLI::App& app) { add_select(app); });
    add(top, "predict", "Say how long a case will take", predict, [this](CLI::App& app) {
      add_one_device(app, true);
      add_case(app);
      app.add_option("--cases", arguments.file, "A file with one case on each line, as JSON")
          ->type_name("FILE")
          ->excludes("--shape", "--dtype");
      add_budget(app);
    });
    add(top, "record", "Store your own timings", record, [this](CLI::App& app) {
      add_one_device(app, true);
      app.add_option("file", arguments.file,
                     "One timing on each line, as JSON; - for standard input")
          ->required();
      app.add_option("--implementation", arguments.implementation, "Your name for what was timed")
          ->type_name("NAME")
          ->required();
    });
    add(top, "advise", "Say how to get more from a device", advise, [this](CLI::App& app) {
      add_one_device(app, false);
      add_budget(app);
    });
  }

  void add_snapshots(CLI::App& top) {
    add(top, "export", "Write this machine's devices and measurements", export_machine,
        [this](CLI::App& app) {
          app.add_option("--format", arguments.export_format,
                         "A snapshot (json), or for another program")
              ->transform(CLI::IsMember(export_formats(), CLI::ignore_case));
          app.add_option("-o,--output", arguments.output, "A file to write whole, and then rename")
              ->type_name("FILE");
        });
    add(top, "diff", "Show what changed between two snapshots", diff, [this](CLI::App& app) {
      app.add_option("file", arguments.files, "The earlier snapshot and the later one")
          ->expected(2)
          ->required();
    });
    add(top, "check", "Measure, and say what falls short on this node", check,
        [this](CLI::App& app) {
          add_devices(app);
          app.add_option_function<std::string>(
                 "--baseline", [this](const std::string& path) { arguments.baseline = path; },
                 "A snapshot of this node, or of one like it, when healthy")
              ->type_name("FILE");
          app.add_option("--gpus", arguments.gpus, "How many GPUs it must have")
              ->check(CLI::Range(0, 1 << 20));
          app.add_option("--min", arguments.minimums,
                         "A figure to reach, such as memory.read=2.5TB/s")
              ->type_name("NAME=VALUE")
              ->allow_extra_args(false);
          app.add_option("--tolerance", arguments.tolerance,
                         "The share by which a figure may miss the baseline's (0.1)");
          add_seconds(app, "--budget", arguments.budget, "The most time for the whole check");
        });
    add(top, "fleet", "Group many snapshots, and name the slow devices", survey_fleet,
        [this](CLI::App& app) {
          app.add_option("file", arguments.files, "Snapshots, or folders of them")->required();
        });
  }

  void add_shape(CLI::App& app) const {
    app.add_option("--shape", arguments.shape, "Such as 512x512x512; the operation has a default")
        ->type_name("SHAPE");
    app.add_option("--dtype", arguments.type, "Such as f32 or bf16")->type_name("TYPE");
    app.add_option("--implementation", arguments.implementation, "Only this implementation")
        ->type_name("NAME");
  }

  CLI::Option* add_case(CLI::App& app) const {
    add_shape(app);
    return app
        .add_option("--op", arguments.operation, "One of the operations that sonde ops lists")
        ->type_name("OP");
  }

  // A command's options are made only if it is called: making them all costs more than a warm list.
  void add(CLI::App& parent, const char* name, const char* help, Command run,
           const std::function<void(CLI::App&)>& add_options = {}) {
    CLI::App* app = parent.add_subcommand(name, help);
    const auto enter = [=, this](std::size_t /*words*/) {
      command = run;
      if (add_options) add_options(*app);
      add_common(*app);
    };
    app->preparse_callback(enter);
    if (with_every_option) enter(0);
  }

  // Like --help, these print their text and end the parsing.
  static void add_manuals(CLI::App& top) {
    const auto print = [](const auto& write) {
      Arguments unused;
      CLI::App whole;
      Parser{unused, list, true}.add_commands(whole);
      if (!(std::cout << write(outline_of(whole)) << std::flush))
        throw std::system_error(errno, std::generic_category(), "writing the answer");
      throw CLI::Success();
    };
    CLI::App* app = top.add_subcommand("completion", "Print a shell's completion script");
    const CLI::Option* shell = app->add_option("shell", "The shell that will read it")
                                   ->required()
                                   ->check(CLI::IsMember({"bash", "zsh", "fish"}));
    app->callback([=] {
      print([=](const Outline& outline) { return completion(shell->as<std::string>(), outline); });
    });
    top.add_subcommand("manual", "Print the manual page, for man -l -")->callback([=] {
      print(manual_page);
    });
  }

  void add_commands(CLI::App& top) {
    top.name("sonde");
    top.description(
        "Finds out what each compute device can really do, and which should run a job.");
    top.set_version_flag("--version", "sonde " SONDE_VERSION);
    top.require_subcommand(0, 1);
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
      app.add_flag("--full", arguments.full, "Add more ceilings, and curves over size");
      add_seconds(app, "--sustained", arguments.sustained,
                  "Then hold the load, and show any throttling");
      add_seconds(app, "--budget", arguments.budget, "The most time for each device");
    });
    add(top, "ops", "Show which device runs which operation", ops, [this](CLI::App& app) {
      add_devices(app);
      app.add_flag("--measure", arguments.measure, "Time and verify each");
      app.add_option("--dtype", arguments.type, "The operations that have this type, in it")
          ->type_name("TYPE");
      add_seconds(app, "--budget", arguments.budget, "The most time for each device's operations");
    });
    add(top, "compare", "Compare devices, or time an operation on each", compare,
        [this](CLI::App& app) {
          add_devices(app);
          CLI::Option* operation = add_case(app);
          for (const char* name : {"--shape", "--dtype", "--implementation"})
            app.get_option(name)->needs(operation);
          app.add_option("--iterations", arguments.iterations,
                         "In each launch; by default, sized by time")
              ->check(CLI::Range(1, 1 << 20))
              ->needs(operation);
        });
    add_decisions(top);
    add_snapshots(top);
    add(top, "status", "Show free memory, load, clocks and throttling", status,
        [this](CLI::App& app) { add_devices(app); });
    add(top, "doctor", "Say why a device is missing or slow, and what to do", doctor);
    add(top, "cache", "Look at or clear the cache", cache_info, [this](CLI::App& app) {
      add(app, "info", "Show where it is and how large", cache_info);
      add(app, "clear", "Drop what can be probed or measured again", cache_clear,
          [this](CLI::App& clear) {
            clear.add_flag("--recorded", arguments.recorded,
                           "Drop recorded timings, flags and profiles too");
          });
    });
    add(top, "plugin", "List, start or check plugins", plugin_list, [this](CLI::App& app) {
      add(app, "list", "List the plugin files, and why any was refused", plugin_list);
      add(app, "new", "Write a new plugin's project", plugin_new, [this](CLI::App& make) {
        make.add_option("name", arguments.file, "Of the backend, and of its folder")->required();
        make.add_option("--lang", arguments.language, "The language (c)")
            ->transform(CLI::IsMember({"c", "cpp"}, CLI::ignore_case));
      });
      add(app, "check", "Test a plugin against the contract", plugin_check, [this](CLI::App& test) {
        test.add_option("file", arguments.file, "The plugin's .so file")->required();
        test.add_option("--only", arguments.only, "Run only the ceilings and operations that match")
            ->type_name("GLOB")
            ->delimiter(',')
            ->allow_extra_args(false);
        test.add_flag("--full", arguments.full, "Also run the cases of bench --full");
      });
    });
    add_manuals(top);
  }
};

// The innermost command that was typed.
const CLI::App& reached(const CLI::App& app) {
  return app.get_subcommands().empty() ? app : reached(*app.get_subcommands().front());
}

}  // namespace

Command parse_arguments(int count, char** words, Arguments& arguments) {
  if (count == 1) return list;
  CLI::App top;
  Parser parser{arguments};
  parser.add_commands(top);
  try {
    top.parse(count, words);
  } catch (const CLI::Success& request) {
    top.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    const CLI::App& app = reached(top);
    const auto is_snapshot = [](const std::string& word) {
      return word.substr(0, word.find('=')) == "--snapshot";
    };
    if (std::ranges::any_of(top.remaining(true), is_snapshot)) throw snapshot_refusal(app);
    for (const std::string& word : top.remaining()) {
      if (&app != &top && word.starts_with("--") && app.get_option_no_throw(word) != nullptr)
        throw InputError(word + " goes after " + app.get_name());
    }
    std::vector<std::string> choices;
    for (const CLI::App* command : app.get_subcommands({})) choices.push_back(command->get_name());
    if (choices.empty()) {
      for (const CLI::Option* option : app.get_options({})) choices.push_back(option->get_name());
    }
    const bool unknown = error.get_exit_code() == static_cast<int>(CLI::ExitCodes::ExtrasError);
    throw InputError(error.what() + (unknown ? "; choose from " + join(choices, ", ") : ""));
  }
  if (!arguments.snapshot.empty() && !reads_snapshots(parser.command))
    throw snapshot_refusal(reached(top));
  if ((arguments.snapshot == "-" && arguments.file == "-") ||
      std::ranges::count(arguments.files, "-") > 1)
    throw InputError("only one file can be standard input");
  return parser.command;
}

}  // namespace sonde::cli
