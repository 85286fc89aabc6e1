file(GLOB_RECURSE scenarios CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" *.toml)
foreach(scenario IN LISTS scenarios)
  tarry_command_test(${scenario} $<TARGET_FILE:tarry-sim> run ${scenario} --seeds 3 --jobs 1)
endforeach()
