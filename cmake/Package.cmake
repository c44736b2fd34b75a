# Installation and the CPack archive. Both are relocatable.

include(CMakePackageConfigHelpers)

set(libraries pointcl_core pointcl pointcl_io pointcl_survey)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pointcl)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(${libraries} PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/pointcl")
set_target_properties(pointcl_cli PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")

install(TARGETS ${libraries} EXPORT pointcl)
install(TARGETS pointcl_cli)
install(DIRECTORY lib/include/pointcl TYPE INCLUDE)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md TYPE DOC)
install(EXPORT pointcl NAMESPACE pointcl:: FILE pointclConfig.cmake DESTINATION ${config_folder})
write_basic_package_version_file(pointclConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/pointclConfigVersion.cmake DESTINATION ${config_folder})

# A LASzip that is not the system's travels with us, and so does its licence.
get_filename_component(laszip_folder "${LASzip_LIBRARY}" DIRECTORY)
if(POINTCL_HAS_LASZIP AND NOT laszip_folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
  file(GLOB laszip_files ${LASzip_LIBRARY}.*)
  install(FILES ${laszip_files} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pointcl)
  install(DIRECTORY ${laszip_folder}/../share/licenses/laszip DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses OPTIONAL)
endif()

# The embedded font's licence asks to go with every copy.
if(POINTCL_FONT_LICENSE)
  install(FILES ${POINTCL_FONT_LICENSE} DESTINATION ${CMAKE_INSTALL_DOCDIR}/licenses/font)
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
