pointcl_test(mesh-file SOURCES plain_formats_test.cpp polygon_test.cpp scene_test.cpp LIBRARIES pointcl::io)
