# The target `product`: the command, with its worker and plugins.
set(plugin_targets "")
foreach(plugin IN LISTS SONDE_PLUGINS)
  if(TARGET sonde_${plugin})
    list(APPEND plugin_targets sonde_${plugin})
  endif()
endforeach()

if(PROJECT_IS_TOP_LEVEL)
  add_custom_target(product)
  add_dependencies(product sonde_kit sonde_cli ${plugin_targets})
elseif(plugin_targets)
  # Building a host is enough to build all that it runs.
  add_dependencies(sonde ${plugin_targets})
  add_dependencies(sonde_cli ${plugin_targets})
endif()
