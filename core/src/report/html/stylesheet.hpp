#pragma once

#include <string>
#include <string_view>

namespace sonde::html {

std::string_view stylesheet();
// As a Content-Security-Policy names it: sha256-BASE64.
std::string stylesheet_hash();

}  // namespace sonde::html
