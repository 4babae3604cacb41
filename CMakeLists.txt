cmake_minimum_required(VERSION 3.25)
project(Lambent VERSION 0.1.0 LANGUAGES C CXX)

option(LAMBENT_TESTS "Build the tests and benchmarks" ON)
option(LAMBENT_UNITY "Compile each folder as one unit, which is several times faster from scratch" ON)
option(LAMBENT_ONE_UNIT "Make each target one unit for one instruction set, so that each header is read once" OFF)
option(LAMBENT_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(LAMBENT_FUZZ "Build the fuzzer, with Clang" OFF)
option(LAMBENT_WERROR "Treat compiler warnings as errors" OFF)
# A sanitized module cannot be loaded by an interpreter that is not.
include(CMakeDependentOption)
cmake_dependent_option(LAMBENT_PYTHON "Build the Python module" ON "NOT LAMBENT_SANITIZE" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# A program finds its module beside itself or, once installed, under the same prefix. One run path serves both, since
# CMake pads one that it must rewrite with empty entries, which stand for the user's current folder.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_INSTALL_RPATH $ORIGIN $ORIGIN/../lib/lambent)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers -fno-math-errno
                    $<$<BOOL:${LAMBENT_WERROR}>:-Werror>)

if(LAMBENT_ONE_UNIT)
  add_compile_definitions(HWY_COMPILE_ONLY_STATIC)
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
endif()

if(LAMBENT_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
                      $<$<BOOL:${LAMBENT_FUZZ}>:-fsanitize=fuzzer-no-link>)
  add_compile_definitions(_GLIBCXX_ASSERTIONS HWY_COMPILE_ONLY_STATIC)
  # ASan calls dlopen from its own library, for which only the older kind of run path counts.
  add_link_options(-fsanitize=address,undefined LINKER:--disable-new-dtags)
endif()

# Highway compiles a source again for each instruction set, so one that uses it stays a unit of its own.
function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${LAMBENT_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    file(STRINGS ${source} uses_highway REGEX "foreach_target")
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} group)
    if(LAMBENT_ONE_UNIT)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${target})
    elseif(NOT uses_highway)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
endfunction()

add_subdirectory(src)
if(NOT SKBUILD)
  add_subdirectory(packaging)
endif()
if(LAMBENT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
