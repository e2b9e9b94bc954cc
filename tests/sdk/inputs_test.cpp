#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <sonde/kit/host.hpp>
#include <sonde/kit/plan.hpp>

namespace sonde {
namespace {

using enum DataType;

constexpr auto fillings = std::to_array<BufferLayout>({
    {f64, 70001, Fill::unit},
    {f64, 70001, Fill::positive},
    {f32, 70001, Fill::unit},
    {f32, 70001, Fill::positive},
    {tf32, 70001, Fill::unit},
    {f16, 70001, Fill::unit},
    {f16, 70001, Fill::positive},
    {bf16, 70001, Fill::unit},
    {bf16, 70001, Fill::positive},
    {fp8, 70001, Fill::unit},
    {fp8, 70001, Fill::positive},
    {i8, 70001},
    {i16, 70001},
    {u64, 70001},
    {babybear, 70001, Fill::field},
    {goldilocks, 70001, Fill::field},
});

TEST(Floats, HaveTheirPublishedEncodings) {
  EXPECT_EQ(encode_float(f16, 1), 0x3C00);
  EXPECT_EQ(encode_float(f16, 65504), 0x7BFF);
  EXPECT_EQ(encode_float(f16, 65520), 0x7C00);
  EXPECT_EQ(encode_float(f16, 0x1p-24), 1);
  EXPECT_EQ(encode_float(f16, 1 + 0x1p-11), 0x3C00);  // A tie goes to the even one.
  EXPECT_EQ(encode_float(bf16, -2), 0xC000);
  EXPECT_EQ(encode_float(tf32, 1.5), 0x3FC00000);
  EXPECT_EQ(encode_float(fp8, 448), 0x7E);
  EXPECT_EQ(decode(fp8, 1), 0x1p-9);
  EXPECT_TRUE(std::isnan(decode(fp8, 0x7F)));
}

TEST(Floats, EveryNarrowValueSurvivesARoundTrip) {
  for (const DataType type : {f16, bf16, fp8}) {
    for (std::uint64_t bits = 0; bits < 1U << info(type).bits; ++bits) {
      const double value = decode(type, bits);
      ASSERT_TRUE(std::isnan(value) || encode_float(type, value) == bits) << name_of(type) << bits;
    }
  }
}

TEST(Inputs, TheDeviceTheHostAndTheReferenceAgree) {
  const auto device = kit::make_host_device({});
  kit::Workbench workbench(*device, 1 << 30);
  for (const BufferLayout& layout : fillings) {
    const Input input(7, 2, layout);
    const std::uint64_t size = bytes_of(layout.type);
    std::vector<std::byte> on_host(layout.bytes() - 3 * size);
    input.store(3, on_host);
    const auto buffer = workbench.allocate(layout.bytes());
    workbench.fill(*buffer, 7, 2, layout);
    std::vector<std::byte> on_device(on_host.size());
    workbench.read(*buffer, 3 * size, on_device);
    ASSERT_TRUE(on_host == on_device) << name_of(layout.type);

    for (std::uint64_t i = 3; i < layout.count; i += 97) {
      std::uint64_t stored = 0;
      std::memcpy(&stored, &on_host[(i - 3) * size], size);
      ASSERT_EQ(stored, input.bits(i)) << name_of(layout.type) << i;
      ASSERT_EQ(decode(layout.type, stored), input[i]) << name_of(layout.type) << i;
    }
  }
}

}  // namespace
}  // namespace sonde
