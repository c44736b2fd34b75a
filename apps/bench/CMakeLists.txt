find_path(NANOFLANN_INCLUDE_DIR nanoflann.hpp)
if(NOT NANOFLANN_INCLUDE_DIR)
  message(STATUS "nanoflann was not found, so pointcl-bench is left out")
  return()
endif()

find_package(Eigen3 REQUIRED NO_MODULE)
find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX embree_peer)
add_executable(pointcl-bench ${sources})
add_dependencies(pointcl-bench pointcl_cli)
file(GLOB scripts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.py)
foreach(script ${scripts})
  configure_file(${script} ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${script} COPYONLY)
endforeach()
target_include_directories(pointcl-bench SYSTEM PRIVATE ${NANOFLANN_INCLUDE_DIR})
target_link_libraries(pointcl-bench PRIVATE
  pointcl::pointcl pointcl::io pointcl::survey pointcl_reference CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json
  PkgConfig::httplib Eigen3::Eigen ${CMAKE_DL_LIBS})

find_library(OPENBLAS_LIBRARY openblas DOC "OpenBLAS (libopenblas-dev), which the benchmark loads if it can")
set_source_files_properties(openblas_peer.cpp PROPERTIES COMPILE_DEFINITIONS POINTCL_OPENBLAS="${OPENBLAS_LIBRARY}")

find_package(embree 3 QUIET)
target_compile_definitions(pointcl-bench PRIVATE POINTCL_HAS_EMBREE=$<BOOL:${embree_FOUND}>)
if(embree_FOUND)
  target_sources(pointcl-bench PRIVATE embree_peer.cpp)
  target_link_libraries(pointcl-bench PRIVATE embree)
endif()

set(POINTCL_PEER_FLAGS "-O3;-march=native;-fno-math-errno" CACHE STRING "How the benchmark's peers are compiled")
set_source_files_properties(embree_peer.cpp floors_suite.cpp nanoflann_peer.cpp plain_loop.cpp PROPERTIES COMPILE_OPTIONS "${POINTCL_PEER_FLAGS}")
