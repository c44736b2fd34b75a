file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
pointcl_test(primitives SOURCES ${sources} LIBRARIES pointcl::pointcl pointcl_reference)
