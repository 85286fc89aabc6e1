add_library(tarry_engine_headers INTERFACE)
target_include_directories(tarry_engine_headers INTERFACE
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(tarry_engine_headers INTERFACE cxx_std_20)

foreach(folder base os formats core sinks kafka config service commands program)
  add_subdirectory(${folder})
endforeach()

# What users link.
add_library(tarry_engine INTERFACE)
target_link_libraries(tarry_engine INTERFACE tarry_service)
add_library(tarry::engine ALIAS tarry_engine)
