include_guard(GLOBAL)

# sonde_add_plugin(NAME SOURCE...) builds NAME.so, as the target sonde_NAME, exporting its entry alone.
function(sonde_add_plugin name)
  set(target sonde_${name})
  add_library(${target} MODULE ${ARGN})
  target_link_libraries(${target} PRIVATE Sonde::sdk)
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden)
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map LINKER:--gc-sections)
endfunction()
