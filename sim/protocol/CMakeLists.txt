tarry_library(protocol DEPENDS sim_base USES Boost::iostreams fmt::fmt PkgConfig::codecs)

tarry_tests(protocol_tests SOURCES batch_test.cpp frame_test.cpp LIBRARIES tarry_protocol)
