# What a wheel holds beside its Python files. It can hold no links, so each library has one name.

set(libraries pointcl_core pointcl pointcl_io pointcl_survey pointcl_offload)
set_property(TARGET ${libraries} PROPERTY VERSION)
set_target_properties(${libraries} PROPERTIES INSTALL_RPATH "$ORIGIN")
set_target_properties(pointcl_cli PROPERTIES INSTALL_RPATH "$ORIGIN/../lib")
set_target_properties(pointcl_python PROPERTIES INSTALL_RPATH "$ORIGIN/lib")

install(TARGETS ${libraries} LIBRARY DESTINATION lib NAMELINK_SKIP)
install(TARGETS pointcl_cli DESTINATION bin)
install(TARGETS pointcl_python DESTINATION .)
install(FILES ${PROJECT_BINARY_DIR}/python/pointcl/_core.pyi DESTINATION .)

include(Bundled)
install_licenses(licenses)
foreach(link IN LISTS bundled_laszip)
  get_filename_component(name ${link} NAME)
  if(name MATCHES "\\.so\\.[0-9]+$")
    file(REAL_PATH ${link} file)
    install(FILES ${file} DESTINATION lib RENAME ${name})
  endif()
endforeach()
