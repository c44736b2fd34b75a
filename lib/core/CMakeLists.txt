pointcl_library(pointcl_core core cloud.cpp data_type.cpp point_view.cpp pose.cpp)
