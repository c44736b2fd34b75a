file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pointcl_test(offload SOURCES ${sources} LIBRARIES pointcl_offload_parts pointcl::survey)
