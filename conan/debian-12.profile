# Takes every requirement from Debian 12's packages, so that no remote is needed.
[settings]
os=Linux
arch={{ detect_api.detect_arch() }}
compiler=gcc
compiler.version=12
compiler.cppstd=20
compiler.libcxx=libstdc++11
build_type=Release

[platform_requires]
boost/1.81.0
cli11/2.1.2
hwloc/2.9.0
opencl-headers/2023.02.06
openssl/3.0.0
spdlog/1.10.0
vulkan-headers/1.3.239.0

[platform_tool_requires]
cmake/3.25.1

[conf]
tools.cmake.cmaketoolchain:generator=Ninja
