target_sources(pointcl_io PRIVATE sink.cpp source.cpp)
