# The library hides these parts, so the tests that look at them alone build their own copy.
set(internals simulate/objects.cpp simulate/ray_caster.cpp simulate/scenes.cpp simulate/shapes.cpp)
list(TRANSFORM internals PREPEND ${PROJECT_SOURCE_DIR}/lib/survey/)

pointcl_test(survey
  SOURCES ray_caster_test.cpp simulate_test.cpp ${internals}
  LIBRARIES pointcl::survey)
target_include_directories(pointcl-test-survey PRIVATE ${PROJECT_SOURCE_DIR}/lib)
