// A case with what it costs, by the catalogue's counts.
#pragma once

#include <sonde/model.hpp>

namespace sonde {

struct Work {
  double operations = 0;  // For an operation that is not the catalogue's, the product of its shape.
  double bytes = 0;       // 0 for an operation that is not the catalogue's.
  double pieces = 0;
  MatrixProduct product = {};
  double padding_share = 0;
  bool is_ragged = false;  // Its narrow rows do not fill whole 128-bit vectors.

  // The operations in one piece, which more units cannot speed up.
  double serial_operations() const { return pieces > 0 ? operations / pieces : 0; }
  // What no kernel can skip.
  Work unavoidable() const {
    return {operations * (1 - padding_share), bytes, pieces, product, 0, is_ragged};
  }
};

Work work_of(const Case& what);
// How many signatures, hashes or the like it has. 0 if its operation's users count no such thing.
double items_in(const Case& what);

// The catalogue's operation for the case. Null for a host's or plugin's own: one that is not in the
// catalogue, has a type of its own, or has a recent operation's name but not its form.
const Operation* catalogued(const Case& what);
bool is_cold(const Case& what);
// The form in which timings are stored: see plain_case. A case with no shape is left as it is.
Case stored_form(Case what);

// A case with its counts, worked out once for all devices.
struct Query {
  // Throws InputError if it names an operation of the catalogue wrongly. It may lack a shape.
  explicit Query(const Case& wanted);

  // A host's own operation needs no shape.
  void require_shape() const {
    if (operation != nullptr && what.shape.empty())
      throw InputError(what.operation + " needs a shape");
  }

  const Case& what;
  const Operation* operation;  // As `catalogued` gives it.
  Shape sizes;                 // Its shape, and then its attributes' values.
  // For an operation outside the catalogue: only cases with the same form share a model.
  std::string form;
  Work work;
  std::uint64_t footprint = 0;
  std::uint64_t kept_bytes = 0;  // See Layout.
};

}  // namespace sonde
