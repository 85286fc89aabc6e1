include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set_target_properties(tarry_engine PROPERTIES EXPORT_NAME engine)
set_target_properties(tarry_sim PROPERTIES EXPORT_NAME sim)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/tarry")

# The programs bring the librdkafka that was tested with them. What that needs, such as OpenSSL and its
# certificates, comes from the system, and so gets the system's updates.
if(TARRY_RDKAFKA_DIR)
  set(private_dir "${CMAKE_INSTALL_LIBDIR}/tarry")
  file(RELATIVE_PATH from_programs "/${CMAKE_INSTALL_BINDIR}" "/${private_dir}")
  set_target_properties(tarry tarry-sim PROPERTIES INSTALL_RPATH "$ORIGIN/${from_programs}")
  file(REAL_PATH "${TARRY_RDKAFKA_DIR}/librdkafka.so.1" rdkafka_file)
  install(FILES "${rdkafka_file}" DESTINATION "${private_dir}" RENAME librdkafka.so.1)
  install(FILES "${TARRY_RDKAFKA_DIR}/../share/doc/librdkafka/LICENSES.txt" OPTIONAL
          DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/tarry" RENAME librdkafka-licenses.txt)
  # Debian keeps the number 2 for the library that Cyrus SASL itself numbers 3.
  find_library(TARRY_DEBIAN_SASL libsasl2.so.2)
  if(TARRY_DEBIAN_SASL)
    file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/sasl")
    file(CREATE_LINK "${TARRY_DEBIAN_SASL}" "${PROJECT_BINARY_DIR}/sasl/libsasl2.so.3" SYMBOLIC)
    install(FILES "${PROJECT_BINARY_DIR}/sasl/libsasl2.so.3" DESTINATION "${private_dir}")
    set(CPACK_DEBIAN_PACKAGE_DEPENDS libsasl2-2)
  endif()
endif()

install(TARGETS tarry tarry-sim)
get_property(libraries GLOBAL PROPERTY tarry_libraries)
list(REMOVE_ITEM libraries tarry_program)
install(TARGETS tarry_engine tarry_engine_headers tarry_sim tarry_sim_headers tarry_sim_libc ${libraries} EXPORT tarry
        ARCHIVE DESTINATION "${CMAKE_INSTALL_LIBDIR}/tarry" OBJECTS DESTINATION "${CMAKE_INSTALL_LIBDIR}/tarry")
install(DIRECTORY engine/include/ sim/include/ TYPE INCLUDE)
install(DIRECTORY deploy scenarios examples DESTINATION "${CMAKE_INSTALL_DATADIR}/tarry"
        REGEX "/(scenarios|examples)/CMakeLists.txt$|/deploy/.*test|/examples/services/.*/(target|bin)$" EXCLUDE)
install(FILES README.md CHANGELOG.md DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/tarry")
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/tarry" PATTERN "*.sh" EXCLUDE)
install(EXPORT tarry NAMESPACE tarry:: FILE tarry-targets.cmake DESTINATION "${package_dir}")
write_basic_package_version_file(tarry-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/tarry-config.cmake cmake/Libraries.cmake "${PROJECT_BINARY_DIR}/tarry-config-version.cmake"
        DESTINATION "${package_dir}")

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME tarry)
set(CPACK_PACKAGE_CONTACT "The Tarry project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Delayed, ordered, lossless forwarding for Kafka, and its simulator")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "gnuplot-nox | gnuplot, fonts-dejavu-core")
# What Libraries.cmake looks for.
string(JOIN ", " CPACK_DEBIAN_PACKAGE_SUGGESTS
  cmake pkg-config libabsl-dev libboost-context-dev libboost-filesystem-dev libboost-iostreams-dev libcurl4-openssl-dev libfmt-dev
  liblz4-dev libpugixml-dev librabbitmq-dev librapidcheck-dev librdkafka-dev libsnappy-dev libspdlog-dev libssl-dev libtomlplusplus-dev)
include(CPack)
