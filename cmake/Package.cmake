# Installation and the CPack archive. Both are relocatable.

include(CMakePackageConfigHelpers)

set(libraries pointcl_core pointcl pointcl_io pointcl_survey pointcl_offload)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pointcl)
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_target_properties(${libraries} PROPERTIES INSTALL_RPATH "$ORIGIN;$ORIGIN/pointcl")
set_target_properties(pointcl_cli PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")

install(TARGETS ${libraries} EXPORT pointcl)
install(TARGETS pointcl_cli)
install(DIRECTORY lib/include/pointcl TYPE INCLUDE)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY examples TYPE DOC)
install(FILES LICENSE README.md TYPE DOC)
install(EXPORT pointcl NAMESPACE pointcl:: FILE pointclConfig.cmake DESTINATION ${config_folder})
write_basic_package_version_file(pointclConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/pointclConfigVersion.cmake DESTINATION ${config_folder})

include(Bundled)
install_licenses(${CMAKE_INSTALL_DOCDIR}/licenses)
install(FILES ${bundled_laszip} DESTINATION ${CMAKE_INSTALL_LIBDIR}/pointcl)

set(CPACK_GENERATOR TGZ)
set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
