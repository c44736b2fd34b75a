target_sources(pointcl_io PRIVATE
  columns.cpp crs_records.cpp extra_bytes.cpp grid.cpp metadata.cpp packing.cpp plan.cpp sink.cpp
  source.cpp)

find_package(LASzip)
if(LASzip_FOUND)
  set(POINTCL_HAS_LASZIP TRUE CACHE INTERNAL "Whether LAZ can be read and written")
  target_sources(pointcl_io PRIVATE chunk_codec.cpp chunk_table.cpp laz_reader.cpp laz_writer.cpp)
  target_link_libraries(pointcl_io PRIVATE LASzip::LASzip)
else()
  set(POINTCL_HAS_LASZIP FALSE CACHE INTERNAL "Whether LAZ can be read and written")
  target_sources(pointcl_io PRIVATE laz_missing.cpp)
endif()
