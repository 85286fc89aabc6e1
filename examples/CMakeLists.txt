tarry_program(own-subject own-subject own_subject.cpp)
target_link_libraries(own-subject PRIVATE tarry::sim PkgConfig::rdkafka)
tarry_command_test(examples/own-subject $<TARGET_FILE:own-subject> run examples/own-subject.toml --seeds 3)
tarry_command_test(examples/tarry.toml $<TARGET_FILE:tarry> check --offline examples/tarry.toml)
