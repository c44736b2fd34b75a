target_sources(pointcl_io PRIVATE axis_names.cpp cells.cpp dialect.cpp layout.cpp preamble.cpp sink.cpp source.cpp)
