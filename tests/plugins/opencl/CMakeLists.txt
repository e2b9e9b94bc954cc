add_subdirectory(../../fakes/opencl fake)
sonde_add_test(opencl bench_test.cpp drivers_test.cpp probe_test.cpp
  LINK sonde_fake_opencl NEEDS sonde_cli)
