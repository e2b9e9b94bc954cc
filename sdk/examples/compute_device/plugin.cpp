// A plugin that implements ComputeDevice, and so gets every portable ceiling and operation.
// Its "driver" is the kernels' C++ build on one thread. Put your API's calls in its place.
#include <chrono>
#include <cstring>
#include <sonde/kit/host.hpp>

namespace {

using namespace sonde::kit;
using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

struct Memory : Buffer {
  std::vector<std::byte> bytes;
};

struct Program : Kernel {
  const KernelInfo* info = nullptr;
};

std::byte* address_of(Buffer& buffer) { return static_cast<Memory&>(buffer).bytes.data(); }

class Emulator : public ComputeDevice {
 public:
  Traits traits() const override {
    return {.features = needs_f64 | needs_i64,
            .resident_threads = 256,
            .max_buffer_bytes = 16 << 20,
            .runs_on_cpu = true};
  }

  std::unique_ptr<Buffer> allocate(std::uint64_t bytes) override {
    auto memory = std::make_unique<Memory>();
    memory->bytes.resize(bytes);
    return memory;
  }
  std::unique_ptr<Buffer> allocate_pinned(std::uint64_t bytes, Direction /*direction*/) override {
    return allocate(bytes);
  }

  void write(Buffer& to, std::uint64_t offset, std::span<const std::byte> data) override {
    std::memcpy(address_of(to) + offset, data.data(), data.size());
  }
  void read(Buffer& from, std::uint64_t offset, std::span<std::byte> data) override {
    std::memcpy(data.data(), address_of(from) + offset, data.size());
  }
  double copy(Buffer& from, Buffer& to, std::uint64_t bytes, std::uint32_t repeats) override {
    const auto start = Clock::now();
    while (repeats-- > 0) read(from, 0, {address_of(to), bytes});
    return Seconds(Clock::now() - start).count();
  }

  // A real plugin finds its compiled form here: see sonde_embed_spirv() and find_embedded().
  std::unique_ptr<Kernel> load(const std::string& name) override {
    auto program = std::make_unique<Program>();
    program->info = find_kernel(name);
    if (program->info == nullptr)
      throw sonde::PluginError(SONDE_UNSUPPORTED, "no kernel is " + name);
    return program;
  }

  double run(std::span<const Dispatch> dispatches) override {
    const auto start = Clock::now();
    for (const auto& [kernel, buffers, parameters] : dispatches) {
      std::array<void*, 8> bound{};
      for (std::size_t i = 0; i < buffers.size(); ++i) bound[i] = address_of(*buffers[i]);
      run_on_host(*static_cast<const Program*>(kernel)->info, bound.data(), parameters, 0,
                  parameters.back());
    }
    return Seconds(Clock::now() - start).count();
  }
};

class EmulatorPlugin : public sonde::plugin::Plugin {
 public:
  void probe(sonde::plugin::Report& report) override {
    report.device("only");
    report.set(SONDE_KEY_NAME, "Portable kernels on one thread");
    report.set(SONDE_KEY_KIND, "virtual");
    report.set(SONDE_KEY_SOFTWARE, true);
    for (const std::string type : {"f64", "f32", "i32", "u32", "i64", "u64"})
      report.set(SONDE_KEY_TYPE + type, "native");
  }

  std::unique_ptr<sonde::plugin::Device> open(
      const sonde::plugin::DeviceOptions& options) override {
    if (options.key != "only")
      throw sonde::PluginError(SONDE_ABSENT, "no device is " + options.key);
    return make_device(std::make_unique<Emulator>(), options);
  }
};

}  // namespace

SONDE_PLUGIN(EmulatorPlugin, "emulator", "1.0")
