pointcl_test(las
  SOURCES crs_test.cpp foreign_test.cpp las_file.cpp rewrite_test.cpp source_test.cpp units_test.cpp
  LIBRARIES pointcl::io)
target_compile_definitions(pointcl-test-las PRIVATE POINTCL_HAS_LASZIP=$<BOOL:${POINTCL_HAS_LASZIP}>)

if(POINTCL_HAS_LASZIP)
  target_sources(pointcl-test-las PRIVATE laz_test.cpp)
  target_link_libraries(pointcl-test-las PRIVATE LASzip::LASzip)
else()
  target_sources(pointcl-test-las PRIVATE laz_missing_test.cpp)
endif()
