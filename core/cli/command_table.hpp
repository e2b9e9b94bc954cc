// Every command and its options. It is a header so that CLI11 is compiled only once.
#pragma once

#include <CLI/CLI.hpp>
#include <sonde/choices.hpp>

#include "commands.hpp"

namespace sonde::cli {

inline void add_seconds(CLI::App& app, const char* name, std::optional<double>& to,
                        const char* help) {
  const auto take = [&to, name](const std::string& typed) {
    try {
      to = parse_seconds(typed);
    } catch (const InputError& error) {
      throw InputError(std::string(name) + ": " + error.what());
    }
    if (!(to > 0)) throw InputError(std::string(name) + " must be more than 0 seconds");
  };
  app.add_option_function<std::string>(name, take, help)->type_name("SECONDS");
}

template <class Share>
void add_share(CLI::App& app, const char* name, Share& to, const char* help) {
  app.add_option(name, to, help)->type_name("SHARE")->transform([](std::string text) {
    if (text.ends_with('%')) text.replace(text.size() - 1, 1, "e-2");
    return text;
  });
}

inline CLI::Validator one_of(const std::vector<std::string>& choices) {
  const CLI::Validator member = CLI::IsMember(choices, CLI::ignore_case);
  const auto refusal = [=](std::string& typed) -> std::string {
    if (member(typed).empty()) return "";
    return "it cannot be '" + typed + "'; " + suggestion(typed, choices);
  };
  return {refusal, member.get_description()};
}

inline CLI::Option* add_list(CLI::App& app, const char* name, std::vector<std::string>& to,
                             const char* help) {
  return app.add_option(name, to, help)->delimiter(',')->allow_extra_args(false);
}

inline void add_common(CLI::App& app, Arguments& arguments) {
  app.add_flag("--json", arguments.json, "Print JSON, in base units");
  app.add_flag("--refresh", arguments.refresh, "Probe again, whatever the cache holds");
  app.add_option("--backends", arguments.backends, "Use only these backends")
      ->type_name("A,B")
      ->allow_extra_args(false);
  add_seconds(app, "--timeout", arguments.timeout, "How long a plugin may take to answer (30)");
}

inline void add_snapshot(CLI::App& app, Arguments& arguments) {
  const auto take = [&arguments](const std::string& path) {
    // Or a shell variable that is not set would pass this machine off as another.
    if (path.empty()) throw InputError("--snapshot needs a file");
    (arguments.snapshot.empty() ? arguments.snapshot : arguments.beside.emplace_back()) = path;
  };
  app.add_option_function<std::string>(
         "--snapshot", take,
         "Answer from this export, and not from this machine; - for standard input")
      ->type_name("FILE")
      ->trigger_on_parse();
}

inline void add_beside(CLI::App& app, Arguments& arguments) {
  app.add_option_function<std::string>(
         "--beside", [&arguments](const std::string& path) { arguments.beside.push_back(path); },
         "Also answer for this export's devices, named like cuda:0@FILE; so does a second "
         "--snapshot")
      ->type_name("FILE")
      ->trigger_on_parse();
}

inline void add_devices(CLI::App& app, Arguments& arguments) {
  app.add_option("device", arguments.devices, "Ids, such as cuda:0, or keys");
}

inline CLI::Option* add_one_device(CLI::App& app, Arguments& arguments) {
  return app.add_option_function<std::string>(
      "device", [&arguments](const std::string& name) { arguments.devices = {name}; },
      "An id such as cuda:0, a key, or auto for the best");
}

inline void add_budget(CLI::App& app, Arguments& arguments) {
  add_seconds(app, "--budget", arguments.budget,
              "The most time for measuring what is lacking (3; for a model, 60)");
  app.add_flag("--no-measure", arguments.no_measure, "Use only what is known already")
      ->excludes("--budget");
}

inline void add_shape(CLI::App& app, Arguments& arguments) {
  app.add_option("--shape", arguments.shape, "Such as 512x512x512; the operation has a default")
      ->type_name("SHAPE");
  app.add_option("--dtype", arguments.type, "Such as f32 or bf16")->type_name("TYPE");
  app.add_option("--with", arguments.with, "Attributes, such as kv_heads=8,keys=4096,causal")
      ->type_name("NAME=N,...")
      ->allow_extra_args(false);
  app.add_option("--implementation", arguments.implementation, "Only this implementation")
      ->type_name("NAME");
}

inline CLI::Option* add_case(CLI::App& app, Arguments& arguments) {
  add_shape(app, arguments);
  return app.add_option("--op", arguments.operation, "One of the operations that sonde ops lists")
      ->type_name("OP");
}

// A count of tokens may be typed as 32k, which is 32768.
inline CLI::Option* add_model(CLI::App& app, Arguments& arguments) {
  CLI::Option* model =
      app.add_option("--model", arguments.model, "A GGUF file, a config.json, or a model's folder")
          ->type_name("FILE");
  ModelUse& use = arguments.use;
  const auto add_tokens = [&](const char* name, std::uint64_t& to, const char* help) {
    const auto take = [&to, name](const std::string& typed) {
      try {
        to = parse_size(typed);
      } catch (const InputError&) {
        throw InputError(std::string(name) + " takes a count of tokens, such as 4096 or 32k");
      }
    };
    app.add_option_function<std::string>(name, take, help)->type_name("TOKENS")->needs(model);
  };
  add_tokens("--prompt", use.prompt, "The length of its prompt (512)");
  add_tokens("--generate", use.generate, "How many it then generates (128)");
  add_tokens("--context", use.context,
             "How many its cache has room for (4096, or more if it fits)");
  app.add_option("--batch", use.batch, "How many sequences it runs at once (1)")->needs(model);
  app.add_option("--threads", use.threads, "On the CPU; by default, one for each fast core")
      ->needs(model);
  app.add_option("--weights", use.weights, "Such as q4_k_m, in place of the file's own")
      ->type_name("TYPE")
      ->needs(model);
  app.add_option("--runtime", use.runtime, "The only runtime to time, such as ggml")
      ->type_name("NAME")
      ->needs(model);
  return model->excludes("--op", "--job", "--shape", "--dtype", "--with", "--implementation");
}

inline void list_options(CLI::App& app, Arguments& arguments) {
  app.add_flag("--physical", arguments.physical, "One row for each chip, with its routes");
  const auto take = [&arguments](std::vector<std::string> words) {
    arguments.reference = std::move(words);
  };
  app.add_option_function<std::vector<std::string>>(
         "--reference", take,
         "Chips that you do not have: all, or those with these words in their names")
      ->type_name("TEXT")
      ->expected(0, 16)
      ->excludes("--physical");
}

inline void show_options(CLI::App& app, Arguments& arguments) {
  add_devices(app, arguments);
  add_beside(app, arguments);
}

inline void bench_options(CLI::App& app, Arguments& arguments) {
  add_devices(app, arguments);
  add_list(app, "--only", arguments.only, "Only ceilings that match, such as 'compute.*'")
      ->type_name("GLOB");
  app.add_flag("--full", arguments.full, "Add more ceilings, and curves over size");
  add_seconds(app, "--sustained", arguments.sustained,
              "Then hold the load, and show any throttling");
  add_seconds(app, "--budget", arguments.budget, "The most time for each device");
  app.get_option("--sustained")->excludes("--budget");
}

inline void ops_options(CLI::App& app, Arguments& arguments) {
  add_devices(app, arguments);
  app.add_flag("--measure", arguments.measure, "Time and verify each");
  app.add_option("--dtype", arguments.type, "The operations that have this type, in it")
      ->type_name("TYPE");
  add_seconds(app, "--budget", arguments.budget, "The most time for each device's operations");
}

inline void compare_options(CLI::App& app, Arguments& arguments) {
  show_options(app, arguments);
  CLI::Option* operation = add_case(app, arguments);
  for (const char* name : {"--shape", "--dtype", "--with", "--implementation"})
    app.get_option(name)->needs(operation);
  app.add_option("--iterations", arguments.iterations, "In each launch; by default, sized by time")
      ->check(CLI::Range(1, 1 << 20))
      ->needs(operation);
}

inline void select_options(CLI::App& app, Arguments& arguments) {
  Constraints& constraints = arguments.constraints;
  add_list(app, "--op", arguments.operations, "Operations that the job runs")->type_name("OP");
  add_shape(app, arguments);
  app.add_option("--job", arguments.file, "A JSON file of operations, memory and transfers")
      ->type_name("FILE")
      ->excludes("--op");
  app.add_flag("--transfer", arguments.transfer, "Count moving the inputs in and the output back");
  app.add_option("--memory", arguments.memory, "That the job needs on each device, such as 8GiB")
      ->type_name("SIZE");
  add_share(app, "--headroom", constraints.headroom,
            "The share of free memory to leave, such as 0.1");
  app.add_flag("--split", constraints.split, "Spread the job's memory over the fastest devices");
  app.add_flag("--gpu", constraints.gpu_only, "Only real GPUs");
  add_list(app, "--prefer", constraints.prefer, "Devices, backends or kinds to take first")
      ->type_name("A,B");
  app.add_option("--count", constraints.count, "How many distinct physical devices")
      ->check(CLI::Range(1, 1 << 20));
  app.add_option("--rank", constraints.rank, "This process's number in its job")
      ->check(CLI::Range(0, 1 << 30));
  app.add_option("--host-operations", arguments.host_operations,
                 "What your own kernels run on a backend, in place of what Sonde's do")
      ->type_name("BACKEND=OP,OP")
      ->allow_extra_args(false);
  app.add_flag("--best-effort", constraints.best_effort,
               "Take the device that supports most of the operations");
  app.add_flag("--explain", arguments.explain, "Show the ranking and each rejection");
  app.add_option("--format", arguments.format, "How to name the devices")
      ->transform(one_of({"id", "torch", "env", "llama.cpp"}));
  add_model(app, arguments)
      ->excludes("--transfer", "--memory", "--split", "--prefer", "--count", "--rank",
                 "--host-operations", "--best-effort");
  add_budget(app, arguments);
}

inline void predict_options(CLI::App& app, Arguments& arguments) {
  show_options(app, arguments);
  add_case(app, arguments);
  app.add_option("--cases", arguments.file, "A file of cases, as JSON or CSV")
      ->type_name("FILE")
      ->excludes("--shape", "--dtype", "--with");
  app.add_option("--job", arguments.job, "A JSON file of operations, memory and transfers")
      ->type_name("FILE")
      ->excludes("--op", "--cases", "--shape", "--dtype", "--with");
  add_model(app, arguments)->excludes("--cases");
  add_budget(app, arguments);
}

inline void record_options(CLI::App& app, Arguments& arguments) {
  add_one_device(app, arguments)->required();
  app.add_option("file", arguments.file, "Timings, as JSON or CSV; - for standard input")
      ->required();
  app.add_option("--implementation", arguments.implementation, "Your name for what was timed")
      ->type_name("NAME")
      ->required();
}

inline void advise_options(CLI::App& app, Arguments& arguments) {
  add_one_device(app, arguments);
  add_budget(app, arguments);
}

inline void export_options(CLI::App& app, Arguments& arguments) {
  app.add_option("--format", arguments.export_format, "A snapshot (json), or for another program")
      ->transform(one_of(export_formats()));
  app.add_option("-o,--output", arguments.output, "The file to write")->type_name("FILE");
  app.add_flag("--anonymous", arguments.anonymous, "Also hide the host's name and the UUIDs");
}

inline void diff_options(CLI::App& app, Arguments& arguments) {
  app.add_option("file", arguments.files, "The earlier snapshot and the later one")
      ->expected(2)
      ->required();
}

inline void check_options(CLI::App& app, Arguments& arguments) {
  add_devices(app, arguments);
  app.add_option_function<std::string>(
         "--baseline", [&arguments](const std::string& path) { arguments.baseline = path; },
         "A snapshot of this node, or of one like it, when healthy")
      ->type_name("FILE");
  app.add_option("--gpus", arguments.gpus, "How many GPUs it must have")
      ->check(CLI::Range(0, 1 << 20));
  app.add_option("--min,--minimum", arguments.minimums,
                 "A figure to reach, such as memory.read=2.5TB/s")
      ->type_name("NAME=VALUE")
      ->allow_extra_args(false);
  add_share(app, "--tolerance", arguments.tolerance,
            "The share by which a figure may miss the baseline's (0.08; on a CPU, 0.1)");
  app.add_flag("--memory", arguments.tests_memory,
               "Also verify patterns over most of each card's free memory");
  add_seconds(app, "--budget", arguments.budget, "The most time for the whole check");
}

inline void fleet_options(CLI::App& app, Arguments& arguments) {
  app.add_option("file", arguments.files, "Snapshots, or folders of them")->required();
}

inline void cache_clear_options(CLI::App& app, Arguments& arguments) {
  app.add_flag("--recorded", arguments.recorded, "Drop recorded timings, flags and profiles too");
}

inline void plugin_new_options(CLI::App& app, Arguments& arguments) {
  app.add_option("name", arguments.file, "Of the backend, and of its folder")->required();
  app.add_option("--lang,--language", arguments.language, "The language (c)")
      ->transform(one_of({"c", "cpp"}));
}

inline void plugin_check_options(CLI::App& app, Arguments& arguments) {
  app.add_option("file", arguments.file, "The plugin's .so file")->required();
  add_list(app, "--only", arguments.only, "Run only the ceilings and operations that match")
      ->type_name("GLOB");
  app.add_flag("--full", arguments.full, "Also run the cases of bench --full");
}

struct CommandRow {
  const char* name;
  const char* help;
  Command run;
  void (*add_options)(CLI::App& app, Arguments& arguments) = nullptr;
  bool takes_snapshot = false;
  std::string_view parent = {};        // The command that it follows, as clear follows cache.
  const char* library_name = nullptr;  // Its name in C++, C and Python, which it also answers to.
};

// The first is the default.
inline constexpr CommandRow command_table[] = {
    {"list", "List the devices (the default)", list, list_options, true},
    {"show", "Show all that is known of devices", show, show_options, true},
    {"bench", "Measure ceilings", bench, bench_options},
    {"ops", "Show which device runs which operation", ops, ops_options, true, "", "support"},
    {"compare", "Compare devices, or time an operation on each", compare, compare_options, true},
    {"select", "Choose the devices for a job or a model", select, select_options, true},
    {"predict", "Say how fast a model, a job or a case will run", predict, predict_options, true},
    {"record", "Store your own timings", record, record_options},
    {"advise", "Say how to get more from a device", advise, advise_options, true},
    {"export", "Write this machine's devices and measurements", export_machine, export_options,
     true},
    {"diff", "Show what changed between two snapshots", diff, diff_options},
    {"check", "Measure, and say what falls short on this node", check, check_options},
    {"fleet", "Group many snapshots, and name the slow devices", fleet, fleet_options},
    {"status", "Show free memory, load, clocks and throttling", status, add_devices},
    {"doctor", "Say why a device is missing or slow, and what to do", doctor, nullptr, false, "",
     "diagnose"},
    {"cache", "Look at or clear the cache", cache_info},
    {"info", "Show where it is and how large", cache_info, nullptr, false, "cache"},
    {"clear", "Drop what can be probed or measured again", cache_clear, cache_clear_options, false,
     "cache"},
    {"plugin", "List, start or check plugins", plugin_list},
    {"list", "List the plugin files, and why any was refused", plugin_list, nullptr, false,
     "plugin"},
    {"new", "Write a new plugin's project", plugin_new, plugin_new_options, false, "plugin"},
    {"check", "Test a plugin against the contract", plugin_check, plugin_check_options, false,
     "plugin"},
};

}  // namespace sonde::cli
