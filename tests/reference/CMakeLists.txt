file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(pointcl_reference STATIC ${sources})
target_include_directories(pointcl_reference PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)
target_link_libraries(pointcl_reference PRIVATE fmt::fmt)
