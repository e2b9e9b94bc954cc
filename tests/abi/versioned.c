/* A plugin that uses every struct, built against headers of other versions. Its clock is virtual.
 * The pretended later header gives each struct a last field named `later`. */
#include <sonde/plugin.h>
#include <string.h>

struct sonde_device {
  int unused;
};
struct sonde_bench {
  uint32_t iterations;
};

static sonde_status refuse(const sonde_host* host, sonde_status status) {
  host->error(host->context, "it is unknown");
  return status;
}

static sonde_status probe(const sonde_host* host, const sonde_report* report) {
  (void)host;
  report->device(report->context, "only", 3);
  report->text(report->context, "device.name", "Versioned", SONDE_REPORTED);
  report->flag(report->context, "versioned.flag", 1, SONDE_REPORTED);
  report->real(report->context, "versioned.real", 0.5, SONDE_DERIVED);
  report->integer(report->context, "versioned.table_bytes", sizeof(sonde_plugin), SONDE_REPORTED);
  return SONDE_OK;
}

static sonde_status open_device(const sonde_host* host, const sonde_device_options* options,
                                sonde_device** device) {
  static sonde_device the_device;
  *device = &the_device;
  return strcmp(options->key, "only") == 0 ? SONDE_OK : refuse(host, SONDE_ABSENT);
}

static sonde_status list_cases(const sonde_host* host, sonde_device* device,
                               const sonde_case_list* list) {
  sonde_case offer;
  (void)host, (void)device;
  memset(&offer, 0xFF, sizeof offer);
  offer.struct_size = sizeof offer;
  offer.flags = SONDE_ABI_MINOR > 0 ? 1U << 30 : 0;
  offer.ceiling = "versioned.rate";
  offer.operation = "count";
  offer.type = "u32";
  offer.implementation = "virtual";
  offer.shape = NULL;
  offer.rank = 0;
  list->add(list->context, &offer);
  return SONDE_OK;
}

static sonde_status open_case(const sonde_host* host, sonde_device* device,
                              const sonde_case* wanted, sonde_own_case* own, sonde_bench** bench) {
  static sonde_bench the_bench;
  (void)device;
  if (strcmp(wanted->operation, "count") != 0 || strcmp(wanted->type, "u32") != 0)
    return refuse(host, SONDE_UNSUPPORTED);
  own->unit = SONDE_UNIT_BYTES;
  own->work = 1000;
#if SONDE_ABI_MINOR > 0
  if (SONDE_HAS_FIELD(sonde_own_case, own, later)) own->later = 1;
#endif
  *bench = &the_bench;
  return SONDE_OK;
}

static sonde_status run(const sonde_host* host, sonde_bench* bench, uint32_t iterations,
                        double* seconds) {
  (void)host;
  bench->iterations = iterations;
  *seconds = iterations * 1e-3;
  return SONDE_OK;
}

static sonde_status check(const sonde_host* host, sonde_bench* bench) {
  return bench->iterations > 0 ? SONDE_OK : refuse(host, SONDE_FAILED);
}

static void close_case(sonde_bench* bench) { bench->iterations = 0; }
static void close_device(sonde_device* device) { (void)device; }

sonde_status sonde_plugin_entry(const sonde_host* host, sonde_plugin* plugin) {
  const sonde_plugin table = {.struct_size = plugin->struct_size,
                              .abi_major = SONDE_ABI_MAJOR,
                              .abi_minor = SONDE_ABI_MINOR,
                              .name = "versioned",
                              .version = "1",
                              .probe = probe,
                              .open_device = open_device,
                              .close_device = close_device,
                              .list_cases = list_cases,
                              .open = open_case,
                              .run = run,
                              .check = check,
                              .close = close_case};
  memcpy(plugin, &table, table.struct_size < sizeof table ? table.struct_size : sizeof table);
  return host->abi_major == SONDE_ABI_MAJOR ? SONDE_OK : SONDE_WRONG_ABI;
}
