# An ordinary build compiles the target too, so that it keeps up with the library.
add_library(pointcl_fuzz_target OBJECT target.cpp)
target_include_directories(pointcl_fuzz_target PRIVATE ..)
target_link_libraries(pointcl_fuzz_target PUBLIC pointcl::io)

if(POINTCL_FUZZ)
  foreach(format las laz ply pcd csv npy bin e57 pts ptx obj off stl)
    add_executable(pointcl-fuzz-${format})
    target_link_libraries(pointcl-fuzz-${format} PRIVATE pointcl_fuzz_target)
    target_link_options(pointcl-fuzz-${format} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
