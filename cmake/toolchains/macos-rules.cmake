# What CMake sets on a Mac, where it can ask sw_vers for the system's version.
set(CMAKE_SHARED_LIBRARY_RUNTIME_C_FLAG -Wl,-rpath,)
set(CMAKE_LINK_DEPENDENT_LIBRARY_FILES OFF)
