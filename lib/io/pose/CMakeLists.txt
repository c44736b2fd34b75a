target_sources(pointcl_io PRIVATE heading.cpp pose_file.cpp pose_text.cpp rigid.cpp)
