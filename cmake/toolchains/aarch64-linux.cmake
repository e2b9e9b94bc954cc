# Cross-builds for 64-bit Arm Linux with Debian's g++-aarch64-linux-gnu. Header-only libraries are
# the host's. Others are installed as arm64 packages, or unpacked in the folder SONDE_ARM_PACKAGES.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-aarch64 -L /usr/aarch64-linux-gnu)

if(SONDE_ARM_PACKAGES)
  set(CMAKE_FIND_ROOT_PATH ${SONDE_ARM_PACKAGES})
  set(CMAKE_CXX_STANDARD_INCLUDE_DIRECTORIES ${SONDE_ARM_PACKAGES}/usr/include/aarch64-linux-gnu)
  set(CMAKE_EXE_LINKER_FLAGS_INIT -Wl,-rpath-link,${SONDE_ARM_PACKAGES}/usr/lib/aarch64-linux-gnu)
endif()
