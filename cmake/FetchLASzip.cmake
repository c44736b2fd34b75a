# pip builds in a fresh copy, without .deps/. Where the system has no LASzip, this gets conda-forge's.

set(laszip_prefix ${PROJECT_SOURCE_DIR}/.deps/laszip)
list(APPEND CMAKE_PREFIX_PATH ${laszip_prefix})
find_package(LASzip QUIET)
if(LASzip_FOUND OR CMAKE_DISABLE_FIND_PACKAGE_LASzip)
  return()
endif()

execute_process(
  COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/scripts/install_conda_packages.py ${laszip_prefix} "laszip >=3.4,<4"
  RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "LASzip is not installed, and conda-forge cannot be reached. Install it, or do without "
                      "LAZ files: pip install -C cmake.define.CMAKE_DISABLE_FIND_PACKAGE_LASzip=ON")
endif()
