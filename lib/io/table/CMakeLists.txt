target_sources(pointcl_io PRIVATE columns.cpp crs_comment.cpp input_file.cpp table_sink.cpp table_source.cpp)

find_package(Iconv REQUIRED GLOBAL)
target_link_libraries(pointcl_io PRIVATE $<BUILD_INTERFACE:Iconv::Iconv>)
