target_sources(pointcl_io PRIVATE npy_array.cpp npy_header.cpp sink.cpp source.cpp)
