pointcl_test(io SOURCES output_file_test.cpp LIBRARIES pointcl::io)

add_subdirectory(las)
