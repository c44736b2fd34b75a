pointcl_test(io
  SOURCES array_test.cpp manifest_test.cpp pcd_test.cpp ply_test.cpp table_test.cpp text_test.cpp
          output_file_test.cpp
  LIBRARIES pointcl::io)

add_subdirectory(las)
