pointcl_library(pointcl_io io formats.cpp output_file.cpp reader.cpp writer.cpp)
target_link_libraries(pointcl_io PUBLIC pointcl::core)

add_subdirectory(crs)
add_subdirectory(las)
