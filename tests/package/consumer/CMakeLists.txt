cmake_minimum_required(VERSION 3.25)
project(consumer CXX)

find_package(pointcl 0.1 REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE pointcl::pointcl pointcl::io pointcl::survey)
add_executable(offload offload.cpp)
target_link_libraries(offload PRIVATE pointcl::offload pointcl::survey)
