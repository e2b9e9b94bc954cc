# The extension module. In a wheel, the package's folder is also Sonde's installation prefix.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(sonde_python NB_SUPPRESS_WARNINGS module.cpp)
target_link_libraries(sonde_python PRIVATE Sonde::sonde)
set_target_properties(sonde_python PROPERTIES
  OUTPUT_NAME _core INSTALL_RPATH ${SONDE_OWN_FOLDER}/lib BUILD_WITH_INSTALL_RPATH ON)
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF)
target_compile_options(nanobind-static PRIVATE -w)

set(for_python COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS sonde_python LIBRARY DESTINATION . ${for_python})
# A wheel cannot hold a link.
install(FILES $<TARGET_FILE:Sonde::sonde> RENAME $<TARGET_SONAME_FILE_NAME:Sonde::sonde>
  DESTINATION lib ${for_python})
