sonde_add_test(exports formats_test.cpp slurm_test.cpp health_check_test.cpp output_test.cpp
  pci_card_test.cpp LINK sonde_core Sonde::sdk NEEDS sonde_cli fake_plugin)
