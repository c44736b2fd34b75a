find_path(NANOFLANN_INCLUDE_DIR nanoflann.hpp)
if(NOT NANOFLANN_INCLUDE_DIR)
  message(STATUS "nanoflann was not found, so pointcl-bench is left out")
  return()
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX embree_peer)
add_executable(pointcl-bench ${sources})
add_dependencies(pointcl-bench pointcl_cli)
configure_file(open3d_peer.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/open3d_peer.py COPYONLY)
target_include_directories(pointcl-bench SYSTEM PRIVATE ${NANOFLANN_INCLUDE_DIR})
target_link_libraries(pointcl-bench PRIVATE
  pointcl::pointcl pointcl::io pointcl::survey pointcl_reference CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
  PkgConfig::httplib)

find_package(embree 3 QUIET)
target_compile_definitions(pointcl-bench PRIVATE POINTCL_HAS_EMBREE=$<BOOL:${embree_FOUND}>)
if(embree_FOUND)
  find_package(Eigen3 REQUIRED NO_MODULE)
  target_sources(pointcl-bench PRIVATE embree_peer.cpp)
  target_link_libraries(pointcl-bench PRIVATE embree Eigen3::Eigen)
endif()

set(POINTCL_PEER_FLAGS "-O3;-march=native;-fno-math-errno" CACHE STRING "How the benchmark's peers are compiled")
set_source_files_properties(embree_peer.cpp nanoflann_peer.cpp plain_loop.cpp PROPERTIES COMPILE_OPTIONS "${POINTCL_PEER_FLAGS}")
