#include "commands.hpp"
#include "report/diagnosis_report.hpp"

namespace sonde::cli {

int doctor(const Call& call) {
  const Diagnosis diagnosis = call.registry.diagnose();
  if (call.arguments.json) {
    call.json = diagnosis_json(diagnosis);
  } else {
    write_diagnosis(call.page, diagnosis);
  }
  return diagnosis.is_healthy() ? 0 : 1;
}

}  // namespace sonde::cli
