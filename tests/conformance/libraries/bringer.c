/* Its device's ordinal comes from the libraries that it brings. */
#include <sonde/publish.h>

int outer_number(void);

static sonde_status probe(const sonde_host* host, const sonde_report* report) {
  (void)host;
  report->device(report->context, "only", outer_number());
  return SONDE_OK;
}

sonde_status sonde_plugin_entry(const sonde_host* host, sonde_plugin* plugin) {
  static const sonde_plugin table = {.name = "bringer", .version = "1", .probe = probe};
  return sonde_publish(host, plugin, &table);
}
