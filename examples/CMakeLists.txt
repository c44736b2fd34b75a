cmake_minimum_required(VERSION 3.25)
project(examples CXX)

find_package(pointcl 0.1 REQUIRED)
find_package(OpenCL REQUIRED)

foreach(name density chain planner)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} PRIVATE pointcl::pointcl)
endforeach()
target_link_libraries(chain PRIVATE pointcl::io OpenCL::OpenCL)
