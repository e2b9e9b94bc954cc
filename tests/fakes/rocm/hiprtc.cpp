// The fake hipRTC. It really compiles, with clang.
#include "api/hiprtc.hpp"

#include <span>

#include "machine.hpp"

using namespace sonde::fake;

struct _hiprtcProgram {
  std::string source;
  Compiled result;
};

namespace {

// The real one declares names such as these before every source.
constexpr const char* built_in = R"(
typedef unsigned long size_t;
struct half {};
__attribute__((device)) inline int min(int a, int b) { return a < b ? a : b; }
extern "C" __attribute__((global)) void made_by_hiprtc(int) {}
)";

hiprtcResult give(std::size_t* to, std::size_t bytes) {
  *to = bytes;
  return HIPRTC_SUCCESS;
}

hiprtcResult give(char* to, const std::string& bytes) {
  bytes.copy(to, bytes.size());
  return HIPRTC_SUCCESS;
}

}  // namespace

hiprtcResult hiprtcCreateProgram(hiprtcProgram* program, const char* source, const char* /*name*/,
                                 int header_count, const char** /*headers*/,
                                 const char** /*header_names*/) {
  if (header_count != 0) return HIPRTC_ERROR_INVALID_INPUT;
  create(program, {built_in + std::string(source), {}});
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcDestroyProgram(hiprtcProgram* program) {
  destroy(*program);
  return HIPRTC_SUCCESS;
}

hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int option_count, const char** options) {
  std::string target;
  std::string words = release() < 60000000 ? "-mcode-object-version=4" : "-mcode-object-version=5";
  for (const std::string option : std::span(options, option_count)) {
    if (option.starts_with("--gpu-architecture=")) {
      target = option.substr(option.find('=') + 1);
    } else {
      words += " " + option;
    }
  }
  log("hiprtc " + target);
  program->result = compile(program->source, target, words);
  return program->result.code.empty() ? HIPRTC_ERROR_COMPILATION : HIPRTC_SUCCESS;
}

hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, std::size_t* bytes) {
  return give(bytes, program->result.log.size());
}
hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char* log) {
  return give(log, program->result.log);
}
hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, std::size_t* bytes) {
  return give(bytes, program->result.code.size());
}
hiprtcResult hiprtcGetCode(hiprtcProgram program, char* code) {
  return give(code, program->result.code);
}
