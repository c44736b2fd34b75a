file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
pointcl_test(spatial SOURCES ${sources} LIBRARIES pointcl::pointcl pointcl::io pointcl::survey pointcl_reference)
