tarry_library(explore DEPENDS run USES fmt::fmt rapidcheck)

tarry_tests(explore_tests BOTH_RDKAFKAS SOURCES explore_test.cpp LIBRARIES tarry_recipes)
