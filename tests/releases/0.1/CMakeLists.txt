cmake_minimum_required(VERSION 3.25)
project(client CXX)

find_package(pointcl 0.1 REQUIRED)
add_executable(client client.cpp)
target_link_libraries(client PRIVATE pointcl::pointcl pointcl::io pointcl::survey pointcl::offload)
