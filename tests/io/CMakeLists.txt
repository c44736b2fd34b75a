pointcl_test(io
  SOURCES array_test.cpp e57_file.cpp e57_test.cpp leica_test.cpp manifest_test.cpp pcd_test.cpp ply_test.cpp
          pose_file_test.cpp table_test.cpp text_test.cpp output_file_test.cpp
  LIBRARIES pointcl::io)

add_subdirectory(las)
add_subdirectory(mesh)

# A program of its own, since it replaces operator new.
pointcl_test(io-memory SOURCES e57_file.cpp memory_limit_test.cpp LIBRARIES pointcl::io)
target_compile_definitions(pointcl-test-io-memory PRIVATE POINTCL_HAS_LASZIP=$<BOOL:${POINTCL_HAS_LASZIP}>)
