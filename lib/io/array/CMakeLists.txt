target_sources(pointcl_io PRIVATE npy_header.cpp sink.cpp source.cpp)
