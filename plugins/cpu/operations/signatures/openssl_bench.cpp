#include "openssl_bench.hpp"

namespace sonde::cpu {

OpensslBench::Key OpensslBench::public_key(std::span<const std::byte> encoded,
                                           std::string_view group) const {
  OSSL_PARAM parameters[3] = {octets("pub", encoded.data(), encoded.size())};
  if (!group.empty())
    parameters[1] = parameter("group", OSSL_PARAM_UTF8_STRING, group.data(), group.size());
  const KeyContext importer = crypto_.key_context(algorithm_);
  EVP_PKEY* key = nullptr;
  crypto_.check(
      crypto_.EVP_PKEY_fromdata_init(importer.get()) == 1 &&
          crypto_.EVP_PKEY_fromdata(importer.get(), &key, EVP_PKEY_PUBLIC_KEY, parameters) == 1,
      "decoding a public key");
  return {key, crypto_.EVP_PKEY_free};
}

OpensslBench::KeyContext OpensslBench::key_generator() const {
  KeyContext generator = crypto_.key_context(algorithm_);
  crypto_.check(crypto_.EVP_PKEY_keygen_init(generator.get()) == 1, "preparing to make keys");
  return generator;
}

OpensslBench::Key OpensslBench::key_from_seed(EVP_PKEY_CTX& generator, const void* seed,
                                              std::size_t size) const {
  const OSSL_PARAM parameters[2] = {octets("seed", seed, size)};
  EVP_PKEY* key = nullptr;
  crypto_.check(crypto_.EVP_PKEY_CTX_set_params(&generator, parameters) == 1 &&
                    crypto_.EVP_PKEY_generate(&generator, &key) == 1,
                "making a key from its seed");
  return {key, crypto_.EVP_PKEY_free};
}

bool OpensslBench::verify_message(EVP_PKEY& key, const Item& item,
                                  const SignatureSizes& sizes) const {
  const auto verifier = crypto_.digest_context();
  crypto_.check(crypto_.EVP_DigestVerifyInit_ex(verifier.get(), nullptr, nullptr, nullptr, nullptr,
                                                &key, nullptr) == 1,
                "preparing to verify");
  const int verdict = crypto_.EVP_DigestVerify(verifier.get(), item.in(2, sizes.signature),
                                               sizes.signature, item.message(), message_bytes);
  crypto_.check(verdict >= 0, "verifying");
  if (verdict == 0) crypto_.ERR_clear_error();
  return verdict == 1;
}

}  // namespace sonde::cpu
