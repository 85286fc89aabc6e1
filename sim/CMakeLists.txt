add_library(tarry_sim_headers INTERFACE)
target_include_directories(tarry_sim_headers INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(tarry_sim_headers INTERFACE tarry_engine_headers)

foreach(folder base client scenario runtime protocol cluster receivers subjects workload recorder faults run explore cli)
  add_subdirectory(${folder})
endforeach()

# What users link. A program with this library has its libc calls replaced, and exports the replacements.
add_library(tarry_sim INTERFACE)
add_dependencies(tarry_sim tarry_sim_libc)
target_link_libraries(tarry_sim INTERFACE
  tarry_cli tarry_engine $<TARGET_OBJECTS:$<INSTALL_INTERFACE:tarry::>tarry_sim_libc>)
target_link_options(tarry_sim INTERFACE LINKER:--export-dynamic)
add_library(tarry::sim ALIAS tarry_sim)

if(TARRY_TESTS OR TARRY_SANITIZE)
  add_subdirectory(explore/mutants)
endif()
