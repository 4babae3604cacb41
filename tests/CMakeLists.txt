find_package(assimp REQUIRED)
find_package(GTest REQUIRED)
find_package(ZLIB REQUIRED)
include(GoogleTest)

file(GLOB test_sources CONFIGURE_DEPENDS support/*.cpp */*_test.cpp)
add_executable(lambent_tests ${test_sources})
compile_by_folder(lambent_tests)
add_dependencies(lambent_tests lambent)
target_include_directories(lambent_tests PRIVATE .)
target_compile_options(lambent_tests PRIVATE -Og)
target_compile_definitions(lambent_tests PRIVATE LAMBENT_PROGRAM="$<TARGET_FILE:lambent>"
                                                 LAMBENT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(lambent_tests PRIVATE lambent_library GTest::gtest_main ZLIB::ZLIB)

add_executable(lambent_bench bench/bench.cpp bench/workloads.cpp)
target_include_directories(lambent_bench PRIVATE .)
target_link_libraries(lambent_bench PRIVATE lambent_library assimp::assimp)

# scripts/fuzz links these with libFuzzer. Other builds only compile them.
add_library(lambent_fuzz_targets OBJECT fuzz/targets.cpp)
target_link_libraries(lambent_fuzz_targets PUBLIC lambent_library)
if(LAMBENT_FUZZ)
  add_executable(lambent_fuzz)
  target_link_libraries(lambent_fuzz PRIVATE lambent_fuzz_targets)
  target_link_options(lambent_fuzz PRIVATE -fsanitize=fuzzer)
endif()

gtest_discover_tests(lambent_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT 300)
