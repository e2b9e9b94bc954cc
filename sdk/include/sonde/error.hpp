#pragma once

#include <sonde/plugin.h>

#include <stdexcept>
#include <string>

namespace sonde {

// A failure with the status under which it crosses the ABI. Any other exception is SONDE_FAILED.
class PluginError : public std::runtime_error {
 public:
  PluginError(sonde_status status, const std::string& reason)
      : std::runtime_error(reason), status_(status) {}

  sonde_status status() const { return status_; }

 private:
  sonde_status status_;
};

}  // namespace sonde
