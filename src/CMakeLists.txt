find_package(assimp REQUIRED GLOBAL)
find_package(CLI11 REQUIRED)
find_package(draco REQUIRED GLOBAL)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(embree REQUIRED)
find_package(fmt REQUIRED)
find_package(GIF 5.1 REQUIRED)
find_package(glm REQUIRED)
find_package(hwy REQUIRED)
find_package(meshoptimizer REQUIRED GLOBAL)
find_package(muparser REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(pugixml REQUIRED GLOBAL)
find_package(TBB REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
pkg_check_modules(minizip REQUIRED IMPORTED_TARGET GLOBAL minizip)
pkg_check_modules(spng REQUIRED IMPORTED_TARGET GLOBAL spng)
pkg_check_modules(turbojpeg REQUIRED IMPORTED_TARGET GLOBAL libturbojpeg)
pkg_check_modules(webp REQUIRED IMPORTED_TARGET libwebpmux libwebp)
find_file(LAMBENT_FONT DejaVuSans.ttf PATHS /usr/share/fonts PATH_SUFFIXES truetype/dejavu dejavu TTF REQUIRED)
# Debian's CMake target for OpenImageIO names folders and programs that need not be installed, so it is not used.
find_path(OIIO_INCLUDE_DIR OpenImageIO/imageio.h REQUIRED)
find_library(OIIO_LIBRARY OpenImageIO REQUIRED)
find_library(OIIO_UTIL_LIBRARY OpenImageIO_Util REQUIRED)

add_library(lambent_image MODULE io/image/animation_codec.cpp io/image/oiio_codec.cpp)
set_target_properties(lambent_image PROPERTIES PREFIX "" OUTPUT_NAME lambent-image)
target_include_directories(lambent_image PRIVATE .)
target_compile_definitions(lambent_image PRIVATE LAMBENT_FONT="${LAMBENT_FONT}")
target_include_directories(lambent_image SYSTEM PRIVATE ${OIIO_INCLUDE_DIR})
target_link_libraries(lambent_image PRIVATE ${OIIO_LIBRARY} ${OIIO_UTIL_LIBRARY} fmt::fmt-header-only GIF::GIF glm::glm
                                            PkgConfig::webp)

# Assimp runs in a program of its own, whose limit on memory leaves no room for a sanitizer.
add_executable(lambent_import io/mesh/assimp_main.cpp io/child.cpp)
set_target_properties(lambent_import PROPERTIES OUTPUT_NAME lambent-import)
target_include_directories(lambent_import PRIVATE .)
target_compile_options(lambent_import PRIVATE -fno-sanitize=all)
target_link_options(lambent_import PRIVATE -fno-sanitize=all)
target_link_libraries(lambent_import PRIVATE assimp::assimp fmt::fmt glm::glm nlohmann_json::nlohmann_json)

# The sonames of the libraries under OpenImageIO, deepest first, for io/image/image_file.cpp. The loader finds them.
execute_process(COMMAND ldd ${OIIO_LIBRARY} OUTPUT_VARIABLE listing)
string(REGEX MATCHALL "[A-Za-z0-9_.+-]+ =>" image_libraries "${listing}")
list(TRANSFORM image_libraries REPLACE "(.*) =>" "\"\\1\",\n")
list(REVERSE image_libraries)
list(JOIN image_libraries "" image_libraries)
file(CONFIGURE OUTPUT generated/image_libraries.inc CONTENT "${image_libraries}")

# Each page and script becomes a string literal, NAME.inc. A page's @THEME@ becomes the style that they share.
file(GLOB_RECURSE pages CONFIGURE_DEPENDS *.html *.js)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages} io/theme.css)
file(READ io/theme.css theme)
foreach(page IN LISTS pages)
  file(READ ${page} text)
  string(REPLACE "@THEME@" "${theme}" text "${text}")
  cmake_path(GET page FILENAME name)
  file(CONFIGURE OUTPUT generated/${name}.inc CONTENT "R\"page(@text@)page\"\n" @ONLY)
endforeach()

# The files that match a pattern become pairs of stem and text, in NAME.inc.
function(embed_files name pattern)
  file(GLOB files CONFIGURE_DEPENDS ${pattern})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
  set(pairs "")
  foreach(file IN LISTS files)
    file(READ ${file} text)
    cmake_path(GET file STEM stem)
    string(APPEND pairs "{\"${stem}\", R\"file(${text})file\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT generated/${name}.inc CONTENT "@pairs@" @ONLY)
endfunction()
embed_files(materials ../materials/*.json)
embed_files(tuner_modules tuner/*.js)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS *.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/(api|bindings|cli)/[^/]*$|/(animation_codec|assimp_main|oiio_codec).cpp$")
add_library(lambent_library STATIC ${library_sources})
compile_by_folder(lambent_library)
add_dependencies(lambent_library lambent_image lambent_import)
target_include_directories(lambent_library PUBLIC . PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_include_directories(lambent_library SYSTEM PRIVATE $<TARGET_PROPERTY:assimp::assimp,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(
  lambent_library
  PRIVATE LAMBENT_EMBREE_VERSION=${embree_VERSION_MAJOR} LAMBENT_IMAGE_MODULE="$<TARGET_FILE_NAME:lambent_image>"
  PUBLIC HWY_DISABLED_TARGETS=HWY_SSSE3)
target_link_libraries(
  lambent_library
  PUBLIC fmt::fmt glm::glm hwy::hwy nlohmann_json::nlohmann_json
  PRIVATE draco::draco Eigen3::Eigen embree meshoptimizer::meshoptimizer muparser::muparser OpenSSL::Crypto
          PkgConfig::httplib PkgConfig::minizip PkgConfig::spng PkgConfig::turbojpeg pugixml::pugixml TBB::tbb
          ZLIB::ZLIB ${CMAKE_DL_LIBS})

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(lambent ${cli_sources})
compile_by_folder(lambent)
target_compile_definitions(lambent PRIVATE LAMBENT_VERSION="${PROJECT_VERSION}")
target_link_libraries(lambent PRIVATE lambent_library CLI11::CLI11)

foreach(kind scene material jobs)
  add_custom_command(
    TARGET lambent POST_BUILD
    COMMAND ${CMAKE_COMMAND} -E make_directory schemas
    COMMAND lambent schema ${kind} > schemas/${kind}.schema.json
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()

add_library(lambent_api SHARED api/api.cpp)
set_target_properties(lambent_api PROPERTIES OUTPUT_NAME lambent EXPORT_NAME Lambent VERSION ${PROJECT_VERSION} SOVERSION 0)
target_compile_features(lambent_api PUBLIC cxx_std_20)
target_include_directories(lambent_api PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(lambent_api PRIVATE lambent_library)
target_link_options(lambent_api PRIVATE LINKER:--exclude-libs,ALL)

if(LAMBENT_PYTHON)
  add_subdirectory(bindings)
endif()
