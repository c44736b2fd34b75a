pointcl_test(core SOURCES cloud_test.cpp point_view_test.cpp pose_test.cpp)
