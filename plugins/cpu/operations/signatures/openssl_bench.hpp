// What the benches on OpenSSL's keys share.
#pragma once

#include <openssl/core.h>

#include <span>

#include "batch_bench.hpp"
#include "libcrypto/libcrypto.hpp"

namespace sonde::cpu {

struct OpensslSetting {
  Context& context;
  const Case& wanted;
  const Libcrypto& crypto;
  const char* algorithm;
};

class OpensslBench : public BatchBench {
 public:
  explicit OpensslBench(const OpensslSetting& setting)
      : BatchBench(setting.context, setting.wanted),
        crypto_(setting.crypto),
        algorithm_(setting.algorithm) {}

 protected:
  using Key = Libcrypto::Owned<EVP_PKEY>;
  using KeyContext = Libcrypto::Owned<EVP_PKEY_CTX>;

  // OpenSSL only reads what these point to.
  static OSSL_PARAM parameter(const char* name, unsigned type, const void* data, std::size_t size) {
    return {name, type, const_cast<void*>(data), size, static_cast<std::size_t>(-1)};
  }
  static OSSL_PARAM octets(const char* name, const void* data, std::size_t size) {
    return parameter(name, OSSL_PARAM_OCTET_STRING, data, size);
  }

  const Libcrypto& crypto() const { return crypto_; }
  // The batch's one key.
  std::span<const std::byte> key_input() const { return sets().front().inputs[0].bytes(); }

  // `group` names the curve, for an algorithm that has several.
  Key public_key(std::span<const std::byte> encoded, std::string_view group = {}) const;
  KeyContext key_generator() const;
  Key key_from_seed(EVP_PKEY_CTX& generator, const void* seed, std::size_t size) const;
  // For the algorithms that sign a whole message.
  bool verify_message(EVP_PKEY& key, const Item& item, const SignatureSizes& sizes) const;

 private:
  const Libcrypto& crypto_;
  const char* algorithm_;
};

struct OpensslOperation {
  std::string_view operation;
  const char* algorithm;
  std::unique_ptr<plugin::Bench> (*open)(const OpensslSetting& setting);
};

template <class Bench>
std::unique_ptr<plugin::Bench> open_on_openssl(const OpensslSetting& setting) {
  return std::make_unique<Bench>(setting);
}

std::vector<OpensslOperation> openssl_curve_operations();
std::vector<OpensslOperation> openssl_lattice_operations();

}  // namespace sonde::cpu
