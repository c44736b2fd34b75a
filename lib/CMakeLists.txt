add_subdirectory(core)

find_package(CLBlast REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(nlohmann_json REQUIRED)
find_package(OpenCL REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Qhull REQUIRED)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/kernels/*.cl)
add_custom_command(OUTPUT kernel_files.cpp
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/kernels -DOUTPUT=kernel_files.cpp
          -P ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
  DEPENDS ${kernels} ${PROJECT_SOURCE_DIR}/cmake/EmbedKernels.cmake
  COMMENT "Embedding the kernels"
  VERBATIM)

file(GLOB_RECURSE compute_sources CONFIGURE_DEPENDS runtime/*.cpp primitives/*.cpp spatial/*.cpp sdf/*.cpp nn/*.cpp)
pointcl_library(pointcl pointcl ${compute_sources} kernel_files.cpp)
target_link_libraries(pointcl PUBLIC pointcl::core PRIVATE Eigen3::Eigen OpenCL::OpenCL PkgConfig::xxhash
  Qhull::qhull_r clblast nlohmann_json::nlohmann_json)

add_subdirectory(io)
add_subdirectory(survey)
add_subdirectory(offload)
