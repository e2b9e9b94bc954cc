/* The @NAME@ backend. As written, it lists one device that stands for yours. */
#include <sonde/keys.h>
#include <sonde/publish.h>

static sonde_status probe(const sonde_host* host, const sonde_report* report) {
  void* context = report->context;
  (void)host;

  /* The answer is cached until something that is named here changes. With no driver, call
   * host->error with the reason and return SONDE_ABSENT. */
  report->depends(context, SONDE_DEPENDS_FILE, "/dev/@NAME@0");

  /* The key stays the same across boots: use a UUID, a serial number or a bus address. */
  report->device(context, "example-0", 0);
  report->text(context, SONDE_KEY_NAME, "Example @NAME@ device", SONDE_REPORTED);
  report->text(context, SONDE_KEY_KIND, "accelerator", SONDE_REPORTED);
  report->text(context, SONDE_KEY_TYPE "f32", "native", SONDE_REPORTED);
  return SONDE_OK;
}

sonde_status sonde_plugin_entry(const sonde_host* host, sonde_plugin* plugin) {
  static const sonde_plugin table = {.name = "@NAME@", .version = "0.1.0", .probe = probe};
  return sonde_publish(host, plugin, &table);
}
