target_sources(pointcl_io PRIVATE header.cpp sink.cpp source.cpp)

find_package(liblzf REQUIRED GLOBAL)
target_link_libraries(pointcl_io PRIVATE $<BUILD_INTERFACE:liblzf::liblzf>)
