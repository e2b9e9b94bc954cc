add_subdirectory(../../fakes/opencl fake)
