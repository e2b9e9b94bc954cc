# Cross-compiles for Apple silicon with zig, which brings Apple's C headers and libc++. What it makes
# is for checking: see scripts/lib/macos.sh. CMAKE_FIND_ROOT_PATH names the other libraries' headers.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_VERSION 23.0.0)
set(CMAKE_SYSTEM_PROCESSOR arm64)

find_program(SONDE_ZIG zig HINTS ${SONDE_EXTRAS}/zig/bin $ENV{SONDE_EXTRAS}/zig/bin REQUIRED)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES SONDE_ZIG)
set(CMAKE_C_COMPILER ${SONDE_ZIG} cc --target=aarch64-macos.14.0)
set(CMAKE_CXX_COMPILER ${SONDE_ZIG} c++ --target=aarch64-macos.14.0)
# For unoptimised code, zig would build a second libc++ and add UBSan.
set(CMAKE_C_FLAGS_INIT "-O2 -g0 -fno-sanitize=undefined")
# With these annotations, libc++ refuses what the copy in macOS 14 lacks.
set(annotations _LIBCPP_HAS_VENDOR_AVAILABILITY_ANNOTATIONS)
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT} -U${annotations} -D${annotations}=1")

set(CMAKE_USER_MAKE_RULES_OVERRIDE ${CMAKE_CURRENT_LIST_DIR}/macos-rules.cmake)
foreach(language IN ITEMS C CXX)
  set(CMAKE_${language}_LINKER_LAUNCHER ${CMAKE_CURRENT_LIST_DIR}/macos-link)
endforeach()
find_program(CMAKE_AR llvm-ar-19 REQUIRED)
find_program(CMAKE_RANLIB llvm-ranlib-19 REQUIRED)
find_program(CMAKE_INSTALL_NAME_TOOL llvm-install-name-tool-19 REQUIRED)
find_program(SONDE_LLVM_OBJCOPY llvm-objcopy-19 REQUIRED)

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
foreach(kind IN ITEMS INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()
