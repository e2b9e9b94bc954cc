// Offers the operations whose algorithms this machine's OpenSSL has.
#include "openssl_bench.hpp"

namespace sonde::cpu {
namespace {

class Signatures : public Family {
 public:
  explicit Signatures(Context& context) : context_(context) {
    if (!crypto_) return;
    for (const auto group : {openssl_curve_operations, openssl_lattice_operations}) {
      for (const OpensslOperation& row : group()) {
        if (crypto_->key_context(row.algorithm)) rows_.push_back(row);
      }
    }
  }

  std::vector<plugin::Offer> offers() override {
    std::vector<plugin::Offer> all;
    all.reserve(rows_.size());
    for (const OpensslOperation& row : rows_) {
      const DataType type = find_operation(row.operation)->types.front();
      all.push_back({"", {std::string(row.operation), type, {}, std::string(openssl)}});
    }
    return all;
  }

  std::unique_ptr<plugin::Bench> open(const Case& wanted) override {
    const auto row = std::ranges::find(rows_, wanted.operation, &OpensslOperation::operation);
    return row->open({context_, wanted, *crypto_, row->algorithm});
  }

 private:
  Context& context_;
  std::optional<Libcrypto> crypto_ = Libcrypto::open();
  std::vector<OpensslOperation> rows_;
};

}  // namespace

std::unique_ptr<Family> signatures_family(Context& context) {
  return std::make_unique<Signatures>(context);
}

}  // namespace sonde::cpu
