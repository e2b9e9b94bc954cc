sonde_add_test(sdk ceilings_test.cpp inputs_test.cpp limits_test.cpp peaks_test.cpp
  tick_counter_test.cpp LINK sonde_verify Sonde::kit_host)
