pointcl_test(primitives SOURCES sort_test.cpp LIBRARIES pointcl::pointcl)
