target_sources(pointcl_io PRIVATE header.cpp numbers.cpp source.cpp)
