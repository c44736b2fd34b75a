pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(zmq REQUIRED IMPORTED_TARGET libzmq)
find_path(CPPZMQ_INCLUDE_DIR zmq.hpp DOC "Headers of cppzmq (cppzmq-dev)" REQUIRED)

pointcl_embed_model(street.cpp street)

# The tests link these parts directly, to reach what the library hides.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(pointcl_offload_parts OBJECT ${sources})
target_include_directories(pointcl_offload_parts PUBLIC ${PROJECT_SOURCE_DIR}/lib)
target_include_directories(pointcl_offload_parts SYSTEM PUBLIC ${CPPZMQ_INCLUDE_DIR})
target_link_libraries(pointcl_offload_parts PUBLIC
  pointcl::pointcl pointcl::io PkgConfig::zstd PkgConfig::zmq fmt::fmt Threads::Threads)

pointcl_library(pointcl_offload offload $<TARGET_OBJECTS:pointcl_offload_parts>)
target_link_libraries(pointcl_offload PUBLIC pointcl::pointcl PRIVATE pointcl::io PkgConfig::zstd PkgConfig::zmq)
