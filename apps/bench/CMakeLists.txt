find_path(NANOFLANN_INCLUDE_DIR nanoflann.hpp)
if(NOT NANOFLANN_INCLUDE_DIR)
  message(STATUS "nanoflann was not found, so pointcl-bench is left out")
  return()
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(pointcl-bench ${sources})
add_dependencies(pointcl-bench pointcl_cli)
configure_file(open3d_peer.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/open3d_peer.py COPYONLY)
target_include_directories(pointcl-bench SYSTEM PRIVATE ${NANOFLANN_INCLUDE_DIR})
target_link_libraries(pointcl-bench PRIVATE
  pointcl::pointcl pointcl::io pointcl::survey pointcl_reference CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
  PkgConfig::httplib)

set(POINTCL_PEER_FLAGS "-O3;-march=native;-fno-math-errno" CACHE STRING "How the benchmark's peers are compiled")
set_source_files_properties(nanoflann_peer.cpp plain_loop.cpp PROPERTIES COMPILE_OPTIONS "${POINTCL_PEER_FLAGS}")
