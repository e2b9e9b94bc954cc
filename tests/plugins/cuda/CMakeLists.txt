add_subdirectory(../../fakes/cuda fake)
