find_package(assimp REQUIRED)
find_package(GTest REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Vulkan REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(osmesa REQUIRED IMPORTED_TARGET osmesa)
include(GoogleTest)

add_library(lambent_test_support STATIC support/browser.cpp support/support.cpp)
compile_by_folder(lambent_test_support)
add_dependencies(lambent_test_support lambent)
target_include_directories(lambent_test_support PUBLIC .)
target_compile_options(lambent_test_support PUBLIC -O0)
target_compile_definitions(lambent_test_support PUBLIC LAMBENT_PROGRAM="$<TARGET_FILE:lambent>"
                                                       LAMBENT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(lambent_test_support PUBLIC lambent_library GTest::gtest_main OpenSSL::Crypto PkgConfig::httplib)

set(timeout 300)
if(LAMBENT_SANITIZE)
  set(timeout 3000) # the code is some fifteen times slower
endif()

function(add_tests name)
  add_executable(${name} ${ARGN})
  compile_by_folder(${name})
  target_link_libraries(${name} PRIVATE lambent_test_support)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES PROPERTIES TIMEOUT ${timeout})
endfunction()

file(GLOB test_sources CONFIGURE_DEPENDS */*_test.cpp)
list(FILTER test_sources EXCLUDE REGEX "/tests/(api|outside)/[^/]*$")
add_tests(lambent_tests ${test_sources})
target_precompile_headers(lambent_tests PRIVATE support/program.h)
target_link_libraries(lambent_tests PRIVATE ZLIB::ZLIB)
add_dependencies(lambent_tests manual)

# A client of the shared library, which sees nothing of src/.
add_executable(lambent_api_tests api/api_test.cpp)
target_compile_options(lambent_api_tests PRIVATE -O0)
target_link_libraries(lambent_api_tests PRIVATE lambent_api GTest::gtest_main)
gtest_discover_tests(lambent_api_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)

set(python "")
if(LAMBENT_PYTHON)
  set(python ${Python_EXECUTABLE})
  add_dependencies(lambent_tests python)
  add_test(NAME Python COMMAND ${python} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/python)
  set_tests_properties(Python PROPERTIES TIMEOUT 300 ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;LAMBENT=$<TARGET_FILE:lambent>")
  add_test(NAME Wheel COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python/test-wheel ${PROJECT_BINARY_DIR})
  set_tests_properties(Wheel PROPERTIES TIMEOUT 600 SKIP_RETURN_CODE 77)
endif()
target_compile_definitions(lambent_tests PRIVATE LAMBENT_PYTHON="${python}"
                                                 LAMBENT_CLIENT_FLAGS="$<$<BOOL:${LAMBENT_SANITIZE}>:-fsanitize=address>")

add_test(NAME ThreeJs COMMAND /usr/bin/python3 -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/three)
set_tests_properties(ThreeJs PROPERTIES TIMEOUT 600 ENVIRONMENT LAMBENT=$<TARGET_FILE:lambent>)

add_test(NAME Drivers COMMAND /usr/bin/python3 -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/drivers)
set_tests_properties(Drivers PROPERTIES TIMEOUT 600 ENVIRONMENT LAMBENT=$<TARGET_FILE:lambent>)

# Those that need another program or a large library: OpenGL, Vulkan, a browser.
file(GLOB outside_sources CONFIGURE_DEPENDS outside/*.cpp)
add_tests(lambent_outside_tests ${outside_sources})
target_link_libraries(lambent_outside_tests PRIVATE PkgConfig::osmesa Vulkan::Vulkan)

file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(lambent_bench ${bench_sources})
compile_by_folder(lambent_bench)
target_link_libraries(lambent_bench PRIVATE lambent_test_support assimp::assimp)
foreach(name loading shading frames animation scale sweep fit tune batch models diagnose texels maps)
  add_test(NAME Benchmark.${name} COMMAND lambent_bench --tiny ${name})
  set_tests_properties(Benchmark.${name} PROPERTIES TIMEOUT ${timeout})
endforeach()

# scripts/fuzz links these with libFuzzer. Other builds only compile them.
add_library(lambent_fuzz_targets OBJECT fuzz/targets.cpp)
target_link_libraries(lambent_fuzz_targets PUBLIC lambent_library)
if(LAMBENT_FUZZ)
  add_executable(lambent_fuzz)
  target_link_libraries(lambent_fuzz PRIVATE lambent_fuzz_targets)
  target_link_options(lambent_fuzz PRIVATE -fsanitize=fuzzer)
endif()
