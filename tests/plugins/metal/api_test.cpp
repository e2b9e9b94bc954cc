// The plugin's parts, in this process.
#include <chrono>
#include <cstdlib>
#include <numeric>
#include <random>

#include "fakes/metal/encoding.hpp"
#include "fixture.hpp"
#include "metal/compute_device.hpp"
#include "metal/pipeline.hpp"
#include "metal/queue.hpp"

namespace sonde::metal {
namespace {

template <class Result, class... Arguments>
void expect_declared_alike(const Message<Result(Arguments...)>& message) {
  const std::string sent = fake_metal::encoding_of_method<Result, Arguments...>();
  EXPECT_THAT(fake_metal::encodings_for(message.selector), testing::ElementsAre(sent))
      << message.selector;
}

TEST(MetalMessages, EachHasTheTypeOfItsMethod) {
#define SONDE_MESSAGE(name, ...) expect_declared_alike(send::name);
#include "metal/messages.inc"
#undef SONDE_MESSAGE
}

class MetalApi : public test::Metal {
 protected:
  Gpu gpu_from(const std::string& description) {
    setenv("FAKE_METAL", test::use_fake_metal(sandbox, test::macos() + description).c_str(), 1);
    return std::move(list_gpus().at(0));
  }
};

TEST_F(MetalApi, CopiesOfAnySizeReachPrivateMemoryAndComeBack) {
  const Pool pool;
  const auto device = open_compute_device(gpu_from(test::radeon_pro_5500m + test::small_metal_gpu));
  constexpr std::size_t words = 1 << 20;
  const auto buffer = device->allocate(4 * words);
  std::vector<std::uint32_t> model(words);
  std::mt19937 random(8);

  for (int turn = 0; turn < 8; ++turn) {
    const std::size_t first = random() % words;
    const auto part = std::span(model).subspan(first, 1 + random() % (words - first));
    std::iota(part.begin(), part.end(), random());
    device->write(*buffer, 4 * first, std::as_bytes(part));
  }
  std::vector<std::uint32_t> back(words - 3);
  device->read(*buffer, 12, std::as_writable_bytes(std::span(back)));

  EXPECT_TRUE(std::equal(back.begin(), back.end(), model.begin() + 3));
}

TEST_F(MetalApi, ACopyLargerThanTheStagingBufferGoesInParts) {
  const Pool pool;
  const auto device = open_compute_device(gpu_from(test::radeon_pro_5500m));
  std::vector<std::uint32_t> words((4 << 20) + 5);
  std::iota(words.begin(), words.end(), 7);
  const auto buffer = device->allocate(4 * words.size() + 8);
  std::vector<std::uint32_t> back(words.size());

  device->write(*buffer, 8, std::as_bytes(std::span(words)));
  device->read(*buffer, 8, std::as_writable_bytes(std::span(back)));

  EXPECT_TRUE(back == words);
}

TEST_F(MetalApi, AnImageThatDoesNotFitIsAShortageOfMemory) {
  const Pool pool;
  const auto device = open_compute_device(gpu_from(test::radeon_pro_5500m + "memory=100000"));
  const auto row = device->allocate(std::uint64_t{16} * kit::image_width);

  EXPECT_THAT([&] { device->make_image(*row, 1); }, testing::Throws<PluginError>(testing::Property(
                                                        &PluginError::status, SONDE_NO_MEMORY)));
}

TEST_F(MetalApi, TimesAreTheCommandBuffersOwn) {
  const Pool pool;
  Queue queue(gpu_from(test::m2_max + "timer=0x1p-30").id());

  // The host's clock takes over whenever this process is held up.
  double least = 1;
  for (int turn = 0; turn < 200; ++turn)
    least = std::min(least, queue.run(send::compute_encoder, [](Id) {}));

  EXPECT_EQ(least, 0x1p-30);
}

TEST_F(MetalApi, TheHostsClockStandsInForAWrongTimer) {
  for (const char* timer : {"zero", "backwards", "nanoseconds"}) {
    const Pool pool;
    Queue queue(gpu_from(test::m2_max + "timer=" + timer).id());
    const auto start = std::chrono::steady_clock::now();

    const std::chrono::duration<double> taken(queue.run(send::compute_encoder, [](Id) {}));

    EXPECT_GT(taken.count(), 0) << timer;
    EXPECT_LE(taken, 1.01 * (std::chrono::steady_clock::now() - start)) << timer;
  }
}

TEST_F(MetalApi, AFailureLeavesNoObjectBehind) {
  for (const char* fault : {"fault=no_queue", "fault=no_compiler", "fault=no_pipeline",
                            "fault=few_threads", "memory=64", "error=2"}) {
    const Pool pool;
    const Gpu gpu = gpu_from(test::m2_max + test::small_metal_gpu + fault);

    EXPECT_THROW(open_compute_device(gpu)->run({}), PluginError) << fault;
  }
  EXPECT_EQ(logged("clean"), 6);
}

TEST_F(MetalApi, AppleSiliconIsWorkedUpToItsClockOnce) {
  const Pool pool;
  const auto device = open_compute_device(gpu_from(test::m2_max + test::small_metal_gpu));
  EXPECT_EQ(logged("compiled"), 0);

  device->run({});
  device->run({});

  EXPECT_EQ(logged("compiled sonde_fma_chain_f32"), 1);
}

TEST_F(MetalApi, TheFakeStopsAtEachKindOfMistake) {
  const Pool pool;
  const Gpu gpu = gpu_from(test::radeon_pro_5500m);
  const Owned queue(send::new_queue(gpu.id()));
  const Owned buffer(send::new_buffer(gpu.id(), 64, Storage::gpu_only));
  const Pipeline count(gpu.id(), "count");
  Id commands = send::unretaining_commands(queue.get());
  Id encoder = send::compute_encoder(commands);
  send::set_pipeline(encoder, count.id());
  Id freed = make_object("MTLCompileOptions").release();
  send::release(freed);

  const auto mistakes = std::to_array<std::pair<const char*, std::function<void()>>>({
      {"unrecognized selector", [&] { send::commit(gpu.id()); }},
      {"use of a freed", [&] { send::release(freed); }},
      {"private buffer", [&] { send::contents(buffer.get()); }},
      {"encoder open", [&] { send::commit(commands); }},
      {"two encoders", [&] { send::blit_encoder(commands); }},
      {"not committed", [&] { send::wait_until_completed(commands); }},
      {"nothing bound at 0", [&] { send::dispatch(encoder, {1}, {1}); }},
      {"pipeline's limit", [&] { send::dispatch(encoder, {1}, {2048}); }},
      {"misaligned", [&] { send::set_buffer(encoder, buffer.get(), 2, 0); }},
  });
  for (const auto& [words, mistake] : mistakes) EXPECT_DEATH(mistake(), words);

  send::end_encoding(encoder);
  sandbox.write("mac.txt.log", "holding\n");  // Without the breaches of those other processes.
}

}  // namespace
}  // namespace sonde::metal
