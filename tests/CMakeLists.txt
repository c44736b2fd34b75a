find_package(doctest REQUIRED)

add_library(pointcl_test_main STATIC support/main.cpp)
target_link_libraries(pointcl_test_main PUBLIC doctest::doctest fmt::fmt pointcl::core)
target_include_directories(pointcl_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(pointcl_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)

# pointcl_test(<name> SOURCES ... LIBRARIES ...) makes the program pointcl-test-<name> and its CTest entry.
function(pointcl_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(pointcl-test-${name} ${arg_SOURCES})
  target_link_libraries(pointcl-test-${name} PRIVATE pointcl_test_main ${arg_LIBRARIES})
  add_test(NAME ${name} COMMAND pointcl-test-${name})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT POINTCL_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache)
endfunction()

add_subdirectory(core)
add_subdirectory(runtime)
add_subdirectory(primitives)
add_subdirectory(spatial)
add_subdirectory(sdf)
add_subdirectory(nn)
add_subdirectory(io)
add_subdirectory(fuzz)
add_subdirectory(survey)

# The program and the package are tested from outside, against NumPy, SciPy and laspy; the viewer in Chromium.
set(POINTCL_TEST_PYTHON "" CACHE FILEPATH "A Python that has tests/requirements.txt; without it, its tests are left out")
if(POINTCL_TEST_PYTHON)
  foreach(name cli package viewer)
    add_test(NAME ${name} COMMAND ${POINTCL_TEST_PYTHON} -m pytest -q ${CMAKE_CURRENT_SOURCE_DIR}/${name})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT
      "POINTCL_BUILD=${PROJECT_BINARY_DIR};POINTCL_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache")
  endforeach()
endif()
