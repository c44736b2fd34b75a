cmake_minimum_required(VERSION 3.25)
project(pointcl VERSION 0.1.0 DESCRIPTION "Fast, portable point-cloud processing on OpenCL" LANGUAGES C CXX)

option(POINTCL_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
set(POINTCL_TEST_PYTHON "" CACHE FILEPATH
  "A Python that has tests/requirements.txt. The Python package is built for it, and its tests run")
set(POINTCL_HEAVY_PYTHON "" CACHE FILEPATH
  "One of the same version that also has PyTorch and tests/requirements-heavy.txt. The heavy tests run too")
option(POINTCL_FUZZ "Build only the file library and its fuzzers; see the preset fuzz" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(GNUInstallDirs)
include(Targets)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)

if(POINTCL_FUZZ)
  add_subdirectory(lib/core)
  add_subdirectory(lib/io)
  add_subdirectory(tests/fuzz)
  return()
endif()

if(SKBUILD)
  include(FetchLASzip)
endif()
add_subdirectory(lib)
add_subdirectory(tests/reference)  # the device check and the benchmark use it too
add_subdirectory(apps)
if(SKBUILD)
  include(Wheel)
else()
  include(Package)
endif()

if(POINTCL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
