include("${CMAKE_CURRENT_LIST_DIR}/Libraries.cmake")
find_package(civetweb REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
if(NOT TARRY_SANITIZE)
  pkg_check_modules(jemalloc REQUIRED IMPORTED_TARGET jemalloc)
  find_package(mimalloc REQUIRED)
endif()

if(TARRY_RDKAFKA_DIR)
  set(CMAKE_BUILD_RPATH "${TARRY_RDKAFKA_DIR}")
  # A libcurl in that folder is loaded at run time too, so the programs must be linked against it. Otherwise the
  # loader complains that it lacks the symbol versions of the system's libcurl. It is passed as a linker flag,
  # because CMake would otherwise warn about each library in that folder that hides one of the system's.
  if(EXISTS "${TARRY_RDKAFKA_DIR}/libcurl.so")
    list(TRANSFORM sinks_LINK_LIBRARIES REPLACE ".*/libcurl\\.so$" "-Wl,${TARRY_RDKAFKA_DIR}/libcurl.so")
    set_target_properties(PkgConfig::sinks PROPERTIES INTERFACE_LINK_LIBRARIES "${sinks_LINK_LIBRARIES}")
    add_link_options(LINKER:--allow-shlib-undefined)
  endif()
endif()

if(TARRY_TESTS)
  find_package(GTest REQUIRED)
  include(GoogleTest)
  enable_testing()
endif()
