#include <cstdlib>
#include <set>

#include "operations/exact_cases.hpp"
#include "runtime/context.hpp"
#include "support/sandbox.hpp"

namespace sonde::cpu {

std::unique_ptr<Family> openssl_hashes_family(Context& context);

namespace {

// Checks all that is offered, and gives the operations.
std::set<std::string> checked_openssl_hashes() {
  Context context(64 << 20);
  const auto family = openssl_hashes_family(context);
  std::set<std::string> operations;
  for (plugin::Offer& offer : family->offers()) {
    operations.insert(offer.what.operation);
    for (const Shape& shape : {Shape{1, 1}, {3, 70001}, {2101, 136}}) {
      offer.what.shape = shape;
      EXPECT_NO_THROW(test::run_and_check(*family, offer.what)) << test::describe_case(offer.what);
    }
  }
  return operations;
}

TEST(OpensslHashes, TheSystemsLibraryHasSha256) {
  EXPECT_TRUE(checked_openssl_hashes().contains("sha256"));
}

TEST(OpensslHashes, ANewerLibraryAddsKeccak) {
  const auto newer = test::extra("tools/lib/libcrypto.so.3");
  if (!newer) GTEST_SKIP() << "needs conda-forge's OpenSSL";
  setenv("SONDE_LIBCRYPTO", newer->c_str(), 1);
  EXPECT_EQ(checked_openssl_hashes(), (std::set<std::string>{"keccak256", "sha256"}));
  unsetenv("SONDE_LIBCRYPTO");
}

}  // namespace
}  // namespace sonde::cpu
