#include "libcrypto/libcrypto.hpp"

#include <array>
#include <cstdlib>

namespace sonde::cpu {

std::optional<Libcrypto> Libcrypto::open() {
  const char* named = std::getenv("SONDE_LIBCRYPTO");
  const bool is_named = named != nullptr && *named != '\0';
  try {
    if (is_named) return Libcrypto{plugin::Library({named})};
    return Libcrypto{plugin::Library({"libcrypto.so.3", "libcrypto.so.4"})};
  } catch (const PluginError& error) {
    if (is_named) throw PluginError(SONDE_FAILED, std::string("SONDE_LIBCRYPTO: ") + error.what());
    return std::nullopt;
  }
}

void Libcrypto::check(bool succeeded, std::string_view doing) const {
  if (succeeded) return;
  std::array<char, 256> reason{};
  ERR_error_string_n(ERR_get_error(), reason.data(), reason.size());
  ERR_clear_error();
  throw PluginError(SONDE_FAILED,
                    "OpenSSL failed while " + std::string(doing) + ": " + reason.data());
}

Libcrypto::Owned<EVP_MD> Libcrypto::digest(const char* name) const {
  Owned<EVP_MD> found(EVP_MD_fetch(nullptr, name, nullptr), EVP_MD_free);
  if (!found) ERR_clear_error();
  return found;
}

Libcrypto::Owned<EVP_MD_CTX> Libcrypto::digest_context() const {
  Owned<EVP_MD_CTX> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  check(context != nullptr, "making a digest's context");
  return context;
}

Libcrypto::Owned<EVP_PKEY_CTX> Libcrypto::key_context(const char* name) const {
  Owned<EVP_PKEY_CTX> found(EVP_PKEY_CTX_new_from_name(nullptr, name, nullptr), EVP_PKEY_CTX_free);
  if (!found) ERR_clear_error();
  return found;
}

Libcrypto::Owned<EVP_PKEY_CTX> Libcrypto::key_context(EVP_PKEY& key) const {
  Owned<EVP_PKEY_CTX> context(EVP_PKEY_CTX_new_from_pkey(nullptr, &key, nullptr),
                              EVP_PKEY_CTX_free);
  check(context != nullptr, "making a key's context");
  return context;
}

}  // namespace sonde::cpu
