file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
pointcl_test(sdf SOURCES ${sources} LIBRARIES pointcl::pointcl pointcl::io pointcl_reference)
