/* A whole plugin: it lists the system's memory as a device, from /proc/meminfo. */
#include <sonde/keys.h>
#include <sonde/publish.h>
#include <stdio.h>

/* Reports the line of /proc/meminfo that has this label. */
static sonde_status report_line(const sonde_host* host, const sonde_report* report,
                                const char* label, const char* key) {
  FILE* file = fopen("/proc/meminfo", "r");
  if (file == NULL) {
    host->error(host->context, "/proc/meminfo cannot be read");
    return SONDE_ABSENT;
  }
  char name[64];
  long long kib = 0;
  while (fscanf(file, "%63s %lld%*[^\n]", name, &kib) == 2) {
    if (strcmp(name, label) == 0) report->integer(report->context, key, kib * 1024, SONDE_REPORTED);
  }
  fclose(file);
  return SONDE_OK;
}

/* The answer is cached until the next boot, or until memory is plugged in or removed. */
static sonde_status probe(const sonde_host* host, const sonde_report* report) {
  report->depends(report->context, SONDE_DEPENDS_FOLDER, "/sys/devices/system/memory");
  report->device(report->context, "system", 0);
  report->text(report->context, SONDE_KEY_NAME, "System memory", SONDE_REPORTED);
  report->text(report->context, SONDE_KEY_KIND, "accelerator", SONDE_REPORTED);
  return report_line(host, report, "MemTotal:", SONDE_KEY_MEMORY_TOTAL);
}

/* Never cached. */
static sonde_status status(const sonde_host* host, const char* key, const sonde_report* report) {
  (void)key;
  return report_line(host, report, "MemAvailable:", SONDE_KEY_MEMORY_FREE);
}

sonde_status sonde_plugin_entry(const sonde_host* host, sonde_plugin* plugin) {
  static const sonde_plugin table = {
      .name = "meminfo", .version = "1.0", .probe = probe, .status = status};
  return sonde_publish(host, plugin, &table);
}
