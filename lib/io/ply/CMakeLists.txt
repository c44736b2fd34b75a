target_sources(pointcl_io PRIVATE header.cpp sink.cpp source.cpp)
