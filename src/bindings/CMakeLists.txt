# Debian's own Python, not one that a version manager has put on the PATH. A wheel's build names its Python itself.
find_program(Python_EXECUTABLE python3 HINTS /usr/bin)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 REQUIRED CONFIG)

set(package ${PROJECT_BINARY_DIR}/python/lambent)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
Python_add_library(lambent_python MODULE WITH_SOABI ${sources})
compile_by_folder(lambent_python)
set_target_properties(lambent_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
target_compile_definitions(lambent_python PRIVATE LAMBENT_VERSION="${PROJECT_VERSION}")
target_compile_options(lambent_python PRIVATE -O1)
target_link_libraries(lambent_python PRIVATE lambent_library pybind11::headers)

file(GLOB scripts CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/python/lambent/*.py* ${PROJECT_SOURCE_DIR}/python/lambent/py.typed)
add_custom_target(
  python ALL
  COMMAND ${CMAKE_COMMAND} -E copy_if_different ${scripts} $<TARGET_FILE:lambent_image> $<TARGET_FILE:lambent_import>
          ${package}
  DEPENDS lambent_python lambent_image lambent_import
  VERBATIM)
install(TARGETS lambent_python lambent_image lambent_import DESTINATION lambent COMPONENT python EXCLUDE_FROM_ALL)
