// ECDSA and Ed25519 on OpenSSL.
#include <map>

#include "openssl_bench.hpp"

namespace sonde::cpu {
namespace {

// Each signature has its own key. They are made into OpenSSL's objects before the timing, once for
// each different one.
template <const SignatureSizes& sizes>
class KeyedBench : public OpensslBench {
 public:
  using OpensslBench::OpensslBench;

 protected:
  virtual Key decode_key(std::string_view encoded) const = 0;
  EVP_PKEY& key_of(const Item& item) const { return *keys_.at(encoded_key(item)); }

 private:
  static std::string_view encoded_key(const Item& item) {
    return {reinterpret_cast<const char*>(item.in(0, sizes.public_key)), sizes.public_key};
  }

  void prepare() override {
    for (std::uint64_t index = 0; index < wanted().shape[0]; ++index) {
      const std::string_view encoded = encoded_key({sets().front(), index});
      if (!keys_.contains(encoded)) keys_.emplace(encoded, decode_key(encoded));
    }
  }

  std::map<std::string_view, Key> keys_;
};

// r and s as a sequence of two integers, which is all that OpenSSL takes.
std::vector<unsigned char> der_signature(const unsigned char* compact) {
  std::vector<unsigned char> der{0x30, 0};
  for (std::span number : {std::span(compact, 32), std::span(compact + 32, 32)}) {
    while (number.size() > 1 && number[0] == 0) number = number.subspan(1);
    const bool looks_negative = number[0] >= 0x80;
    der.push_back(0x02);
    der.push_back(number.size() + (looks_negative ? 1 : 0));
    if (looks_negative) der.push_back(0);
    std::ranges::copy(number, std::back_inserter(der));
  }
  der[1] = der.size() - 2;
  return der;
}

class EcdsaBench : public KeyedBench<ecdsa_sizes> {
 public:
  using KeyedBench::KeyedBench;

 private:
  Key decode_key(std::string_view encoded) const override {
    const std::string uncompressed = std::string("\4").append(encoded);
    return public_key(std::as_bytes(std::span(uncompressed)), "secp256k1");
  }

  void process(const Item& item, unsigned /*thread*/) override {
    const KeyContext verifier = crypto().key_context(key_of(item));
    crypto().check(crypto().EVP_PKEY_verify_init(verifier.get()) == 1, "preparing to verify");
    const std::vector<unsigned char> der = der_signature(item.in(2, ecdsa_sizes.signature));
    const int verdict = crypto().EVP_PKEY_verify(verifier.get(), der.data(), der.size(),
                                                 item.message(), message_bytes);
    crypto().check(verdict >= 0, "verifying");
    item.set_verdict(verdict == 1);
  }
};

class Ed25519Bench : public KeyedBench<ed25519_sizes> {
 public:
  using KeyedBench::KeyedBench;

 private:
  Key decode_key(std::string_view encoded) const override {
    return public_key(std::as_bytes(std::span(encoded)));
  }

  void process(const Item& item, unsigned /*thread*/) override {
    item.set_verdict(verify_message(key_of(item), item, ed25519_sizes));
  }
};

}  // namespace

std::vector<OpensslOperation> openssl_curve_operations() {
  return {
      {"ecdsa_verify", "EC", open_on_openssl<EcdsaBench>},
      {"ed25519_verify", "ED25519", open_on_openssl<Ed25519Bench>},
  };
}

}  // namespace sonde::cpu
