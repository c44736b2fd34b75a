find_package(PNG REQUIRED)
find_package(nlohmann_json REQUIRED)

# The library hides these parts, so the tests that look at them alone build their own copy.
set(internals picture/ticks.cpp simulate/objects.cpp simulate/ray_caster.cpp simulate/scenes.cpp simulate/shapes.cpp
  simulate/drive/figures.cpp simulate/drive/road.cpp simulate/drive/roadside.cpp simulate/drive/traffic.cpp)
list(TRANSFORM internals PREPEND ${PROJECT_SOURCE_DIR}/lib/survey/)

pointcl_test(survey
  SOURCES drive_test.cpp picture_test.cpp picture_views_test.cpp ray_caster_test.cpp replay_test.cpp
    simulate_test.cpp ticks_test.cpp ${internals}
  LIBRARIES pointcl::survey PNG::PNG nlohmann_json::nlohmann_json)
target_include_directories(pointcl-test-survey PRIVATE ${PROJECT_SOURCE_DIR}/lib)

add_subdirectory(live)
