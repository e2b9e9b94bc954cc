include_guard(GLOBAL)

# sonde_add_plugin(NAME SOURCE...) builds NAME.so, as the target sonde_NAME, exporting its entry alone.
# Wherever the file is copied, it finds its own libraries in NAME.so.d/ and beside it.
function(sonde_add_plugin name)
  set(target sonde_${name})
  add_library(${target} MODULE ${ARGN})
  if(CMAKE_CXX_COMPILER_LOADED)
    target_link_libraries(${target} PRIVATE Sonde::sdk)
  else()
    target_link_libraries(${target} PRIVATE Sonde::abi)
  endif()
  if(APPLE)
    set(here @loader_path)
    target_link_options(${target} PRIVATE LINKER:-dead_strip LINKER:-exported_symbol,_sonde_plugin_entry)
  else()
    set(here $ORIGIN)
    # The older kind of run path also serves the libraries' own libraries.
    target_link_options(${target} PRIVATE LINKER:--disable-new-dtags LINKER:--gc-sections
      LINKER:--version-script=${CMAKE_CURRENT_FUNCTION_LIST_DIR}/plugin.map)
  endif()
  # The run path is set when linking, because the room that CMake would leave for it in the build
  # tree means the working directory.
  set_target_properties(${target} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden
    INSTALL_RPATH "${here}/${name}.so.d;${here}" BUILD_WITH_INSTALL_RPATH ON)
endfunction()
