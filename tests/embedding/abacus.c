/* A second plugin to link beside the CPU's. */
#include <sonde/plugin.h>

static sonde_status probe(const sonde_host* host, const sonde_report* report) {
  (void)host;
  report->device(report->context, "beads", 0);
  return SONDE_OK;
}

sonde_status sonde_plugin_entry(const sonde_host* host, sonde_plugin* plugin) {
  plugin->abi_major = SONDE_ABI_MAJOR;
  plugin->abi_minor = SONDE_ABI_MINOR;
  if (host->abi_major != SONDE_ABI_MAJOR) return SONDE_WRONG_ABI;
  plugin->name = "abacus";
  plugin->version = "1";
  plugin->probe = probe;
  return SONDE_OK;
}
