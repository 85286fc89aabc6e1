tarry_library(runtime DEPENDS sim_base USES absl::symbolize Boost::context fmt::fmt ${CMAKE_DL_LIBS} resolv)

# The replacements for libc's functions are an object library. The linker would leave them out of an archive, because
# only shared libraries call some of them, yet the program must define and export them all.
file(GLOB libc_sources CONFIGURE_DEPENDS libc/*.cpp)
add_library(tarry_sim_libc OBJECT ${libc_sources})
target_compile_options(tarry_sim_libc PRIVATE -U_FORTIFY_SOURCE)

tarry_tests(runtime_tests BOTH_RDKAFKAS SOURCES simulation_test.cpp LIBRARIES tarry::sim PkgConfig::rdkafka)
tarry_command_test(imports sim/runtime/imports_test.sh $<TARGET_FILE:tarry-sim>)
