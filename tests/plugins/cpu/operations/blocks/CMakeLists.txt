sonde_add_test(cpu_blocks blocks_test.cpp LINK sonde_cpu_blocks sonde_verify Sonde::kit)
