set(manual ${CMAKE_CURRENT_BINARY_DIR}/lambent.1.gz)
add_custom_command(
  OUTPUT ${manual}
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-manual $<TARGET_FILE:lambent> ${manual}
  DEPENDS lambent make-manual
  VERBATIM)
add_custom_target(manual ALL DEPENDS ${manual} lambent_api)

# The program finds its module and its schemas from its own place, so the tree works under any prefix.
install(TARGETS lambent DESTINATION bin)
install(TARGETS lambent_image lambent_import DESTINATION lib/lambent)
install(TARGETS lambent_api EXPORT Lambent DESTINATION lib)
install(DIRECTORY ../include/lambent DESTINATION include)
install(EXPORT Lambent NAMESPACE Lambent:: FILE LambentConfig.cmake DESTINATION lib/cmake/Lambent)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(LambentConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/LambentConfigVersion.cmake DESTINATION lib/cmake/Lambent)
install(DIRECTORY ../js ../materials ../scenes ${PROJECT_BINARY_DIR}/schemas DESTINATION share/lambent)
install(DIRECTORY ../docs ../renders DESTINATION share/doc/lambent)
install(FILES ../README.md DESTINATION share/doc/lambent)
install(FILES ../LICENSE DESTINATION share/doc/lambent RENAME copyright)
install(FILES ${manual} DESTINATION share/man/man1)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME lambent)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME lambent)
set(CPACK_PACKAGE_CONTACT "The Lambent project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "exact ray tracer for the classic lighting equation")
set(CPACK_PACKAGE_DESCRIPTION "Renders batches, tunes material coefficients, and makes reference images\nto hold a rasterizer against.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS fonts-dejavu-core)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "ffmpeg, parallel, slurm-client")
include(CPack)
