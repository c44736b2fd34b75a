# The library hides these parts.
set(internals nearest.cpp piece.cpp sampler.cpp site.cpp tree.cpp)
list(TRANSFORM internals PREPEND ${PROJECT_SOURCE_DIR}/lib/survey/live/)

pointcl_test(live SOURCES site_test.cpp ${internals} LIBRARIES pointcl::pointcl pointcl_reference)
target_include_directories(pointcl-test-live PRIVATE ${PROJECT_SOURCE_DIR}/lib)
