# sonde_link_plugin(HOST NAME...) links plugins that sonde_add_plugin made into the target HOST.
# It takes the plugin's own objects, and renames their entry to sonde_NAME_entry.
function(sonde_link_plugin host)
  set(objcopy ${CMAKE_OBJCOPY})
  set(prefix "")
  if(APPLE) # Xcode has no objcopy.
    find_program(SONDE_LLVM_OBJCOPY llvm-objcopy HINTS /opt/homebrew/opt/llvm/bin /usr/local/opt/llvm/bin REQUIRED)
    set(objcopy ${SONDE_LLVM_OBJCOPY})
    set(prefix _)
  endif()
  foreach(name IN LISTS ARGN)
    set(archive sonde_${name}_linked)
    if(NOT TARGET ${archive})
      add_library(${archive} STATIC $<TARGET_OBJECTS:sonde_${name}>)
      set_target_properties(${archive} PROPERTIES LINKER_LANGUAGE CXX)
      get_target_property(libraries sonde_${name} LINK_LIBRARIES)
      target_link_libraries(${archive} PRIVATE ${libraries})
      add_custom_command(TARGET ${archive} POST_BUILD VERBATIM COMMAND ${objcopy}
        --redefine-sym ${prefix}sonde_plugin_entry=${prefix}sonde_${name}_entry $<TARGET_FILE:${archive}>)
    endif()
    target_link_libraries(${host} PRIVATE ${archive})
  endforeach()
endfunction()
