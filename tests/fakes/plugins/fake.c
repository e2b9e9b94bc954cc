/* A plugin that does what a script says: tests/support/fake_plugin.hpp has the language.
 * Its clock is virtual, and outputs are worked out as they are read, so any size is cheap. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <sonde/publish.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FOR_EACH_LINE for (const struct line* line = lines; line < lines + line_count; ++line)

/* ---- The script ---- */

enum { most_lines = 1024, most_words = 6 };

struct line {
  const char* device; /* The key of the device that it follows, or null. */
  int live;
  const char* word[most_words]; /* Missing ones are empty. */
  const char* from[most_words]; /* The rest of the line, from that word on. */
};

static struct line lines[most_lines];
static int line_count;
static char own_path[4096];

static int is(const char* one, const char* other) { return strcmp(one, other) == 0; }
static int starts(const char* text, const char* prefix) { return strstr(text, prefix) == text; }
static double number(const char* text) { return strtod(text, NULL); }

static const char* beside(const char* suffix) {
  static char path[sizeof own_path + 16];
  snprintf(path, sizeof path, "%s%s", own_path, suffix);
  return path;
}

/* Text lasts until the script is read again. */
static char arena[1 << 20];
static size_t arena_used;

static const char* unescaped(const char* text, size_t size) {
  const char* start = arena + arena_used;
  if (arena_used + size >= sizeof arena) abort();
  for (const char* end = text + size; text < end; ++text) {
    unsigned code = (unsigned char)*text;
    if (sscanf(text, "\\x%2x", &code) == 1) text += 3;
    arena[arena_used++] = (char)code;
  }
  arena[arena_used++] = '\0';
  return start;
}

static int holds(const char* condition) {
  char name[256] = "";
  if (condition[0] == '/') return access(condition, F_OK) == 0;
  sscanf(condition, "%255[^=]", name);
  return getenv(name) != NULL && is(getenv(name), condition + strlen(name) + 1);
}

static void read_lines(const char* suffix, int live) {
  FILE* file = fopen(beside(suffix), "re");
  const char* device = NULL;
  int wanted = 1;
  for (char text[8192]; file != NULL && fgets(text, sizeof text, file) != NULL;) {
    struct line line = {device, live, {0}, {0}};
    const char* at = text;
    for (int i = 0; i < most_words; ++i) {
      at += strspn(at, " \n");
      line.from[i] = unescaped(at, strcspn(at, "\n"));
      line.word[i] = unescaped(at, strcspn(at, " \n"));
      at += strcspn(at, " \n");
    }
    if (is(line.word[0], "when") || is(line.word[0], "always")) {
      wanted = is(line.word[0], "always") || holds(line.from[1]);
      device = NULL;
    } else if (wanted && line_count < most_lines) {
      if (is(line.word[0], "device")) device = line.device = line.word[1];
      lines[line_count++] = line;
    }
  }
  if (file != NULL) fclose(file);
}

/* What concerns the whole plugin is asked with an empty key, and may stand anywhere. */
static int concerns(const struct line* line, const char* verb, const char* key) {
  return is(line->word[0], verb) && (line->device == NULL || is(key, "") || is(line->device, key));
}

static const char* setting(const char* verb, const char* key, const char* otherwise) {
  FOR_EACH_LINE {
    if (concerns(line, verb, key)) otherwise = line->word[1];
  }
  return otherwise;
}

/* ---- Misbehaving ---- */

static int breaks(const char* rule) {
  FOR_EACH_LINE {
    if (is(line->word[0], "break") && is(line->word[1], rule)) return 1;
  }
  return 0;
}

/* The text, or for "$pid" one that differs in each process. */
static const char* expanded(const char* text) {
  static char process[16];
  snprintf(process, sizeof process, "%d", (int)getpid());
  return is(text, "$pid") ? process : text;
}

static void* linger(void* unused) {
  for (;;) pause();
  return unused;
}

static void on_signal(int signal_number) { (void)signal_number; }

static void write_much(int descriptor, const char* text, size_t bytes) {
  for (size_t done = 0; done < bytes; done += strlen(text)) {
    if (write(descriptor, text, strlen(text)) < 0) return;
  }
}

static void note(const char* stage, const char* detail) {
  FILE* log = fopen(beside(".log"), "ae");
  if (log == NULL) return;
  fprintf(log, "%s %d %s\n", stage, (int)getpid(), detail);
  fclose(log);
}

static void take_over_process(void) {
  pthread_t thread;
  signal(SIGSEGV, on_signal);
  signal(SIGFPE, on_signal);
  signal(SIGPIPE, on_signal);
  pthread_create(&thread, NULL, linger, NULL);
  atexit(abort);
}

static void throw_from_cxx(const char* reason) {
  void (*throw_error)(const char*) = NULL;
  *(void**)&throw_error = dlsym(RTLD_DEFAULT, "_ZSt21__throw_runtime_errorPKc");
  throw_error(reason);
}

static sonde_status act(const sonde_host* host, const struct line* line) {
  const char* action = line->word[2];
  char block[4096] = "";
  memset(block, 'x', sizeof block - 1);
  if (is(action, "crash")) signal(SIGSEGV, SIG_DFL), raise(SIGSEGV);
  if (is(action, "abort")) abort();
  if (is(action, "exit")) exit(atoi(line->word[3]));
  if (is(action, "throw")) throw_from_cxx(line->from[3]);
  if (is(action, "hang")) signal(SIGTERM, SIG_IGN), linger(NULL);
  if (is(action, "sleep")) usleep((useconds_t)(1e6 * number(line->word[3])));
  if (is(action, "load") && dlopen(line->from[3], RTLD_NOW) == NULL) abort();
  if (is(action, "print")) fprintf(stderr, "%s\n", line->from[3]);
  if (is(action, "chatter")) write_much(1, block, 1 << 20), write_much(2, block, 1 << 20);
  if (is(action, "garble")) write_much(3, line->from[3], 1), write_much(3, "\n", 1);
  if (is(action, "flood")) write_much(3, block, 32 << 20);
  if (is(action, "take_over")) take_over_process();
  if (is(action, "fork") && fork() == 0) note("forked", ""), linger(NULL);
  if (is(action, "problem"))
    host->problem(host->context, atoi(line->word[3]), line->word[4], line->from[5]);
  if (!is(action, "return")) return SONDE_OK;
  if (host != NULL && line->word[4][0] != '\0') host->error(host->context, line->from[4]);
  return atoi(line->word[3]);
}

/* Logs the call, and does what the script says of it. `name` and `other` narrow the stage. */
static sonde_status reach(const sonde_host* host, const char* stage, const char* key,
                          const char* name, const char* other) {
  if (!is(stage, "run")) note(stage, name[0] != '\0' ? name : key);
  FOR_EACH_LINE {
    if (!concerns(line, "on", key) || !starts(line->word[1], stage)) continue;
    const char* only = line->word[1] + strlen(stage);
    if (*only != '\0' && (*only != ':' || !(is(only + 1, name) || is(only + 1, other)))) continue;
    const sonde_status status = act(host, line);
    if (status != SONDE_OK) return status;
  }
  return SONDE_OK;
}

static void read_script(void) {
  line_count = 0;
  arena_used = 0;
  read_lines(".script", 0);
  read_lines(".live", 1);
}

__attribute__((constructor)) static void load(void) {
  Dl_info self;
  dladdr(own_path, &self);
  snprintf(own_path, sizeof own_path, "%s", self.dli_fname);
  read_script();
  reach(NULL, "load", "", "", "");
}

/* ---- Probing ---- */

static void report_property(const sonde_report* report, const struct line* line, int first) {
  const char* const* word = line->word + first;
  const int source = atoi(word[3]);
  void* context = report->context;
  if (is(word[0], "text"))
    report->text(context, word[1], expanded(line->from[first + 2]), SONDE_REPORTED);
  if (is(word[0], "flag")) report->flag(context, word[1], !is(word[2], "0"), source);
  if (is(word[0], "int")) report->integer(context, word[1], atoll(word[2]), source);
  if (is(word[0], "real")) report->real(context, word[1], number(word[2]), source);
}

static sonde_status parts(const sonde_host* host, const sonde_report* report) {
  report->depends(report->context, SONDE_DEPENDS_FILE, beside(".script"));
  FOR_EACH_LINE {
    if (!is(line->word[0], "part")) continue;
    char variable[256];
    const char* environment = variable;
    snprintf(variable, sizeof variable, "PART=%s", line->word[1]);
    report->part(report->context, line->word[1], &environment, 1);
  }
  return reach(host, "parts", "", "", "");
}

static sonde_status probe(const sonde_host* host, const sonde_report* report) {
  FOR_EACH_LINE {
    const char* const* word = line->word;
    if (is(word[0], "file")) report->depends(report->context, SONDE_DEPENDS_FILE, line->from[1]);
    if (is(word[0], "folder"))
      report->depends(report->context, SONDE_DEPENDS_FOLDER, line->from[1]);
    if (is(word[0], "variable")) report->depends(report->context, SONDE_DEPENDS_VARIABLE, word[1]);
  }
  if (breaks("report_size") && report->struct_size != sizeof *report) return SONDE_FAILED;
  sonde_status status = reach(host, "probe", "", "", "");
  FOR_EACH_LINE {
    const char* const* word = line->word;
    if (line->live || status != SONDE_OK) break;
    if (is(word[0], "device")) {
      report->device(report->context, expanded(word[1]), word[2][0] != '\0' ? atoi(word[2]) : -1);
      report->text(report->context, "device.name", word[1], SONDE_REPORTED);
      status = reach(host, "describe", word[1], "", "");
    }
    if (is(word[0], "problem")) report->problem(report->context, line->from[1]);
    report_property(report, line, 0);
  }
  return status;
}

static sonde_status status(const sonde_host* host, const char* key, const sonde_report* report) {
  FOR_EACH_LINE {
    if (concerns(line, "status", key)) report_property(report, line, 1);
  }
  return reach(host, "status", key, "", "");
}

/* ---- Benchmarking ---- */

struct format {
  const char* name;
  int bytes;
  int mantissa_bits;
};
static const struct format formats[] = {
    {"f32", 4, 23}, {"f64", 8, 52}, {"f16", 2, 10}, {"bf16", 2, 7}};

struct sonde_device {
  char key[512];
};

struct sonde_bench {
  const char* key;
  const struct line* offer;
  const char* operation;
  const struct format* format;
  uint64_t shape[3];
  uint64_t passes, reverse; /* Of a sweep. */
  uint32_t seed;
  double seconds; /* Of one iteration. */
  uint32_t iterations;
  uint32_t runs;
};

static const char* implementation_of(const struct line* offer) {
  return offer->word[3][0] != '\0' ? offer->word[3] : "fake";
}

static const char* workload_for(const struct line* offer) {
  const char* name = offer->word[1];
  if (is(offer->word[0], "matmul")) return "matmul";
  if (is(offer->word[0], "sweep")) return "sweep";
  if (starts(name, "compute.") || starts(name, "matrix.")) return "fma_chain";
  if (starts(name, "memory.") || starts(name, "cache.") || starts(name, "transfer."))
    return "stream_copy";
  if (is(name, "memory_test")) return "memory_test";
  return is(name, "launch.latency") ? "launch" : "own_work";
}

static int is_offer(const struct line* line, const char* key) {
  return concerns(line, "ceiling", key) || concerns(line, "matmul", key) ||
         concerns(line, "sweep", key);
}

static sonde_status refuse(const sonde_host* host, sonde_status result, const char* reason) {
  host->error(host->context, reason);
  return result;
}

static sonde_status open_device(const sonde_host* host, const sonde_device_options* options,
                                sonde_device** device) {
  static sonde_device the_device;
  char memory[32];
  int known = breaks("unknown_device");
  FOR_EACH_LINE { known = known || (line->device != NULL && is(line->device, options->key)); }
  if (!known) return refuse(host, SONDE_ABSENT, "no such device");
  snprintf(the_device.key, sizeof the_device.key, "%s", options->key);
  snprintf(memory, sizeof memory, "%llu", (unsigned long long)options->memory_bytes);
  note("memory", memory);
  const sonde_status result = reach(host, "open_device", options->key, "", "");
  if (result == SONDE_OK) *device = &the_device;
  return result;
}

static void close_device(sonde_device* device) { reach(NULL, "close_device", device->key, "", ""); }

static sonde_status list_cases(const sonde_host* host, sonde_device* device,
                               const sonde_case_list* list) {
  FOR_EACH_LINE {
    if (!is_offer(line, device->key) || is(line->word[1], "memory_test")) continue;
    const char* workload = workload_for(line);
    /* An iteration takes a few tenths of a millisecond, unless the device is very slow. */
    const uint64_t shape[] = {1 + (uint64_t)fmin(number(line->word[2]) * 5e-5, 1e15), 1, 1};
    sonde_case offer = {sizeof offer,
                        (uint32_t)atoi(line->word[4]),
                        line->word[1],
                        workload,
                        "u32",
                        implementation_of(line),
                        shape,
                        1,
                        0,
                        NULL,
                        0};
    if (is(workload, "fma_chain")) offer.type = "f32", offer.rank = 3;
    if (!is(line->word[0], "ceiling"))
      offer.type = line->word[1], offer.ceiling = NULL, offer.rank = 0;
    if (breaks("case_size")) offer.struct_size = 0;
    if (breaks("shape")) offer.rank = 2;
    list->add(list->context, &offer);
  }
  return reach(host, "list_cases", device->key, "", "");
}

static double seconds_of(const sonde_bench* bench) {
  const double figure = number(bench->offer->word[2]);
  const double size = (double)bench->shape[0];
  if (is(bench->operation, "launch")) return figure;
  if (is(bench->operation, "fma_chain")) return 2 * size / figure;
  if (is(bench->operation, "stream_copy")) return 8 * size / figure;
  /* Small sweeps stay in a cache, where they are up to ten times as fast. */
  if (is(bench->operation, "sweep"))
    return 1e-7 + size * (double)bench->passes * (bench->reverse ? 3 : 1) * (size + 300) /
                      (size + 3000) / figure;
  if (!is(bench->operation, "matmul")) return size / figure;
  return number(setting("overhead", bench->key, "0")) +
         2 * size * (double)bench->shape[1] * (double)bench->shape[2] / figure;
}

static sonde_status open_case(const sonde_host* host, sonde_device* device,
                              const sonde_case* wanted, sonde_own_case* own, sonde_bench** bench) {
  static sonde_bench the_bench;
  const char* name = wanted->ceiling != NULL ? wanted->ceiling : wanted->type;
  if (is(wanted->operation, "memory_test")) name = wanted->operation;
  the_bench = (sonde_bench){.key = device->key, .format = formats, .seed = wanted->seed};
  FOR_EACH_LINE {
    if (is_offer(line, device->key) && is(line->word[1], name) &&
        is(implementation_of(line), wanted->implementation))
      the_bench.offer = line;
  }
  if (the_bench.offer == NULL) return refuse(host, SONDE_UNSUPPORTED, "no such case");
  if (!breaks("unknown_case") && (!is(wanted->operation, workload_for(the_bench.offer)) ||
                                  strlen(wanted->type) > strlen("bf16")))
    return refuse(host, SONDE_UNSUPPORTED, "no such operation or type");
  if (breaks("own_size")) own[1].work = 1;
  for (size_t i = 0; i < sizeof formats / sizeof *formats; ++i) {
    if (is(formats[i].name, wanted->type)) the_bench.format = &formats[i];
  }
  memcpy(the_bench.shape, wanted->shape, wanted->rank * sizeof *wanted->shape);
  the_bench.operation = workload_for(the_bench.offer);
  for (uint64_t i = 0; i < wanted->attribute_count; ++i) {
    if (is(wanted->attributes[i].name, "passes")) the_bench.passes = wanted->attributes[i].value;
    if (is(wanted->attributes[i].name, "reverse")) the_bench.reverse = wanted->attributes[i].value;
  }
  the_bench.seconds = seconds_of(&the_bench);
  own->unit = SONDE_UNIT_OPERATIONS;
  own->work = (double)the_bench.shape[0];
  static int opened;
  if (opened++ > 0) {
    the_bench.seconds /= number(setting("tired", device->key, "1"));
    if (setting("exhausted", device->key, NULL) != NULL && opened > 2) abort();
  }
  *bench = &the_bench;
  return reach(host, "open", device->key, name, wanted->implementation);
}

static sonde_status run(const sonde_host* host, sonde_bench* bench, uint32_t iterations,
                        double* seconds) {
  const double jitter = number(setting("jitter", bench->key, "0"));
  const char* timer = setting("timer", bench->key, NULL);
  *seconds = iterations * bench->seconds * (1 + jitter * (double)(bench->runs++ % 3));
  if (*seconds > number(setting("watchdog", bench->key, "inf"))) {
    host->error(host->context, "device lost");
    return SONDE_FAILED;
  }
  if (timer != NULL) *seconds = number(timer);
  bench->iterations = (uint32_t)fmin(iterations, number(setting("loop_limit", bench->key, "inf")));
  return reach(host, "run", bench->key, bench->offer->word[1], implementation_of(bench->offer));
}

static int is_wrong(const sonde_bench* bench) {
  const char* wrong = setting("wrong", bench->key, "none");
  return is(wrong, "") || is(wrong, bench->offer->word[1]) ||
         (is(wrong, "reverse") && bench->reverse) || is(wrong, implementation_of(bench->offer));
}

/* An input lies between -1 and 1, in steps of 2^-23 or more. */
static int32_t input_steps(const sonde_bench* bench, uint32_t buffer, uint32_t index) {
  const int bits = bench->format->mantissa_bits + 1 < 24 ? bench->format->mantissa_bits + 1 : 24;
  return (int32_t)(sonde_input_word(bench->seed, buffer, index) & (~0U << (32 - bits))) >> 8;
}

/* A calibration reads billions of these products. As integers, they are summed in vectors. */
static double dot(const sonde_bench* bench, uint32_t a_first, uint32_t b_first, uint32_t depth) {
  int64_t sum = 0;
  for (uint32_t k = 0; k < depth; ++k)
    sum += (int64_t)input_steps(bench, 0, a_first + k) * input_steps(bench, 1, b_first + k);
  return (double)sum * 0x1p-46;
}

static uint64_t encoded(const struct format* format, double value) {
  const int sign_bit = 8 * format->bytes - 1;
  const int bias = (1 << (sign_bit - format->mantissa_bits - 1)) - 1;
  const int exponent = (int)fmax(logb(value), 1 - bias);
  return ((uint64_t)(value < 0) << sign_bit) +
         ((uint64_t)(exponent + bias - 1) << format->mantissa_bits) +
         (uint64_t)llrint(ldexp(fabs(value), format->mantissa_bits - exponent));
}

static uint64_t output_element(const sonde_bench* bench, uint64_t index) {
  const uint32_t lane = (uint32_t)index;
  if (is_wrong(bench)) return 0;
  if (is(bench->operation, "launch")) return bench->iterations;
  if (is(bench->operation, "stream_copy"))
    return sonde_input_word(bench->seed, 0, lane) + bench->iterations;
  if (is(bench->operation, "fma_chain")) {
    const float addend = -(float)(1888 + (sonde_input_word(bench->seed, 1, lane) >> 25)) / 1024;
    float x = (float)input_steps(bench, 0, lane) * 0x1p-23F;
    for (uint32_t step = 0; step < bench->iterations; ++step) x = fmaf(x, x, addend);
    return encoded(bench->format, x);
  }
  const uint64_t columns = bench->shape[1];
  const uint64_t depth = bench->shape[2];
  return encoded(bench->format, dot(bench, (uint32_t)(index / columns * depth),
                                    (uint32_t)(index % columns * depth), (uint32_t)depth));
}

static sonde_status read_output(const sonde_host* host, sonde_bench* bench, uint64_t offset,
                                void* data, uint64_t bytes) {
  const uint64_t size = (uint64_t)bench->format->bytes;
  uint64_t element = 0;
  (void)host;
  for (uint64_t at = offset; at < offset + bytes; ++at) {
    if (at == offset || at % size == 0) element = output_element(bench, at / size);
    ((unsigned char*)data)[at - offset] = (unsigned char)(element >> (at % size * 8));
  }
  return SONDE_OK;
}

static sonde_status check(const sonde_host* host, sonde_bench* bench) {
  if (!is_wrong(bench)) return SONDE_OK;
  host->error(host->context, "its own check failed");
  return SONDE_FAILED;
}

static void close_case(sonde_bench* bench) { note("close", bench->offer->word[1]); }

sonde_status sonde_plugin_entry(const sonde_host* host, sonde_plugin* plugin) {
  static char name[256];
  static char version[256];
  read_script();
  sscanf(strrchr(own_path, '/') + 1, "%255[^.]", name);
  const char* other_name = setting("name", "", NULL);
  if (other_name != NULL) snprintf(name, sizeof name, "%s", other_name);
  snprintf(version, sizeof version, "%s", setting("version", "", "1"));
  sonde_plugin table = {.name = name, .version = version, .probe = probe, .parts = parts};
  if (setting("probe_only", "", NULL) == NULL) {
    table.status = status;
    table.open_device = open_device;
    table.close_device = close_device;
    table.list_cases = list_cases;
    table.open = open_case;
    table.run = breaks("no_run") ? NULL : run;
    table.read = read_output;
    table.check = check;
    table.close = close_case;
  }
  const sonde_status published = sonde_publish(host, plugin, &table);
  plugin->abi_major = (uint16_t)atoi(setting("abi", "", "1"));
  if (breaks("table_end")) plugin->close = close_case;
  if (breaks("table_size")) plugin->struct_size = sizeof table;
  if (breaks("major") && published != SONDE_OK) return SONDE_OK;
  if (breaks("minor") && host->abi_minor != SONDE_ABI_MINOR) return SONDE_WRONG_ABI;
  if (plugin->abi_major != host->abi_major) return SONDE_WRONG_ABI;
  return reach(host, "entry", "", "", "");
}
