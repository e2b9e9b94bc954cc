// The part of hipRTC that the plugin uses. A test compares it with hiprtc.h.
#pragma once

#include <cstddef>

extern "C" {

using hiprtcProgram = struct _hiprtcProgram*;

enum hiprtcResult : unsigned {
  HIPRTC_SUCCESS = 0,
  HIPRTC_ERROR_INVALID_INPUT = 3,
  HIPRTC_ERROR_COMPILATION = 6,
};

hiprtcResult hiprtcCreateProgram(hiprtcProgram* program, const char* source, const char* name,
                                 int header_count, const char** headers, const char** header_names);
hiprtcResult hiprtcDestroyProgram(hiprtcProgram* program);
hiprtcResult hiprtcCompileProgram(hiprtcProgram program, int option_count, const char** options);
hiprtcResult hiprtcGetProgramLogSize(hiprtcProgram program, std::size_t* bytes);
hiprtcResult hiprtcGetProgramLog(hiprtcProgram program, char* log);
hiprtcResult hiprtcGetCodeSize(hiprtcProgram program, std::size_t* bytes);
hiprtcResult hiprtcGetCode(hiprtcProgram program, char* code);
}
