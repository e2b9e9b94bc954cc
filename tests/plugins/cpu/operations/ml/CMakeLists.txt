# Preloaded, it makes oneDNN look uninstalled.
add_library(sonde_hide_onednn MODULE hide_onednn.c)
target_link_libraries(sonde_hide_onednn PRIVATE ${CMAKE_DL_LIBS})

sonde_add_test(cpu_ml cases.cpp command_test.cpp kernels_test.cpp onednn_test.cpp own_test.cpp
  LINK sonde_cpu_ml sonde_verify NEEDS sonde_cli sonde_cpu sonde_hide_onednn)
target_compile_definitions(cpu_ml_test PRIVATE SONDE_HIDE_ONEDNN="$<TARGET_FILE:sonde_hide_onednn>")
