// Libraries confirm the known answers themselves, in tests/plugins/cpu/operations/signatures.
#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <sonde/schemes.hpp>

#include "support/written_case.hpp"

namespace sonde::test {
namespace {

Case batch_of(const char* operation, std::uint64_t count, std::uint32_t seed) {
  return {operation, find_operation(operation)->types.front(), {count}, "", seed};
}

TEST(KnownAnswers, DefaultCasesFillTheirInputsAndRefuseAnUntouchedOutput) {
  for (const char* name : {"ecdsa_verify", "ed25519_verify", "bls_verify", "msm", "bfv_encrypt",
                           "bfv_decrypt", "bfv_add", "bfv_mul", "kyber_keygen", "kyber_encaps",
                           "kyber_decaps", "dilithium_sign", "dilithium_verify"}) {
    const Operation& operation = *find_operation(name);
    const WrittenCase written({name, operation.types.front(), operation.default_shape, "", 5});
    const Layout layout = layout_of(written.wanted);
    for (std::uint32_t buffer = 0; buffer < layout.inputs.size(); ++buffer) {
      EXPECT_EQ(written.input<char>(buffer).size(), layout.inputs[buffer].bytes()) << name;
    }
    EXPECT_FALSE(written.passes(std::vector<char>(layout.output.bytes()))) << name;
  }
}

TEST(KnownAnswers, NeitherAllValidNorNoneValidPasses) {
  for (const char* name : {"ecdsa_verify", "ed25519_verify", "bls_verify", "dilithium_verify"}) {
    for (std::uint32_t count = 1; count < 20; ++count) {
      const WrittenCase written(batch_of(name, count, 31 * count));
      EXPECT_EQ(written.passes(std::vector<std::uint32_t>(count, 1)), count == 1) << name;
      EXPECT_FALSE(written.passes(std::vector<std::uint32_t>(count, 0))) << name;
    }
  }
}

using SignedMessage = std::array<char, message_bytes>;

TEST(KnownAnswers, TheInvalidSignaturesAreThoseWhoseMessageWasChanged) {
  const WrittenCase written(batch_of("bls_verify", 64, 8));
  const std::vector<SignedMessage> messages = written.input<SignedMessage>(1);
  std::vector<std::uint32_t> verdicts;
  verdicts.reserve(messages.size());
  for (const SignedMessage& message : messages)
    verdicts.push_back(std::ranges::count(messages, message) > 4 ? 1 : 0);
  EXPECT_EQ(std::ranges::count(verdicts, 0), 8);
  EXPECT_TRUE(written.passes(verdicts));
  EXPECT_FALSE(WrittenCase(batch_of("bls_verify", 64, 9)).passes(verdicts));
}

TEST(KnownAnswers, TheSeedReordersWhatIsSignedButKeepsTheWork) {
  const auto first = WrittenCase(batch_of("dilithium_sign", 64, 1)).input<SignedMessage>(1);
  const auto second = WrittenCase(batch_of("dilithium_sign", 64, 2)).input<SignedMessage>(1);
  EXPECT_NE(first, second);
  EXPECT_TRUE(std::ranges::is_permutation(first, second));
  EXPECT_EQ(std::set(first.begin(), first.end()).size(), 16);
}

}  // namespace
}  // namespace sonde::test
