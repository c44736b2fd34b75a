# What travels with us in any package: a LASzip that is not the system's, and licences.

get_filename_component(laszip_folder "${LASzip_LIBRARY}" DIRECTORY)
if(POINTCL_HAS_LASZIP AND NOT laszip_folder IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
  file(GLOB bundled_laszip ${LASzip_LIBRARY}.*)
endif()

function(install_licenses destination)
  if(bundled_laszip)
    install(DIRECTORY ${laszip_folder}/../share/licenses/laszip DESTINATION ${destination} OPTIONAL)
  endif()
  # The embedded font's licence asks to go with every copy.
  if(POINTCL_FONT_LICENSE)
    install(FILES ${POINTCL_FONT_LICENSE} DESTINATION ${destination}/font)
  endif()
endfunction()
