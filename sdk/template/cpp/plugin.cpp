// The @NAME@ backend. As written, it lists one device that stands for yours.
#include <sonde/plugin.hpp>

namespace {

// To be measured, also override `open`: the SDK's examples show two ways.
class Backend : public sonde::plugin::Plugin {
 public:
  void probe(sonde::plugin::Report& report) override {
    // The answer is cached until something that is named here changes. With no driver, throw
    // sonde::PluginError(SONDE_ABSENT, reason).
    report.depends_on_file("/dev/@NAME@0");

    // The key stays the same across boots: use a UUID, a serial number or a bus address.
    report.device("example-0", 0);
    report.set(SONDE_KEY_NAME, "Example @NAME@ device");
    report.set(SONDE_KEY_KIND, "accelerator");
    report.set(SONDE_KEY_TYPE "f32", "native");
  }
};

}  // namespace

SONDE_PLUGIN(Backend, "@NAME@", "0.1.0")
